/** Parks and wakes one Python's threads, each a JSPI stack. `_skilltab/tasks.py` is the other side. */

import type { PyodideAPI } from "pyodide";
import { LONGEST_TIMER_MS } from "../../../src/core/limits.ts";

/** How long Python computes before timers, other threads and other programs get a turn. */
const SLICE_MS = 50;
/** Python asks for signals every few dozen instructions, too often to read the clock each time. */
const ASKS_PER_LOOK = 64;

export class Scheduler {
  readonly #parked = new Map<number, { resume(): void; forIo: boolean }>();
  #sliceEnd = performance.now() + SLICE_MS;
  #stopped = false;

  /** Resolves when `thread` is woken, or after `ms`. */
  park(thread: number, ms: number | undefined, forIo: boolean): Promise<void> {
    return new Promise((resolve) => {
      const go = () => this.#stopped || resolve();
      const goInNewSlice = () => {
        this.extendSlice();
        go();
      };
      const timer =
        ms === undefined
          ? undefined
          : setTimeout(
              () => {
                this.#parked.delete(thread);
                goInNewSlice();
              },
              Math.min(Math.ceil(ms), LONGEST_TIMER_MS),
            );
      const resume = () => {
        clearTimeout(timer);
        this.#parked.delete(thread);
        // Threads that only wake one another must not keep timers from firing.
        if (this.isSliceOver) setTimeout(goInNewSlice);
        else go();
      };
      this.#parked.set(thread, { resume, forIo });
    });
  }

  wake(thread: number): void {
    this.#parked.get(thread)?.resume();
  }

  /** A pipe or a child has changed. */
  readonly wakeForIo = (): void => {
    for (const { resume, forIo } of this.#parked.values()) if (forIo) resume();
  };

  /** From now on, Python gets `signal` while it computes: once a slice, and again until it gives way. */
  tick(pyodide: PyodideAPI, signal: number): void {
    let asks = 0;
    const due = () => ++asks % ASKS_PER_LOOK === 0 && this.isSliceOver;
    const pending = Object.defineProperty({}, 0, { get: () => (due() ? signal : 0), set() {} });
    pyodide.setInterruptBuffer(pending as Int32Array);
  }

  get isSliceOver(): boolean {
    return performance.now() > this.#sliceEnd;
  }

  extendSlice(): void {
    this.#sliceEnd = performance.now() + SLICE_MS;
  }

  /** No thread runs again. */
  stop(): void {
    this.#stopped = true;
    for (const { resume } of this.#parked.values()) resume();
  }
}
