import { messageOf } from "../../core/errors.ts";
import { ModelError } from "../../core/model.ts";
import { crashError, downloadError, noRoomError, overflowError } from "../local/engine.ts";

// Only an error's name and message cross from the worker.
const describe = (error: unknown) => `${error instanceof Error ? error.name : "Error"}: ${messageOf(error)}`;

/** Whether a load failed on the content of its files, as it would again for as long as they are cached. */
export const isCorruption = (error: unknown) =>
  /^(SyntaxError|CompileError|IntegrityError)|exceeds shard size/i.test(describe(error));

export const unknownModelError = (model: string) =>
  new ModelError(
    "model-not-found",
    `WebLLM has no model "${model}". Choose one from the list, or give both weightsURL and libraryURL.`,
  );

export function loadError(error: unknown, model: string): ModelError {
  if (error instanceof ModelError) return error;
  const detail = describe(error);
  if (/^(ModelNotFound|MissingModelWasm)/.test(detail)) return unknownModelError(model);
  if (isCorruption(error))
    return new ModelError(
      "model-download",
      `The files of ${model} were damaged and have been removed. Try again to download them anew. (${detail})`,
    );
  if (/QuotaExceeded/.test(detail)) return noRoomError(model);
  if (/fetch|network|Load failed/i.test(detail)) return downloadError(model, detail);
  if (/WebGPUNot|Support|compatible GPU|exceeds limit/.test(detail))
    return new ModelError(
      "model-no-webgpu",
      `This device's GPU cannot run ${model}. Choose another model. (${detail})`,
    );
  if (/DeviceLost|device.*lost|unload\(\)|memory|allocation/i.test(detail))
    return new ModelError(
      "model-memory",
      `The GPU ran out of memory while loading ${model}. Close other tabs or choose a smaller model.`,
    );
  return new ModelError(
    "model-failed",
    `Could not load ${model}. Try again or choose another model. (${detail})`,
  );
}

export function replyError(error: unknown, contextTokens: number): ModelError {
  if (error instanceof ModelError) return error;
  const detail = describe(error);
  if (detail.startsWith("ContextWindowSizeExceeded")) return overflowError(contextTokens);
  if (/^(GrammarMatcherInit|MessageOrder)/.test(detail))
    return new ModelError(
      "model-bad-request",
      `The local model cannot take these tools or messages. (${detail})`,
    );
  return crashError(detail);
}
