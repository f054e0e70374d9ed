/** Settles like `work`, or rejects with the signal's reason as soon as it aborts. */
export function unlessAborted<T>(work: PromiseLike<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    Promise.resolve(work)
      .then(resolve, reject)
      .finally(() => signal.removeEventListener("abort", abort));
  });
}

/** Calls `onSilence` if `work` takes longer than `ms`. */
export function watched<T>(work: Promise<T>, ms: number, onSilence: () => void): Promise<T> {
  // A longer delay, such as Infinity, would fire at once.
  const timer = setTimeout(onSilence, Math.min(ms, 2 ** 31 - 1));
  return work.finally(() => clearTimeout(timer));
}
