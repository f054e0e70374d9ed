import type { AgentEvent, TextEvent, ToolCallEvent, ToolResultEvent, UserEvent } from "../core/events.ts";
import { Queue } from "../core/queue.ts";
import { conversationPrefix } from "../files/workspace.ts";
import type { Store, StoredRecord } from "../storage/store.ts";

/** The most text that a closed page can lose, in time. */
const TEXT_SAVE_MS = 300;

const turnKey = (start: number, suffix: string): string => `${String(start).padStart(15, "0")}-${suffix}`;
const eventKey = (turnPrefix: string, index: number): string => turnPrefix + String(index).padStart(8, "0");

export function unfinishedResult({ id, name }: ToolCallEvent): ToolResultEvent {
  return {
    type: "tool-result",
    id,
    name,
    output: "Stopped before it finished.",
    isError: true,
    durationMs: 0,
  };
}

/** The calls among one turn's events that have no result yet. */
export function openCalls(events: readonly AgentEvent[]): ToolCallEvent[] {
  const open = new Map<string, ToolCallEvent>();
  for (const event of events) {
    if (event.type === "tool-call") open.set(event.id, event);
    else if (event.type === "tool-result") open.delete(event.id);
  }
  return [...open.values()];
}

/** The loaded skills after `event`, the active one last. */
export function afterEvent(loaded: readonly string[], event: AgentEvent): readonly string[] {
  const name = event.type === "skill" ? event.name : event.type === "tool-result" && event.loadedSkill;
  return name ? [...loaded.filter((other) => other !== name), name] : loaded;
}

export function loadedSkills(events: readonly AgentEvent[]): readonly string[] {
  return events.reduce(afterEvent, []);
}

function closed(events: readonly AgentEvent[]): readonly AgentEvent[] {
  if (events.at(-1)?.type === "done") return events;
  return [...events, ...openCalls(events).map(unfinishedResult), { type: "done", reason: "interrupted" }];
}

/** One turn's events, saved as they come. Only the last one, a growing block of text, is ever rewritten. */
export class TurnLog {
  readonly #events: AgentEvent[] = [];
  readonly #store: Store;
  readonly #prefix: string;
  readonly #writes = new Queue();
  #firstUnsaved = 0;
  #isWriting = false;
  #block: string | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(store: Store, prefix: string) {
    this.#store = store;
    this.#prefix = prefix;
  }

  get events(): readonly AgentEvent[] {
    return this.#events;
  }

  get isSaved(): boolean {
    return !this.#isWriting && this.#firstUnsaved === this.#events.length;
  }

  append(event: AgentEvent): void {
    this.#events.push(event);
    this.#block = undefined;
    void this.save();
  }

  /** Joins a delta to the event before it if that is of the same type and `block`. */
  appendText(delta: TextEvent, block = ""): void {
    const last = this.#events.at(-1);
    if (last?.type === delta.type && this.#block === block) {
      const index = this.#events.length - 1;
      this.#events[index] = { ...last, ...delta, text: last.text + delta.text };
      this.#firstUnsaved = Math.min(this.#firstUnsaved, index);
    } else this.#events.push(delta);
    this.#block = block;
    this.#timer ??= setTimeout(() => this.save(), TEXT_SAVE_MS);
  }

  /** Resolves to the failure, if there is one. What was not saved is tried again next time. */
  save(): Promise<{ error: unknown } | undefined> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    return this.#writes.run(async () => {
      if (this.isSaved) return undefined;
      const first = this.#firstUnsaved;
      const put = this.#events
        .slice(first)
        .map((value, index) => ({ key: eventKey(this.#prefix, first + index), value }));
      this.#firstUnsaved = this.#events.length;
      this.#isWriting = true;
      try {
        await this.#store.write({ put });
        return undefined;
      } catch (error) {
        this.#firstUnsaved = first;
        return { error };
      } finally {
        this.#isWriting = false;
      }
    });
  }
}

/**
 * A conversation's events. The key of each is `<turn>/<index>`, and that of a turn is its start time and a
 * random part, so two tabs neither overwrite nor interleave each other's turns.
 */
export class EventLog {
  readonly #store: Store;
  readonly #prefix: string;
  /** This page's turns. For these, memory is ahead of the store. */
  readonly #own = new Map<string, TurnLog>();
  readonly #isWatching: boolean;
  #stored: Promise<Map<string, AgentEvent[]>> | undefined;
  #latestStart = 0;

  /** For as long as `lifetime` lasts, the store is read again only after another tab has written to the log. */
  constructor(store: Store, conversationId: string, lifetime?: AbortSignal) {
    this.#store = store;
    this.#prefix = `${conversationPrefix(conversationId)}events/`;
    this.#isWatching = lifetime !== undefined;
    lifetime?.addEventListener(
      "abort",
      store.watch(this.#prefix, () => this.#forgetSaved()),
      { once: true },
    );
  }

  /** Every tool call in it has a result, but for those that this page is running. */
  async read(): Promise<AgentEvent[]> {
    return (await this.#turns()).flatMap(([key, events]) => (this.#own.has(key) ? events : closed(events)));
  }

  /** Starts a turn after all that are known, even if the clock has been set back. */
  async begin(): Promise<{ earlier: AgentEvent[]; turn: TurnLog }> {
    // Storage may have been full when they ended.
    for (const turn of this.#own.values()) if (!turn.isSaved) void turn.save();
    const earlier = (await this.#turns()).flatMap(([, events]) => closed(events));
    this.#latestStart = Math.max(Date.now(), this.#latestStart + 1);
    const key = turnKey(this.#latestStart, crypto.randomUUID().slice(0, 8));
    const turn = new TurnLog(this.#store, `${this.#prefix}${key}/`);
    this.#own.set(key, turn);
    return { earlier, turn };
  }

  /** Deletes the user's message number `index`, from 0, and all after it. */
  async cutFrom(index: number): Promise<UserEvent | undefined> {
    const turns = await this.#turns();
    const first = turns.filter(([, [event]]) => event?.type === "user")[index];
    if (!first) return undefined;
    const keys = turns.slice(turns.indexOf(first)).map(([key]) => key);
    await this.#store.write({ removePrefix: keys.map((key) => `${this.#prefix}${key}/`) });
    for (const key of keys) this.#own.delete(key);
    this.#stored = undefined;
    return structuredClone(first[1][0] as UserEvent);
  }

  /** What fills an empty log with `events`. */
  recordsOf(events: readonly AgentEvent[]): StoredRecord[] {
    let turn = 0;
    return events.map((value, index) => {
      if (value.type === "user" || events[index - 1]?.type === "done") turn++;
      return { key: eventKey(`${this.#prefix}${turnKey(turn, "imported")}/`, index), value };
    });
  }

  /** The other tab may also have deleted turns of ours. */
  #forgetSaved(): void {
    this.#stored = undefined;
    for (const [key, turn] of this.#own)
      if (turn.isSaved && turn.events.at(-1)?.type === "done") this.#own.delete(key);
  }

  async #readStored(): Promise<Map<string, AgentEvent[]>> {
    const stored = new Map<string, AgentEvent[]>();
    for (const { key, value } of await this.#store.list<AgentEvent>(this.#prefix)) {
      const turn = key.slice(this.#prefix.length, key.lastIndexOf("/"));
      if (!stored.get(turn)?.push(value)) stored.set(turn, [value]);
      this.#latestStart = Math.max(this.#latestStart, Number.parseInt(turn, 10));
    }
    return stored;
  }

  async #turns(): Promise<[key: string, events: readonly AgentEvent[]][]> {
    const own = new Map(this.#own);
    const reading = this.#stored ?? this.#readStored();
    if (this.#isWatching) this.#stored = reading;
    const turns = new Map<string, readonly AgentEvent[]>(
      await reading.catch((error) => {
        this.#stored = undefined;
        throw error;
      }),
    );
    for (const [key, { events }] of [...own, ...this.#own]) turns.set(key, events);
    return [...turns].sort(([a], [b]) => (a < b ? -1 : 1));
  }
}
