import { proxy, wrap } from "comlink";
import workerUrl from "../../../workers/models/webllm.ts?worker&url";
import type { Limits } from "../../core/limits.ts";
import type { Model } from "../../core/model.ts";
import { startWorker } from "../../core/worker.ts";
import type { WebLlmConfig } from "../config.ts";
import { crashError } from "../local/engine.ts";
import { EngineModel } from "../local/engine-model.ts";
import { type StartWorker, webLlmEngine } from "./engine.ts";
import type { WebLlmEngine } from "./protocol.ts";

/** WebLLM takes only absolute addresses, and the worker does not know the page's. */
const absolute = (url: string | undefined) => url && new URL(url, location.href).href;

const startEngine: StartWorker = (life) => {
  const worker = startWorker(workerUrl);
  worker.addEventListener("error", ({ message }) =>
    life.abort(crashError(message || "its worker did not load")),
  );
  life.signal.addEventListener("abort", () => worker.terminate());
  const remote = wrap<WebLlmEngine>(worker);
  return {
    load: (request, onProgress) =>
      remote.load(
        { ...request, weightsURL: absolute(request.weightsURL), libraryURL: absolute(request.libraryURL) },
        proxy(onProgress),
      ),
    start: (request) => remote.start(request),
    next: () => remote.next(),
    stop: () => remote.stop(),
  };
};

export function webLlmModel(config: WebLlmConfig, limits: Limits): Model {
  return new EngineModel(webLlmEngine(config, startEngine), limits);
}
