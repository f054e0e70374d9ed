import type { Limits } from "../core/limits.ts";
import { type Model, ModelError } from "../core/model.ts";
import type { LocalModels, ModelConfig, RemoteEndpoint } from "./config.ts";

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
    `Unknown model provider "${provider}". Use openai-compatible, anthropic, google or webllm, or pass an AI SDK language model.`,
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
  if (config.provider !== "webllm") checkRemote(config);
  const { model, contextTokens } = config;
  check(
    typeof model === "string" && model.trim(),
    "No model is named. Choose one, or set `model` to its name.",
  );
  check(
    contextTokens === undefined || (Number.isInteger(contextTokens) && contextTokens > 0),
    "`contextTokens` must be a whole number above zero.",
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

/** The local models that suit this device. */
export async function localModels(): Promise<LocalModels> {
  return (await import("./webllm/catalogue.ts")).suitableModels();
}
