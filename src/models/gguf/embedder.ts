import type { Wllama } from "@wllama/wllama";
import { abortable } from "../../core/abort.ts";
import { messageOf } from "../../core/errors.ts";
import { type Embedder, type EmbeddingsConfig, ModelError, type PrepareOptions } from "../../core/model.ts";
import { Queue } from "../../core/queue.ts";
import { checkHeader, checkSize, nameOf, sourceOf } from "./file.ts";
import { fetchGguf } from "./store.ts";
import { openWllama } from "./wllama.ts";

/** An encoder takes its whole input in one batch. */
const TOKENS = 512;

/** Loads on first use and again after a crash, and is freed when `lifetime` aborts. */
export function ggufEmbedder(config: EmbeddingsConfig, lifetime: AbortSignal): Embedder {
  const source = sourceOf({ provider: "gguf", ...config });
  const name = nameOf(source);
  const queue = new Queue();
  let running: { wllama: Wllama; life: AbortController } | undefined;

  async function open({ signal = lifetime, onProgress = () => {} }: PrepareOptions) {
    if (running && !running.life.signal.aborted) return running;
    const file = typeof source === "string" ? await fetchGguf(source, signal, onProgress) : source;
    checkSize(file.size, name);
    await checkHeader(file, name);
    lifetime.throwIfAborted();
    const life = new AbortController();
    lifetime.addEventListener("abort", () => life.abort(lifetime.reason), { signal: life.signal });
    const sizes = { n_ctx: TOKENS, n_batch: TOKENS, n_ubatch: TOKENS, n_parallel: 1, n_gpu_layers: 0 };
    const { wllama } = await abortable(
      openWllama(file, { ...sizes, embeddings: true }, life),
      life.signal,
    ).catch((error) => {
      life.abort();
      throw new ModelError(
        "model-failed",
        `Could not load ${name} as an embedding model. (${messageOf(error)})`,
      );
    });
    running = { wllama, life };
    return running;
  }

  return {
    id: typeof source === "string" ? (source.split("?")[0] as string) : `${name} ${source.size}`,
    load: (options) => queue.run(async () => void (await open(options))),
    embed: (text) =>
      queue.run(async () => {
        const { wllama, life } = await open({});
        const { data } = await abortable(wllama.createEmbedding({ input: text.toWellFormed() }), life.signal);
        return Float32Array.from(data[0]?.embedding as number[]);
      }),
  };
}
