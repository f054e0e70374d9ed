import { messageOf, SkilltabError } from "../core/errors.ts";
import type { AgentEvent, DoneEvent, DoneReason, ErrorEvent, TextEvent } from "../core/events.ts";
import type { TokenUsage } from "../core/model.ts";
import { type EventLog, openCalls, type TurnLog, unfinishedResult } from "./event-log.ts";

type Deliver = (event: AgentEvent) => void;

function errorEvent(error: unknown): ErrorEvent {
  return {
    type: "error",
    code: error instanceof SkilltabError ? error.code : "internal",
    message: messageOf(error),
  };
}

/** A running turn: what it emits goes to the log and to the consumer. */
export class Turn {
  readonly signal: AbortSignal;
  readonly #earlier: readonly AgentEvent[];
  readonly #log: TurnLog;
  readonly #deliver: Deliver;
  #usage: DoneEvent["usage"];

  private constructor(earlier: AgentEvent[], log: TurnLog, deliver: Deliver, signal: AbortSignal) {
    this.#earlier = earlier;
    this.#log = log;
    this.#deliver = deliver;
    this.signal = signal;
  }

  /** However `work` ends, the turn ends well-formed and saved. */
  static async run(
    log: EventLog,
    { deliver, signal }: { deliver: Deliver; signal: AbortSignal },
    work: (turn: Turn) => Promise<DoneReason>,
  ): Promise<void> {
    const begun = await log.begin();
    const turn = new Turn(begun.earlier, begun.turn, deliver, signal);
    const reason = await work(turn).catch((error): DoneReason => {
      for (const call of openCalls(turn.#log.events)) turn.emit(unfinishedResult(call));
      if (signal.aborted) return "aborted";
      turn.emit(errorEvent(error));
      return "error";
    });
    const failure = await turn.#log.save();
    const unsaved = failure && errorEvent(failure.error);
    const last = turn.#log.events.at(-1);
    // The same failure may be what ended the turn.
    if (unsaved && !(last?.type === "error" && last.code === unsaved.code)) turn.emit(unsaved);
    const done: DoneEvent = { type: "done", reason, ...(turn.#usage && { usage: turn.#usage }) };
    turn.#log.append(done);
    // A page may close as soon as it sees `done`.
    await turn.#log.save();
    deliver(structuredClone(done));
  }

  /** The conversation so far, this turn included. */
  get events(): AgentEvent[] {
    return [...this.#earlier, ...this.#log.events];
  }

  emit(event: AgentEvent): void {
    if (event.type !== "progress") this.#log.append(event);
    this.#deliver(structuredClone(event));
  }

  emitText(delta: TextEvent, block?: string): void {
    if (!delta.text && !delta.providerMetadata) return;
    this.#log.appendText(delta, block);
    if (delta.text) this.#deliver({ type: delta.type, text: delta.text });
  }

  addUsage({ inputTokens = 0, outputTokens = 0 }: TokenUsage): void {
    if (inputTokens + outputTokens === 0) return;
    this.#usage ??= { inputTokens: 0, outputTokens: 0 };
    this.#usage.inputTokens += inputTokens;
    this.#usage.outputTokens += outputTokens;
  }

  /** A failure to save does not end the turn; it is reported at the end if it lasts. */
  async saved(): Promise<void> {
    await this.#log.save();
  }
}

/**
 * Streams what `produce` delivers. It runs at its own pace, so a consumer that waits for something else of the
 * conversation cannot block it. Leaving early aborts it and waits for its end.
 */
export async function* streamEvents(
  produce: (deliver: Deliver, left: AbortSignal) => Promise<void>,
): AsyncGenerator<AgentEvent> {
  const left = new AbortController();
  const waiting: AgentEvent[] = [];
  let wake = () => {};
  const deliver: Deliver = (event) => {
    waiting.push(event);
    wake();
  };
  const produced = produce(deliver, left.signal).catch((error) => {
    deliver(errorEvent(error));
    deliver({ type: "done", reason: "error" });
  });
  try {
    for (;;) {
      if (waiting.length === 0) await new Promise<void>((resolve) => (wake = resolve));
      for (const event of waiting.splice(0)) {
        yield event;
        if (event.type === "done") return;
      }
    }
  } finally {
    left.abort();
    await produced;
  }
}
