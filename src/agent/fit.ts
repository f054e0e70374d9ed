import { SkilltabError } from "../core/errors.ts";
import { cutMiddle, estimateTokens } from "../routing/tokens.ts";
import type { Material, Unit } from "./history.ts";

/** What a chat template adds around a message or a call. */
const WRAPPER_TOKENS = 10;
const LEAST_MATERIAL_TOKENS = 60;
const OUTPUT_DROPPED = "[Old output, left out to save room.]";
const LEFT_OUT: Unit = {
  role: "user",
  text: "[Earlier messages were left out to save room.]",
  materials: [],
};

const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);

function tokensOf(unit: Unit): number {
  const own =
    unit.role === "user"
      ? [unit.text]
      : unit.parts.map((part) =>
          part.type === "tool-call" ? part.name + JSON.stringify(part.input) : part.text,
        );
  const texts = [...own, ...unit.materials.map(({ output }) => output)];
  return sum(texts.map((text) => estimateTokens(text) + WRAPPER_TOKENS));
}

function rewrite(unit: Unit, outputOf: (material: Material) => string): Unit {
  return { ...unit, materials: unit.materials.map((old) => ({ ...old, output: outputOf(old) })) } as Unit;
}

const holdsSkill = (unit: Unit): boolean => unit.materials.some(({ loadedSkill }) => loadedSkill);

function withoutOutputs(unit: Unit): Unit {
  return rewrite(unit, ({ output, loadedSkill }) =>
    loadedSkill || output.length <= OUTPUT_DROPPED.length ? output : OUTPUT_DROPPED,
  );
}

/** Shares `tokens` among the materials: short ones stay whole, and the long ones are cut to one length. */
function squeeze(units: Unit[], tokens: number): Unit[] {
  const sizes = units.flatMap(({ materials }) => materials.map(({ output }) => estimateTokens(output)));
  let left = tokens - (sum(units.map(tokensOf)) - sum(sizes));
  let share = 0;
  for (const [index, size] of sizes.sort((a, b) => a - b).entries()) {
    share = left / (sizes.length - index);
    if (size > share) break;
    left -= size;
  }
  const room = { tokens: Math.max(share - 1, LEAST_MATERIAL_TOKENS), chars: Number.POSITIVE_INFINITY };
  return units.map((unit) =>
    rewrite(unit, ({ output }) => cutMiddle(output, room, () => "[Cut to save room.]")),
  );
}

/**
 * Fits a history into `tokens` by giving up, oldest first: tool output, then messages, then other skills. The
 * latest request, the latest step and the active skill stay, and are cut only if they alone are too long.
 */
export function fitUnits(units: readonly Unit[], tokens: number, activeSkill?: string): readonly Unit[] {
  const slots = units.map((unit) => ({ unit, tokens: tokensOf(unit), dropped: false }));
  let total = sum(slots.map((slot) => slot.tokens));
  if (total <= tokens) return units;

  const room = tokens - tokensOf(LEFT_OUT);
  const latest = slots.at(-1);
  const request = slots.findLast(({ unit }) => unit.role === "user");
  const skill = slots.findLast(({ unit }) =>
    unit.materials.some(({ loadedSkill }) => loadedSkill && loadedSkill === activeSkill),
  );
  const requestTokens = request ? tokensOf({ ...request.unit, materials: [] }) : 0;
  if (requestTokens > room) {
    const message =
      room > 0
        ? `The message takes about ${requestTokens} tokens and this model has room for ${Math.floor(room)}. Attach the long part as a file, or choose a larger model.`
        : "The instructions and tools alone fill this model's context. Choose a larger model, or raise its context size.";
    throw new SkilltabError("context-full", message);
  }

  for (const slot of slots) {
    if (total <= room || slot === latest) break;
    slot.unit = withoutOutputs(slot.unit);
    total -= slot.tokens;
    slot.tokens = tokensOf(slot.unit);
    total += slot.tokens;
  }
  const loose = slots.filter((slot) => slot !== latest && slot !== request && slot !== skill);
  for (const slot of loose.sort((a, b) => Number(holdsSkill(a.unit)) - Number(holdsSkill(b.unit)))) {
    if (total <= room) break;
    slot.dropped = true;
    total -= slot.tokens;
  }
  const kept = slots.flatMap(({ unit, dropped }) => (dropped ? [] : unit));
  return [...(kept.length < slots.length ? [LEFT_OUT] : []), ...(total > room ? squeeze(kept, room) : kept)];
}
