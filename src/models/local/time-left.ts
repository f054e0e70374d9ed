import type { LoadProgress } from "../../core/model.ts";

/** An estimate from less than this jumps about. */
const SETTLING_MS = 1000;
/** WebLLM reports the parts that it already has as if they had arrived at once. */
const RECOUNT_MS = 250;

/** Adds `secondsLeft` to a download's reports. The speed counts from the first, since a resumed one starts part-way. */
export function withTimeLeft(report: (progress: LoadProgress) => void): (progress: LoadProgress) => void {
  let first: { at: number; fraction: number } | undefined;
  return (progress) => {
    const { phase, fraction } = progress;
    if (phase !== "download") return report(progress);
    first ??= { at: performance.now(), fraction };
    const elapsed = performance.now() - first.at;
    if (elapsed < RECOUNT_MS) first.fraction = fraction;
    if (elapsed < SETTLING_MS || fraction <= first.fraction) return report(progress);
    const secondsLeft = Math.ceil(((elapsed / 1000) * (1 - fraction)) / (fraction - first.fraction));
    report({ ...progress, secondsLeft });
  };
}
