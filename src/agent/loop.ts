import type { LanguageModelV3FunctionTool } from "@ai-sdk/provider";
import type { DoneReason, ProgressEvent } from "../core/events.ts";
import type { Limits } from "../core/limits.ts";
import type { Model } from "../core/model.ts";
import type { Budget, Offer, ToolSpec } from "../core/tool.ts";
import { budgetOf, estimateTokens } from "../routing/tokens.ts";
import { loadedSkills } from "./event-log.ts";
import { fitUnits } from "./fit.ts";
import { isInstructions, promptOf, unitsOf } from "./history.ts";
import { callModel, type Reply } from "./model-call.ts";
import { type KeepOutput, runToolCall, toCallEvent } from "./tool-call.ts";
import type { Turn } from "./turn.ts";

/** What is left of the window after an overflow that named no smaller one. */
const SHRINK = 0.7;

export interface LoopOptions {
  model: Model;
  limits: Limits;
  system(budget: Budget): string;
  /** Asked before each model call. */
  offer(budget: Budget): Promise<Offer>;
  keep: KeepOutput;
}

function functionsOf(specs: readonly ToolSpec[]): LanguageModelV3FunctionTool[] {
  return specs.map(({ name, description, inputSchema }) => ({
    type: "function",
    name,
    description,
    inputSchema,
  }));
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
  { model, limits, system, offer, keep }: LoopOptions,
): Promise<DoneReason> {
  const usedIds = new Set(turn.events.flatMap((event) => (event.type === "tool-call" ? event.id : [])));
  let shrunkTo = Number.POSITIVE_INFINITY;
  // A local model may only learn its window as it loads.
  const window = () => Math.min(model.contextTokens, shrunkTo);
  const budget = () => budgetOf(window(), limits.toolOutputChars);
  let visibleSkills: string[] = [];
  let tools: Offer["tools"] = [];

  const request = async () => {
    const offered = await offer(budget());
    turn.signal.throwIfAborted();
    const { hint, callable, toolChoice } = offered;
    if (hint) turn.emit({ type: "hint", text: hint });
    tools = offered.tools;
    const declared = functionsOf(offered.declared);
    const systemText = system(budget());
    const tokens = budget().promptTokens - estimateTokens(systemText + JSON.stringify(declared));
    const units = fitUnits(unitsOf(turn.events), tokens);
    // A large model that asks for a skill has overlooked the copy in the user's message, and has room for another.
    const unasked = new Set(
      budget().isSmall
        ? []
        : turn.events.flatMap((it) => (it.type === "skill" && it.ranked ? it.instructions : [])),
    );
    visibleSkills = units.flatMap(({ role, materials }) =>
      materials.flatMap((it) =>
        isInstructions(it) && !(role === "user" && unasked.has(it.output)) ? it.output : [],
      ),
    );
    return {
      prompt: promptOf(systemText, units),
      tools: declared,
      ...(callable && { callable: functionsOf(callable) }),
      ...(toolChoice && { toolChoice }),
    };
  };
  const shrink = (named: number | undefined) => {
    shrunkTo = named && named < window() ? named : window() * SHRINK;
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
        onProgress: (progress: Omit<ProgressEvent, "type">) => turn.emit({ type: "progress", ...progress }),
        loaded: loadedSkills(turn.events),
        sees: (opening: string) => visibleSkills.some((text) => text.startsWith(opening)),
        budget: budget(),
        request: turn.events.findLast((event) => event.type === "user")?.text ?? "",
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
