import { messageOf } from "../../core/errors.ts";
import type { Limits } from "../../core/limits.ts";
import { type Model, ModelError } from "../../core/model.ts";
import type { GgufConfig } from "../config.ts";
import { DEFAULT_CONTEXT_TOKENS, downloadError, type Engine } from "../local/engine.ts";
import { EngineModel } from "../local/engine-model.ts";
import { findGpu } from "../local/gpu.ts";
import { checkHeader, checkSize, nameOf, sourceOf } from "./file.ts";
import { type LlamaChunk, llamaError, llamaRequest, llamaSteps } from "./llama-chat.ts";
import { deleteStored, fetchGguf } from "./store.ts";
import { type Llama, openWllama } from "./wllama.ts";

/** Low, since a tool call has one right form; above zero, at which small models repeat themselves. */
const DEFAULT_TEMPERATURE = 0.2;
/** A reply can be stopped only between batches, and one core may take a second for a few tokens. */
const BATCH_TOKENS = { cpu: 32, gpu: 512 };

/** wllama's own iterator goes on generating when its reader leaves. */
async function* chunksOf(
  { wllama, explained }: Llama,
  request: ReturnType<typeof llamaRequest>,
): AsyncGenerator<LlamaChunk> {
  const stop = new AbortController();
  let ended: Promise<void> | undefined;
  const reader = new ReadableStream<LlamaChunk>({
    start(chunks) {
      const onData = (chunk: unknown) => chunks.enqueue(chunk as LlamaChunk);
      ended = explained(wllama.createChatCompletion({ ...request, abortSignal: stop.signal, onData })).then(
        () => chunks.close(),
        (error) => chunks.error(error),
      );
    },
  }).getReader();
  try {
    for (let read = await reader.read(); !read.done; read = await reader.read()) yield read.value;
  } finally {
    stop.abort();
    await ended;
  }
}

async function loadError(error: unknown, source: Blob | string): Promise<ModelError> {
  if (error instanceof ModelError) return error;
  const name = nameOf(source);
  const detail = messageOf(error);
  if (/corrupt|failed to read|file bounds|end of file/i.test(detail)) {
    if (typeof source === "string") await deleteStored(source);
    return new ModelError(
      "model-download",
      `${name} is damaged or incomplete. Download it anew. (${detail})`,
    );
  }
  if (/fetch|network/i.test(detail)) return downloadError("the GGUF engine", detail);
  if (/memory|alloc|OOM/.test(detail))
    return new ModelError(
      "model-memory",
      `There is not enough memory for ${name}. Close other tabs, lower contextTokens or choose a smaller model. (${detail})`,
    );
  return new ModelError("model-failed", `Could not load ${name}. Choose another model. (${detail})`);
}

export function ggufModel(config: GgufConfig, limits: Limits): Model {
  const source = sourceOf(config);
  const { contextTokens = DEFAULT_CONTEXT_TOKENS, temperature = DEFAULT_TEMPERATURE } = config;
  let gpuAllowed = config.gpu ?? true;

  async function open(file: Blob, life: AbortController): Promise<Llama> {
    checkSize(file.size, nameOf(source));
    await checkHeader(file, nameOf(source));
    const adapter = gpuAllowed ? await findGpu() : undefined;
    const onGpu = adapter?.emulated === false;
    const batch = BATCH_TOKENS[onGpu ? "gpu" : "cpu"];
    const params = { n_ctx: contextTokens, n_parallel: 1, n_batch: batch, n_ubatch: batch, warmup: false };
    // The reply is parsed here, whatever the model's template knows of tools.
    const plainText = { jinja: true, skip_chat_parsing: true };
    try {
      return await openWllama(file, { ...params, ...plainText, ...(!onGpu && { n_gpu_layers: 0 }) }, life);
    } catch (error) {
      if (!onGpu || life.signal.aborted) throw error;
      gpuAllowed = false;
      return open(file, life);
    }
  }

  const engine: Engine = {
    contextTokens,
    replyError(error) {
      const failure = llamaError(error, contextTokens);
      if (failure.code === "model-crashed") gpuAllowed = false;
      return failure;
    },
    async load(life, onProgress) {
      const file = typeof source === "string" ? await fetchGguf(source, life.signal, onProgress) : source;
      onProgress({ phase: "load", fraction: 0 });
      const llama = await open(file, life).catch(async (error) => {
        throw await loadError(error, source);
      });
      onProgress({ phase: "load", fraction: 1 });
      return (request) => llamaSteps(chunksOf(llama, llamaRequest(request, temperature)));
    },
  };
  return new EngineModel(engine, limits);
}
