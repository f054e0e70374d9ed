import { LONGEST_TIMER_MS } from "../core/limits.ts";

/** Calls `onSilence` if `work` takes longer than `ms`. */
export function watched<T>(work: Promise<T>, ms: number, onSilence: () => void): Promise<T> {
  const timer = setTimeout(onSilence, Math.min(ms, LONGEST_TIMER_MS));
  return work.finally(() => clearTimeout(timer));
}
