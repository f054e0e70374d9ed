import { Queue } from "./queue.ts";

/** Rejects as soon as `signal` aborts, whether or not `work` heeds it. */
export function abortable<T>(work: PromiseLike<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    Promise.resolve(work)
      .then(resolve, reject)
      .finally(() => signal.removeEventListener("abort", abort));
  });
}

/** Aborts with `lifetime`, or with one of the callers' signals. */
export function during(lifetime: AbortSignal, ...stops: (AbortSignal | null | undefined)[]): AbortSignal {
  const given = stops.filter((stop) => stop != null);
  return given.length > 0 ? AbortSignal.any([lifetime, ...given]) : lifetime;
}

export async function wait(ms: number, signal: AbortSignal): Promise<void> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const elapsed = new Promise((resolve) => (timer = setTimeout(resolve, ms)));
  await abortable(elapsed, signal).finally(() => clearTimeout(timer));
}

/** A queue that a waiting job can leave. */
export class AbortableQueue {
  readonly #queue = new Queue();

  /** If `signal` aborts before the job has begun, `instead` runs at once. A begun job minds the signal itself. */
  run<T>(job: () => Promise<T>, signal: AbortSignal, instead: () => Promise<T>): Promise<T> {
    if (signal.aborted) return instead();
    return new Promise((resolve, reject) => {
      const leave = () => instead().then(resolve, reject);
      signal.addEventListener("abort", leave);
      void this.#queue.run(async () => {
        signal.removeEventListener("abort", leave);
        if (!signal.aborted) await job().then(resolve, reject);
      });
    });
  }

  /** Resolves when the jobs asked for so far have ended. */
  idle(): Promise<void> {
    return this.#queue.run(async () => {});
  }
}
