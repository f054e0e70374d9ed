import { SkilltabError } from "../core/errors.ts";
import type { TextEvent, ToolCallEvent } from "../core/events.ts";
import { cutMiddle, estimateTokens } from "../routing/tokens.ts";
import { isInstructions, type Material, type Unit } from "./history.ts";

/** What a chat template adds around a message or a call. */
const WRAPPER_TOKENS = 10;
const LEAST_MATERIAL_TOKENS = 60;
/** What a full history is cut to, so that several turns pass before the next cut. */
const COMPACTED_SHARE = 0.6;
const OUTPUT_DROPPED = "[Old output, left out to save room.]";
const LEFT_OUT: Unit = {
  role: "user",
  text: "[Earlier messages were left out to save room.]",
  materials: [],
};

const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);

type Piece = TextEvent | ToolCallEvent | Material;

/** Every step fits the whole history, and most of its pieces are the log's own events, which never change. */
const counted = new WeakMap<Piece, number>();

function textOf(piece: Piece): string {
  if ("output" in piece) return piece.output;
  return piece.type === "tool-call" ? piece.name + JSON.stringify(piece.input) : piece.text;
}

function tokensOf(unit: Unit): number {
  let total = unit.role === "user" ? estimateTokens(unit.text) + WRAPPER_TOKENS : 0;
  for (const piece of unit.role === "user" ? unit.materials : [...unit.parts, ...unit.materials]) {
    const tokens = counted.get(piece) ?? estimateTokens(textOf(piece));
    counted.set(piece, tokens);
    total += tokens + WRAPPER_TOKENS;
  }
  return total;
}

function rewrite(unit: Unit, outputOf: (material: Material) => string): Unit {
  return { ...unit, materials: unit.materials.map((old) => ({ ...old, output: outputOf(old) })) } as Unit;
}

interface Slot {
  unit: Unit;
  tokens: number;
}

const slotOf = (unit: Unit): Slot => ({ unit, tokens: tokensOf(unit) });
const totalOf = (slots: Slot[]): number => sum(slots.map(({ tokens }) => tokens));
const holdsSkill = (unit: Unit): boolean => unit.materials.some(isInstructions);

function withoutOutputs(unit: Unit): Unit {
  if (unit.role === "user")
    return { ...unit, materials: unit.materials.filter(({ loadedSkill }) => loadedSkill) };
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

/** Gives up, oldest first: tool output, then messages, then other skills. */
function compact(slots: Slot[], tokens: number): Slot[] {
  const latest = slots.at(-1);
  const request = slots.findLast(({ unit }) => unit.role === "user");
  const active = slots.flatMap(({ unit }) => unit.materials).findLast(({ loadedSkill }) => loadedSkill);
  const skill = slots.findLast(({ unit }) =>
    unit.materials.some(
      (material) => isInstructions(material) && material.loadedSkill === active?.loadedSkill,
    ),
  );
  let total = totalOf(slots);
  const thinned = slots.map((slot) => {
    if (total <= tokens || slot === latest || slot === request) return slot;
    const thin = slotOf(withoutOutputs(slot.unit));
    total -= slot.tokens - thin.tokens;
    return thin;
  });
  const loose = thinned.filter((_, index) => ![latest, request, skill].includes(slots[index]));
  const dropped = new Set<Slot>();
  for (const slot of loose.sort((a, b) => Number(holdsSkill(a.unit)) - Number(holdsSkill(b.unit)))) {
    if (total <= tokens) break;
    dropped.add(slot);
    total -= slot.tokens;
  }
  return thinned.filter((slot) => !dropped.has(slot));
}

/** A message whose skill's instructions are still in the prompt only points to them. */
function withoutRepeats(unit: Unit, earlier: Slot[]): Unit {
  if (unit.role !== "user") return unit;
  const materials = unit.materials.map((material) => {
    const { loadedSkill, output } = material;
    const isRepeat =
      loadedSkill && earlier.some((slot) => slot.unit.materials.some((old) => old.output === output));
    if (!isRepeat) return material;
    return {
      output: `[Follow the instructions of the skill ${loadedSkill}, given earlier.]`,
      loadedSkill,
      alreadyLoaded: true,
    };
  });
  return { ...unit, materials };
}

/**
 * Fits a history into `tokens`. The latest request, the latest step and the active skill stay, and are cut only
 * if they alone are too long.
 *
 * It replays the history and compacts well below the limit wherever that was passed. So a longer history is
 * compacted at the same points, and between them each prompt extends the last, which keeps the model's cache.
 */
export function fitUnits(units: readonly Unit[], tokens: number): Unit[] {
  const room = tokens - tokensOf(LEFT_OUT);
  const request = units.findLast(({ role }) => role === "user");
  const requestTokens = request ? tokensOf({ ...request, materials: [] }) : 0;
  if (requestTokens > room) {
    const message =
      room > 0
        ? `The message takes about ${requestTokens} tokens and this model has room for ${Math.floor(room)}. Attach the long part as a file, or choose a larger model.`
        : "The instructions and tools alone fill this model's context. Choose a larger model, or raise its context size.";
    throw new SkilltabError("context-full", message);
  }
  let slots: Slot[] = [];
  let total = 0;
  for (const unit of units) {
    const slot = slotOf(withoutRepeats(unit, slots));
    slots.push(slot);
    total += slot.tokens;
    if (total <= room) continue;
    slots = compact(slots, room * COMPACTED_SHARE);
    total = totalOf(slots);
  }
  const kept = slots.map(({ unit }) => unit);
  return [...(kept.length < units.length ? [LEFT_OUT] : []), ...(total > room ? squeeze(kept, room) : kept)];
}
