import { abortable, wait } from "../core/abort.ts";
import type { SentToModel } from "../core/events.ts";
import { type FinishReason, type Model, ModelError, type ModelPart, type TokenUsage } from "../core/model.ts";
import { changeOf, lastSentToModel } from "./sent.ts";
import type { Turn } from "./turn.ts";

const FIRST_RETRY_MS = 1000;
/** A provider that asks for a longer wait gets none: the user is told instead. */
const LONGEST_WAIT_MS = 60_000;

export type RawCall = ModelPart & { type: "tool-call" };

export interface Reply {
  reason: FinishReason;
  calls: RawCall[];
  hasText: boolean;
}

export interface ModelCallOptions {
  model: Model;
  retries: number;
  /** Built anew for each attempt, from the log as it then is. */
  request(): Promise<SentToModel>;
  /** The prompt did not fit. `contextTokens` is the real window, if the provider named it. */
  shrink(contextTokens: number | undefined): void;
}

/** A model that is asked to go on after a cut may start over instead. This holds back what was already shown. */
class Continuation {
  shown = "";
  #held: string | undefined;

  restart(): void {
    this.#held = this.shown ? "" : undefined;
  }

  /** The part of `delta` that is new. */
  take(delta: string): string {
    let fresh = delta;
    if (this.#held !== undefined) {
      const all = this.#held + delta;
      const repeats = all.startsWith(this.shown);
      this.#held = !repeats && this.shown.startsWith(all) ? all : undefined;
      if (this.#held !== undefined) return "";
      fresh = repeats ? all.slice(this.shown.length) : all;
    }
    this.shown += fresh;
    return fresh;
  }

  /** At the end: text that only looked like the start of a repeat. */
  get rest(): string {
    return this.#held ?? "";
  }
}

/** One attempt, which is logged however it ends. */
async function attempt(turn: Turn, model: Model, sent: SentToModel, text: Continuation): Promise<Reply> {
  const { signal } = turn;
  const start = performance.now();
  const elapsed = () => Math.round(performance.now() - start);
  const figures: { firstPartMs?: number; usage?: TokenUsage } = {};
  async function* measured() {
    for await (const part of model.stream({ ...sent, signal })) {
      if (part.type === "finish") figures.usage = part.usage;
      else if (part.type !== "progress") figures.firstPartMs ??= elapsed();
      yield part;
    }
  }
  try {
    return await abortable(receive(turn, measured(), text), signal);
  } finally {
    const change = changeOf(lastSentToModel(turn.events), sent);
    turn.emit({ type: "model-call", sent: change, durationMs: elapsed(), ...figures });
  }
}

async function receive(turn: Turn, parts: AsyncIterable<ModelPart>, text: Continuation): Promise<Reply> {
  const calls: RawCall[] = [];
  for await (const part of parts) {
    turn.signal.throwIfAborted();
    if (part.type === "progress") turn.emit(part);
    else if (part.type === "tool-call") calls.push(part);
    else if (part.type === "finish") {
      turn.emitText({ type: "text", text: text.rest });
      turn.addUsage(part.usage);
      return { reason: part.reason, calls, hasText: text.shown.trim() !== "" };
    } else {
      const { type, id, providerMetadata } = part;
      const delta = type === "text" ? text.take(part.text) : part.text;
      turn.emitText({ type, text: delta, ...(providerMetadata && { providerMetadata }) }, id);
    }
  }
  throw new ModelError("model-stream-cut", "The model's reply ended early. Try again.", { retryable: true });
}

/** Streams one reply into the turn. Its tool calls are returned only once it is whole, so a retry runs none twice. */
export async function callModel(
  turn: Turn,
  { model, retries, request, shrink }: ModelCallOptions,
): Promise<Reply> {
  const { signal } = turn;
  const text = new Continuation();
  for (let failures = 0; ; failures++) {
    const sent = await abortable(request(), signal);
    try {
      text.restart();
      return await attempt(turn, model, sent, text);
    } catch (error) {
      if (signal.aborted || !(error instanceof ModelError) || failures >= retries) throw error;
      const overflow = error.code === "model-context-overflow";
      const delayMs = overflow ? 0 : (error.retryAfterMs ?? FIRST_RETRY_MS * 2 ** Math.min(failures, 5));
      if (!(error.retryable || overflow) || delayMs > LONGEST_WAIT_MS) throw error;
      if (overflow) shrink(error.contextTokens);
      const { code, message } = error;
      turn.emit({ type: "retry", code, message, attempt: failures + 1, maxAttempts: retries, delayMs });
      await wait(delayMs, signal);
    }
  }
}
