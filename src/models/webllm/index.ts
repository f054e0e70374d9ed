import { proxy, wrap } from "comlink";
import workerUrl from "../../../workers/models/webllm.ts?worker&url";
import { abortable } from "../../core/abort.ts";
import type { Limits } from "../../core/limits.ts";
import type { Model } from "../../core/model.ts";
import { startWorker, workerAdvice } from "../../core/worker.ts";
import type { WebLlmConfig } from "../config.ts";
import { crashError } from "../local/engine.ts";
import { EngineModel } from "../local/engine-model.ts";
import { findGpu } from "../local/gpu.ts";
import type { ModelFiles } from "./cache.ts";
import { type StartWorker, webLlmEngine } from "./engine.ts";
import { unknownModelError } from "./failures.ts";
import type { ModelChoice, WebLlmEngine } from "./protocol.ts";

/** WebLLM takes only absolute addresses, and the worker does not know the page's. */
const absolute = (url: string | undefined) => url && new URL(url, location.href).href;

const withAbsoluteUrls = <T extends ModelChoice>(choice: T): T => ({
  ...choice,
  weightsURL: absolute(choice.weightsURL),
  libraryURL: absolute(choice.libraryURL),
});

const startEngine: StartWorker = (life) => {
  const worker = startWorker(workerUrl);
  worker.addEventListener("error", ({ message }) =>
    life.abort(crashError(message || `its worker did not load. ${workerAdvice()}`)),
  );
  life.signal.addEventListener("abort", () => worker.terminate());
  const remote = wrap<WebLlmEngine>(worker);
  return {
    locate: (choice) => remote.locate(withAbsoluteUrls(choice)),
    load: (request, onProgress) => remote.load(withAbsoluteUrls(request), proxy(onProgress)),
    start: (request) => remote.start(request),
    next: () => remote.next(),
    stop: () => remote.stop(),
  };
};

export function webLlmModel(config: WebLlmConfig, limits: Limits): Model {
  return new EngineModel(webLlmEngine(config, startEngine), limits);
}

/** Where a model's files are. Only the worker has WebLLM's list. */
export async function locateFiles({ model, weightsURL, libraryURL }: WebLlmConfig): Promise<ModelFiles> {
  const [weights, library] = [weightsURL, libraryURL].map(absolute);
  if (weights && library) return { model: weights, model_lib: library };
  const f16 = (await findGpu())?.f16 ?? true;
  const life = new AbortController();
  try {
    const files = await abortable(
      startEngine(life).locate({ model, weightsURL, libraryURL, f16 }),
      life.signal,
    );
    if (!files) throw unknownModelError(model);
    return files;
  } finally {
    life.abort();
  }
}
