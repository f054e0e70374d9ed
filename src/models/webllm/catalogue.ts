import type { LocalModels } from "../config.ts";
import { findGpu, type Gpu } from "../local/gpu.ts";
import { isCached, type ModelFiles } from "./cache.ts";

const MB = 1024 * 1024;
const LIBRARIES =
  "https://raw.githubusercontent.com/mlc-ai/binary-mlc-llm-libs/main/web-llm-models/v0_2_86/base";
/** Four bits a weight, and a 16-bit scale for each 32. */
const BYTES_PER_WEIGHT = 4.5 / 8;
const VOCABULARY = 151_936;
const TOKENIZER_AND_LIBRARY_BYTES = 17 * MB;

/** A test holds the ids, addresses and memory figures to WebLLM's own list, which is too heavy to import here. */
const CURATED = [
  {
    name: "Qwen3-0.6B",
    weights: 0.6e9,
    width: 1024,
    f16: 1403,
    f32: 1925,
    hint: "For devices with little memory. It often picks the wrong tool.",
  },
  {
    name: "Qwen3-1.7B",
    weights: 1.72e9,
    width: 2048,
    f16: 2037,
    f32: 2635,
    hint: "For tasks that take one script.",
  },
  {
    name: "Qwen3-4B",
    weights: 4.02e9,
    width: 2560,
    f16: 3432,
    f32: 4328,
    hint: "For harder tasks. It is slower.",
  },
];

export const NO_WEBGPU =
  "This browser offers no WebGPU, which these models need. Use a current Chrome, Edge or Safari with hardware acceleration, on https or localhost, or choose a GGUF or remote model.";

const WEAK_GPU =
  "This browser's WebGPU is emulated, or too limited for these models. Turn on hardware acceleration, or choose a GGUF or remote model.";

/** The largest tensor that WebLLM can bind on this GPU, in bytes; 0 if it would not start, or on the CPU. */
function largestTensor({ emulated, limits }: Gpu): number {
  const isBelow = (name: keyof GPUSupportedLimits, least: number) => Number(limits[name]) < least;
  if (emulated || isBelow("maxStorageBuffersPerShaderStage", 10)) return 0;
  if (isBelow("maxComputeWorkgroupStorageSize", 32 * 1024)) return 0;
  return isBelow("maxStorageBufferBindingSize", 1024 * MB) ? 128 * MB : 1024 * MB;
}

export function filesOf(id: string): ModelFiles {
  return {
    model: `https://huggingface.co/mlc-ai/${id}`,
    model_lib: `${LIBRARIES}/${id.replace(/-MLC$/, "")}_cs1k-webgpu.wasm`,
  };
}

export async function suitableModels(): Promise<LocalModels> {
  const gpu = await findGpu();
  if (!gpu) return { models: [], reason: NO_WEBGPU };
  const precision = gpu.f16 ? "f16" : "f32";
  const { deviceMemory: gigabytes = 8 } = navigator as { deviceMemory?: number };
  // A model's largest is its table of embeddings, at four bits each.
  const fitting = CURATED.filter(({ width }) => (VOCABULARY * width) / 2 <= largestTensor(gpu));
  if (fitting.length === 0) return { models: [], reason: WEAK_GPU };
  const recommended = fitting[gigabytes <= 4 ? 0 : 1] ?? fitting[0];
  const models = fitting.map(async (model) => {
    const id = `${model.name}-q4${precision}_1-MLC`;
    return {
      id,
      config: { provider: "webllm" as const, model: id },
      label: model.name.replace("-", " "),
      hint: model.hint,
      downloadBytes: Math.round(model.weights * BYTES_PER_WEIGHT) + TOKENIZER_AND_LIBRARY_BYTES,
      memoryBytes: model[precision] * MB,
      cached: await isCached(filesOf(id)),
      recommended: model === recommended,
    };
  });
  return { models: await Promise.all(models) };
}
