/** just-bash has dozens of limits. The page enforces the time, so only those on size are kept, from our table. */
import type { Settings } from "just-bash/browser";
import { formatBytes, type Limits } from "../../../src/core/limits.ts";
import type { Kernel } from "../kernel.ts";

/** About what a short string in a list takes. */
const BYTES_PER_ITEM = 32;

export function shellLimits(
  defaults: Settings["limits"],
  { pipeBytes, shellDepth }: Limits,
): Settings["limits"] {
  const items = Math.floor(pipeBytes / BYTES_PER_ITEM);
  const lifted = Object.fromEntries(Object.keys(defaults).map((name) => [name, Number.MAX_SAFE_INTEGER]));
  return {
    ...(lifted as Settings["limits"]),
    maxStringLength: pipeBytes,
    maxOutputSize: pipeBytes,
    maxArrayElements: items,
    maxBraceExpansionResults: items,
    maxQueryElements: items,
    maxCallDepth: shellDepth,
    maxSubstitutionDepth: shellDepth,
  };
}

export function killTooDeep(kernel: Kernel): never {
  kernel.kill(`The shell nested its calls deeper than the limit of ${kernel.job.limits.shellDepth}.`);
}

/** Ends the job if `error` is just-bash's report of a limit. */
export function checkLimit(kernel: Kernel, error: Error & { limitType?: string }): void {
  if (error.name !== "ExecutionLimitError") return;
  if (/recursion|depth/.test(error.limitType ?? "")) killTooDeep(kernel);
  kernel.kill(
    `A shell command made more text than the limit of ${formatBytes(kernel.job.limits.pipeBytes)}. Work on smaller pieces, or use Python.`,
  );
}
