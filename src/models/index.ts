import type { Limits } from "../core/limits.ts";
import { type Model, ModelError } from "../core/model.ts";
import type {
  DownloadState,
  LocalModel,
  LocalModelConfig,
  LocalModels,
  ModelConfig,
  OwnModel,
  RemoteEndpoint,
} from "./config.ts";

export type * from "./config.ts";
export { PRESETS, type Preset, presetConfig } from "./presets.ts";

const REMOTE_PROVIDERS = {
  "openai-compatible": () => import("./openai-compatible/index.ts"),
  anthropic: () => import("./anthropic/index.ts"),
  google: () => import("./google/index.ts"),
};

function check(condition: unknown, problem: string): asserts condition {
  if (!condition) throw new ModelError("model-config", problem);
}

function checkRemote({ provider }: RemoteEndpoint) {
  check(
    Object.hasOwn(REMOTE_PROVIDERS, provider),
    `Unknown model provider "${provider}". Use openai-compatible, anthropic, google, webllm or gguf, or pass an AI SDK language model.`,
  );
}

/** Checks the config and loads its provider's code. It sends no request and downloads no weights. */
export async function resolveModel(config: ModelConfig, limits: Limits): Promise<Model> {
  check(
    typeof config === "object" && config,
    "The model must be an object, such as { provider, model, apiKey }.",
  );
  if ("doStream" in config) {
    const version = config.specificationVersion;
    check(
      /^v[234]$/.test(version),
      `This AI SDK model follows specification ${version}. Use a provider package of v2, v3 or v4.`,
    );
    return (await import("./remote/sdk-model.ts")).hostModel(config, limits);
  }
  const { contextTokens } = config;
  check(
    contextTokens === undefined || (Number.isInteger(contextTokens) && contextTokens > 0),
    "`contextTokens` must be a whole number above zero.",
  );
  if (config.provider === "gguf") return (await import("./gguf/index.ts")).ggufModel(config, limits);
  if (config.provider !== "webllm") checkRemote(config);
  const { model } = config;
  check(
    typeof model === "string" && model.trim(),
    "No model is named. Choose one, or set `model` to its name.",
  );
  if (config.provider === "webllm") return (await import("./webllm/index.ts")).webLlmModel(config, limits);
  const [{ connect }, { Endpoint }, { sdkModel }] = await Promise.all([
    REMOTE_PROVIDERS[config.provider](),
    import("./remote/endpoint.ts"),
    import("./remote/sdk-model.ts"),
  ]);
  const endpoint = new Endpoint(config, model.trim());
  return sdkModel(connect(endpoint, model.trim()), limits, endpoint);
}

/** The names of the chat models that a provider offers. Throws a `ModelError`, so it also checks a key. */
export async function listRemoteModels(
  endpoint: RemoteEndpoint,
  { signal }: { signal?: AbortSignal } = {},
): Promise<string[]> {
  checkRemote(endpoint);
  return (await import("./remote/list-models.ts")).listModels(endpoint, signal);
}

/** The WebLLM models that suit this device, or else a site's `own`, with what is known of their downloads. */
export async function localModels(own?: OwnModel[]): Promise<LocalModels> {
  if (own) return { models: await (await import("./downloads.ts")).describe(own) };
  return (await import("./webllm/catalogue.ts")).suitableModels();
}

/** Models that need no WebGPU: a suggested one, and those downloaded before, in whole or in part. */
export async function ggufModels(): Promise<LocalModel[]> {
  return (await import("./downloads.ts")).knownGgufModels();
}

/** What using any local model would download. It may ask the server, and throws a `ModelError` for a wrong address. */
export async function downloadState(
  config: LocalModelConfig,
  { signal }: { signal?: AbortSignal } = {},
): Promise<DownloadState> {
  return (await import("./downloads.ts")).stateOf(config, signal);
}

/** Removes a local model's stored files, whole, partial or damaged. A loaded model runs on. */
export async function deleteLocalModel(config: LocalModelConfig): Promise<void> {
  return (await import("./downloads.ts")).remove(config);
}
