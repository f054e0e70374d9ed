/**
 * How a synchronous call such as `execSync` waits. JavaScript frames cannot be suspended, so the script is
 * abandoned, the work is done, and the script starts over. Everything that it learned or did before that point
 * comes from this record, so it takes the same path again and no effect happens twice.
 */
import { formatBytes, type Limits } from "../../../src/core/limits.ts";
import { coded, STOPPED } from "./errors.ts";

/** What an entry is taken to cost, besides its text or bytes. */
const ENTRY_BYTES = 64;

class Thrown {
  readonly error: unknown;

  constructor(error: unknown) {
    this.error = error;
  }
}

export class Journal {
  readonly #limits: Limits;
  readonly seed = crypto.getRandomValues(new Uint32Array(4));
  #keys: string[] = [];
  #values: unknown[] = [];
  /** Apart from the rest, since a cache in a library may change how often the time is read. */
  #times: number[] = [];
  #at = 0;
  #timeAt = 0;
  #bytes = 0;
  #restarts = 0;
  /** The work that the abandoned attempt waits for. */
  #awaited: (() => Promise<void>) | undefined;
  /** Set when the script took another path the second time. */
  divergence: string | undefined;

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  /** What the script did next the last time, while it is being replayed. */
  get nextKey(): string | undefined {
    return this.#keys[this.#at];
  }

  get wantsStop(): boolean {
    return this.#awaited !== undefined || this.divergence !== undefined;
  }

  /** Does `work` once, however often the script starts over. Its result must never be changed. */
  once<T>(key: string, work: () => T): T {
    if (this.nextKey !== undefined) return this.#replay(key);
    try {
      return this.#record(key, work());
    } catch (error) {
      this.#record(key, new Thrown(error));
      throw error;
    }
  }

  /** Gives the result of `work` as if it were synchronous. */
  wait<T>(key: string, work: () => Promise<T>): T {
    if (this.nextKey !== undefined) return this.#replay(key);
    const { nodeReplayBytes, nodeSyncCalls } = this.#limits;
    const excess =
      this.#bytes > nodeReplayBytes
        ? `has read more than the limit of ${formatBytes(nodeReplayBytes)}`
        : this.#restarts >= nodeSyncCalls && `has made the limit of ${nodeSyncCalls} such calls`;
    if (excess) {
      throw coded(
        "ERR_SYNC_UNAVAILABLE",
        `This sandbox cannot wait synchronously for ${key.slice(0, 200)}, because the script ${excess}. Use execFile or spawn with await, and import packages first.`,
      );
    }
    this.#awaited = async () => {
      const value = await work().catch((error) => new Thrown(error));
      this.#keys.push(key);
      this.#values.push(value);
    };
    throw STOPPED;
  }

  time(read: () => number): number {
    const recorded = this.#times[this.#timeAt++];
    if (recorded !== undefined) return recorded;
    const time = read();
    if (this.#spend(8)) this.#times.push(time);
    return time;
  }

  /** Does the work that was waited for. False if there is none, and so no reason to start over. */
  async rewind(): Promise<boolean> {
    const work = this.#awaited;
    if (!work) return false;
    this.#awaited = undefined;
    await work();
    this.#restarts++;
    this.#at = this.#timeAt = 0;
    return true;
  }

  diverge(key: string): never {
    this.divergence ??= `A synchronous call such as execSync starts the script over with its earlier results, but this time it went another way (${key.slice(0, 200)}). Use execFile or spawn with await.`;
    throw STOPPED;
  }

  #replay<T>(key: string): T {
    if (key !== this.nextKey) this.diverge(key);
    const value = this.#values[this.#at++];
    if (value instanceof Thrown) throw value.error;
    return value as T;
  }

  #record<T>(key: string, value: T): T {
    const size = typeof value === "string" || value instanceof Uint8Array ? value.length : 0;
    if (this.#spend(ENTRY_BYTES + size)) {
      this.#at = this.#keys.push(key);
      this.#values.push(value);
    }
    return value;
  }

  /** Past the limit the record is dropped: the script goes on, but can no longer start over. */
  #spend(bytes: number): boolean {
    const limit = this.#limits.nodeReplayBytes;
    if (this.#bytes > limit) return false;
    this.#bytes += bytes;
    if (this.#bytes <= limit || this.nextKey !== undefined) return true;
    this.#keys = [];
    this.#values = [];
    this.#times = [];
    return false;
  }
}
