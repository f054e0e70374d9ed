import { batch, type Signal, signal } from "@preact/signals";
import type {
  AgentEvent,
  DoneEvent,
  ErrorEvent,
  ModelCallEvent,
  ProgressEvent,
  RetryEvent,
  SkillEvent,
  ToolCallEvent,
  ToolResultEvent,
  UserEvent,
} from "../../index.ts";
import { linkTarget } from "../markdown/links.ts";

export interface TextPart {
  type: "text" | "reasoning";
  text: Signal<string>;
}

export interface ToolPart {
  type: "tool";
  call: ToolCallEvent;
  result: Signal<ToolResultEvent | undefined>;
}

export type Part = TextPart | ToolPart | SkillEvent;

/** A message and all that answers it, however many tries that took. */
export class Turn {
  readonly user: UserEvent | undefined;
  readonly parts = signal<Part[]>([]);
  /** What the turn is waiting for, until its next event. */
  readonly waiting = signal<RetryEvent | ProgressEvent | undefined>();
  readonly error = signal<ErrorEvent | undefined>();
  readonly done = signal<DoneEvent | undefined>();
  /** All but its text, for the trace. */
  readonly steps = signal<AgentEvent[]>([]);
  /** The text that each model call gave. */
  readonly replies = new Map<ModelCallEvent, string>();
  #reply = "";

  constructor(user?: UserEvent) {
    this.user = user;
  }

  /** The files that this turn's commands wrote and did not remove again. */
  get written(): string[] {
    const paths = new Set<string>();
    for (const part of this.parts.value) {
      const result = part.type === "tool" ? part.result.value : undefined;
      for (const path of result?.changed ?? []) paths.add(path);
      for (const path of result?.removed ?? []) paths.delete(path);
    }
    return [...paths];
  }

  get answer(): string {
    return this.parts.value.flatMap((part) => (part.type === "text" ? part.text.value : [])).join("\n\n");
  }

  /** The files that the answer shows as images. */
  get embedded(): Set<string> {
    const images = [...this.answer.matchAll(/!\[[^[\]]*\]\(<?([^()<>]+?)>?(?: "[^"]*")?\)/g)];
    const targets = images.map(([, href = ""]) => linkTarget(href));
    return new Set(targets.flatMap((target) => (target?.kind === "file" ? target.path : [])));
  }

  /** A new try replaces the ending of the last one. */
  reopen(): void {
    this.done.value = undefined;
    this.error.value = undefined;
  }

  add(event: Exclude<AgentEvent, UserEvent>): void {
    if (this.done.value) this.reopen();
    this.waiting.value = event.type === "retry" || event.type === "progress" ? event : undefined;
    if (!["text", "reasoning", "progress"].includes(event.type))
      this.steps.value = [...this.steps.value, event];
    switch (event.type) {
      case "text":
      case "reasoning": {
        const last = this.parts.value.at(-1);
        this.#reply += event.text;
        if (last?.type === event.type) last.text.value += event.text;
        else if (event.text) this.#append({ type: event.type, text: signal(event.text) });
        break;
      }
      case "model-call":
        this.replies.set(event, this.#reply);
        this.#reply = "";
        break;
      case "skill":
        this.#append(event);
        break;
      case "tool-call":
        this.#append({ type: "tool", call: event, result: signal() });
        break;
      case "tool-result": {
        const part = this.parts.value.findLast((part) => part.type === "tool" && part.call.id === event.id);
        if (part?.type === "tool") part.result.value = event;
        break;
      }
      case "error":
        this.error.value = event;
        break;
      case "done":
        this.done.value = event;
    }
  }

  #append(part: Part): void {
    this.parts.value = [...this.parts.value, part];
  }
}

/** The event log, folded for display. A text delta changes one signal, so only its own block is redrawn. */
export class Transcript {
  readonly turns = signal<Turn[]>([]);

  /** Follows a log that was changed elsewhere. Turns that cannot have changed stay as they are on screen. */
  replace(events: AgentEvent[]): void {
    const turns = this.turns.value;
    const starts = events.flatMap((event, at) => (event.type === "user" ? [{ at, time: event.time }] : []));
    const settled = (n: number) => turns[n]?.done.value && turns[n].done.value.reason !== "interrupted";
    let kept = 0;
    while (
      starts[kept + 1] &&
      turns[kept + 1] &&
      settled(kept) &&
      starts[kept]?.time === turns[kept]?.user?.time
    )
      kept++;
    batch(() => {
      this.turns.value = turns.slice(0, kept);
      this.add(events.slice(kept > 0 ? starts[kept]?.at : 0));
    });
  }

  add(events: Iterable<AgentEvent>): void {
    batch(() => {
      const added: Turn[] = [];
      let turn = this.turns.value.at(-1);
      for (const event of events) {
        if (event.type === "user" || !turn) {
          turn = new Turn(event.type === "user" ? event : undefined);
          added.push(turn);
        }
        if (event.type !== "user") turn.add(event);
      }
      if (added.length > 0) this.turns.value = [...this.turns.value, ...added];
    });
  }
}
