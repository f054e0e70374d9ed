/** Calls `onSilence` if `work` takes longer than `ms`. */
export function watched<T>(work: Promise<T>, ms: number, onSilence: () => void): Promise<T> {
  // A longer delay, such as Infinity, would fire at once.
  const timer = setTimeout(onSilence, Math.min(ms, 2 ** 31 - 1));
  return work.finally(() => clearTimeout(timer));
}
