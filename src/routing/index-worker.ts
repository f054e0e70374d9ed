import { wrap } from "comlink";
import workerUrl from "../../workers/ranking.ts?worker&url";
import { abortable } from "../core/abort.ts";
import { SkilltabError } from "../core/errors.ts";
import { startWorker, workerAdvice } from "../core/worker.ts";
import type { Ability, buildShard, Shard } from "./shard.ts";

export function startBuilder(signal: AbortSignal): {
  build(abilities: Ability[]): Promise<Shard>;
  stop(): void;
} {
  const worker = startWorker(workerUrl);
  const failed = new AbortController();
  worker.onerror = () => {
    const message = `The worker that indexes skills did not load or crashed. ${workerAdvice()}`;
    failed.abort(new SkilltabError("worker-failed", message));
  };
  const build = wrap<typeof buildShard>(worker);
  const ended = AbortSignal.any([signal, failed.signal]);
  return { build: (abilities) => abortable(build(abilities), ended), stop: () => worker.terminate() };
}
