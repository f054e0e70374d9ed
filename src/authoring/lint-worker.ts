import { type Remote, wrap } from "comlink";
import workerUrl from "../../workers/lint.ts?worker&url";
import { abortable } from "../core/abort.ts";
import { SkilltabError } from "../core/errors.ts";
import { startWorker, workerAdvice } from "../core/worker.ts";
import type { lintFiles } from "./lint/index.ts";

/** One worker, started by the first call and kept, since an editor lints at every pause. */
export function lintInWorker(lifetime: AbortSignal): typeof lintFiles {
  let running: { lint: Remote<typeof lintFiles>; over: AbortSignal } | undefined;
  const start = () => {
    const worker = startWorker(workerUrl);
    const failed = new AbortController();
    const over = AbortSignal.any([lifetime, failed.signal]);
    worker.onerror = () =>
      failed.abort(
        new SkilltabError("worker-failed", `The linter did not load or crashed. ${workerAdvice()}`),
      );
    over.addEventListener("abort", () => worker.terminate());
    return { lint: wrap<typeof lintFiles>(worker), over };
  };
  return async (...given) => {
    lifetime.throwIfAborted();
    if (!running || running.over.aborted) running = start();
    const { lint, over } = running;
    return abortable(lint(...given), over);
  };
}
