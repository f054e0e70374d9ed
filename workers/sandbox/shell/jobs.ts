import { LONGEST_TIMER_MS } from "../../../src/core/limits.ts";

/** How long a shell that can be stopped may run without letting a timer fire. */
const SLICE_MS = 20;

/** A shell's work, which a time-out or `kill` may stop from outside. */
export class Task {
  /** Absent if nothing but the page can stop it. */
  readonly signal: AbortSignal | undefined;
  readonly #parent: Task | undefined;
  readonly #asleep = Promise.withResolvers<void>();
  #lastPause = performance.now();

  constructor(signal?: AbortSignal, parent?: Task) {
    this.#parent = parent;
    this.signal =
      signal && parent?.signal ? AbortSignal.any([signal, parent.signal]) : (signal ?? parent?.signal);
  }

  get isStopped(): boolean {
    return this.signal?.aborted ?? false;
  }

  /** Settles when the task first sleeps. */
  get asleep(): Promise<void> {
    return this.#asleep.promise;
  }

  /** Called before each command, since a busy loop lets no timer fire. */
  async giveWay(): Promise<void> {
    if (!this.signal || performance.now() - this.#lastPause < SLICE_MS) return;
    await new Promise((resolve) => setTimeout(resolve));
    this.#lastPause = performance.now();
  }

  /** Ends early if the task is stopped. */
  sleep(ms: number): Promise<unknown> {
    for (let task: Task | undefined = this; task; task = task.#parent) task.#asleep.resolve();
    return new Promise((resolve) => {
      setTimeout(resolve, this.isStopped ? 0 : Math.min(ms, LONGEST_TIMER_MS));
      this.signal?.addEventListener("abort", resolve, { once: true });
    });
  }
}

export interface BackgroundJob {
  stop: AbortController;
  done: Promise<number>;
  running: boolean;
}
