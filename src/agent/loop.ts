import type { LanguageModelV3FunctionTool } from "@ai-sdk/provider";
import type { DoneReason } from "../core/events.ts";
import type { Limits } from "../core/limits.ts";
import type { Model } from "../core/model.ts";
import type { Tool } from "../core/tool.ts";
import { budgetOf, estimateTokens } from "../routing/tokens.ts";
import { loadedSkills } from "./event-log.ts";
import { fitUnits } from "./fit.ts";
import { promptOf, unitsOf } from "./history.ts";
import { callModel, type Reply } from "./model-call.ts";
import { type KeepOutput, runToolCall, toCallEvent } from "./tool-call.ts";
import type { Turn } from "./turn.ts";

/** What is left of the window after an overflow that named no smaller one. */
const SHRINK = 0.7;

export interface LoopOptions {
  model: Model;
  tools: readonly Tool[];
  limits: Limits;
  system(catalogueTokens: number): Promise<string>;
  keep: KeepOutput;
}

function fail(turn: Turn, reason: DoneReason, code: string, message: string): DoneReason {
  turn.emit({ type: "error", code, message });
  return reason;
}

function endOf(turn: Turn, { reason, hasText }: Reply, didWork: boolean): DoneReason {
  if (reason === "length") {
    return fail(
      turn,
      "length",
      "reply-too-long",
      "The reply reached the model's length limit. Ask it to go on.",
    );
  }
  if (reason === "content-filter") {
    return fail(turn, "error", "content-filter", "The provider's content filter stopped the reply.");
  }
  if (hasText || didWork) return "complete";
  return fail(
    turn,
    "error",
    "empty-reply",
    "The model gave an empty reply. Try again, or choose another model.",
  );
}

/** Calls the model and runs its tools, one after another, until it answers or a limit is reached. */
export async function runLoop(
  turn: Turn,
  { model, tools, limits, system, keep }: LoopOptions,
): Promise<DoneReason> {
  const declared = tools.map(
    ({ name, description, inputSchema }): LanguageModelV3FunctionTool => ({
      type: "function",
      name,
      description,
      inputSchema,
    }),
  );
  const toolTokens = estimateTokens(JSON.stringify(declared));
  const usedIds = new Set(turn.events.flatMap((event) => (event.type === "tool-call" ? event.id : [])));
  let shrunkTo = Number.POSITIVE_INFINITY;
  // A local model may only learn its window as it loads.
  const window = () => Math.min(model.contextTokens, shrunkTo);
  const budget = () => budgetOf(window(), limits.toolOutputChars);
  let systemText: string | undefined;
  let visibleSkills: string[] = [];

  const request = async () => {
    systemText ??= await system(budget().catalogueTokens);
    const { events } = turn;
    const tokens = budget().promptTokens - toolTokens - estimateTokens(systemText);
    const units = fitUnits(unitsOf(events), tokens, loadedSkills(events).at(-1));
    visibleSkills = units.flatMap(({ materials }) =>
      materials.flatMap((it) => (it.loadedSkill ? it.output : [])),
    );
    return { prompt: promptOf(systemText, units), tools: declared };
  };
  const shrink = (named: number | undefined) => {
    shrunkTo = named && named < window() ? named : window() * SHRINK;
    systemText = undefined;
  };

  let previous = "";
  let repeats = 0;
  for (let step = 0; step < limits.steps; step++) {
    const reply = await callModel(turn, { model, retries: limits.modelRetries, request, shrink });
    if (reply.calls.length === 0) return endOf(turn, reply, step > 0);

    const calls = reply.calls.map((call) => toCallEvent(call, usedIds));
    for (const call of calls) turn.emit(call);
    // Saved before it runs, so that no effect is ever missing from the log.
    await turn.saved();
    const outcomes = new Set<string>();
    for (const call of calls) {
      const context = {
        signal: turn.signal,
        loaded: loadedSkills(turn.events),
        sees: (opening: string) => visibleSkills.some((text) => text.startsWith(opening)),
        budget: budget(),
      };
      const result = await runToolCall(call, { tools, context, keep });
      turn.emit(result);
      if (result.loadedSkill) visibleSkills.push(result.output);
      outcomes.add(JSON.stringify([call.name, call.input, result.output]));
    }

    const outcome = [...outcomes].sort().join();
    repeats = outcome === previous ? repeats + 1 : 1;
    previous = outcome;
    if (repeats >= Math.max(limits.repeatedCalls, 2)) {
      const message = `The model made the same ${calls[0]?.name} call ${repeats} times with the same result, so it was stopped. Rephrase the request, or choose a larger model.`;
      return fail(turn, "repeat", "repeated-call", message);
    }
  }
  const message = `The model had not finished after ${limits.steps} steps. Ask it to go on if it is on the right track.`;
  return fail(turn, "step-limit", "step-limit", message);
}
