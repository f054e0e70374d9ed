import type { DownloadState, LocalModel, LocalModelConfig, OwnModel, WebLlmConfig } from "./config.ts";
import { nameOf, sourceOf } from "./gguf/file.ts";
import { deleteStored, remoteSize, storedState, storedUrls } from "./gguf/store.ts";
import { evict, isCached, weightsSize } from "./webllm/cache.ts";

const SUGGESTED_URL = "https://huggingface.co/Qwen/Qwen3-0.6B-GGUF/resolve/main/Qwen3-0.6B-Q8_0.gguf";
const SUGGESTED_GGUF: OwnModel = {
  id: "Qwen3-0.6B-Q8_0.gguf",
  label: "Qwen3 0.6B (GGUF)",
  hint: "Needs no WebGPU, but is slow without it.",
  downloadBytes: 639_446_688,
  config: { provider: "gguf", source: SUGGESTED_URL },
};
/** A rough allowance for the KV cache and buffers of a small model at 4,096 tokens. */
const WORKING_BYTES = 600 * 1024 * 1024;

const locate = async (config: WebLlmConfig) => (await import("./webllm/index.ts")).locateFiles(config);

async function isStored(config: LocalModelConfig): Promise<boolean> {
  if (config.provider === "webllm") return isCached(await locate(config));
  const source = sourceOf(config);
  return typeof source !== "string" || (await storedState(source))?.complete === true;
}

export async function stateOf(config: LocalModelConfig, signal?: AbortSignal): Promise<DownloadState> {
  if (config.provider === "webllm") {
    const files = await locate(config);
    return { cached: await isCached(files), downloadBytes: await weightsSize(files, signal) };
  }
  const source = sourceOf(config);
  if (typeof source !== "string") return { cached: true, downloadBytes: source.size };
  const stored = await storedState(source);
  if (stored?.complete) return { cached: true, downloadBytes: stored.storedBytes };
  return { cached: false, downloadBytes: await remoteSize(source, signal) };
}

export async function remove(config: LocalModelConfig): Promise<void> {
  if (config.provider === "webllm") return evict(await locate(config));
  const source = sourceOf(config);
  if (typeof source === "string") await deleteStored(source);
}

/** The first is the recommended one. */
export function describe(models: OwnModel[]): Promise<LocalModel[]> {
  const described = models.map(async (model, index) => ({
    hint: "",
    memoryBytes: model.downloadBytes + WORKING_BYTES,
    ...model,
    cached: await isStored(model.config),
    recommended: index === 0,
  }));
  return Promise.all(described);
}

export async function knownGgufModels(): Promise<LocalModel[]> {
  const others = (await storedUrls())
    .filter((url) => url !== SUGGESTED_URL)
    .map(async (url): Promise<OwnModel> => {
      const { totalBytes = 0, storedBytes = 0 } = (await storedState(url)) ?? {};
      const downloadBytes = Math.max(totalBytes, storedBytes);
      const label = nameOf(url).replace(/\.gguf$/i, "");
      return { id: url, label, downloadBytes, config: { provider: "gguf", source: url } };
    });
  return describe([SUGGESTED_GGUF, ...(await Promise.all(others))]);
}
