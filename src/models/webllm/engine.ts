import { ModelError } from "../../core/model.ts";
import type { WebLlmConfig } from "../config.ts";
import { DEFAULT_CONTEXT_TOKENS, type Engine } from "../local/engine.ts";
import { findGpu } from "../local/gpu.ts";
import { NO_WEBGPU } from "./catalogue.ts";
import { loadError, replyError } from "./failures.ts";
import { toolGrammar } from "./grammar.ts";
import type { WebLlmEngine } from "./protocol.ts";

/** Aborting `life` ends the worker, and the worker aborts `life` if it dies. */
export type StartWorker = (life: AbortController) => WebLlmEngine;

export function webLlmEngine(config: WebLlmConfig, startWorker: StartWorker): Engine {
  const { model, weightsURL, libraryURL, contextTokens } = config;
  const engine: Engine = {
    contextTokens: contextTokens ?? DEFAULT_CONTEXT_TOKENS,
    replyError: (error) => replyError(error, engine.contextTokens),
    async load(life, onProgress) {
      const gpu = await findGpu();
      if (!gpu) throw new ModelError("model-no-webgpu", NO_WEBGPU);
      life.signal.throwIfAborted();
      const worker = startWorker(life);
      engine.contextTokens = await worker
        .load({ model, weightsURL, libraryURL, contextTokens, f16: gpu.f16 }, onProgress)
        .catch((error) => {
          throw loadError(error, model);
        });
      return async function* ({ messages, calls, maxTokens }) {
        await worker.start({ messages, grammar: calls && toolGrammar(calls), maxTokens });
        try {
          for (;;) yield await worker.next();
        } finally {
          await worker.stop();
        }
      };
    },
  };
  return engine;
}
