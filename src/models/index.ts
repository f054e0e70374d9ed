import type { Limits } from "../core/limits.ts";
import { type Model, ModelError } from "../core/model.ts";
import type { LocalModels, ModelConfig, RemoteEndpoint } from "./config.ts";

export type * from "./config.ts";
export { PRESETS, type Preset, presetConfig } from "./presets.ts";

const pending = () => new ModelError("model-config", "No provider is wired in yet.");

/** Checks the config and loads its provider's code. It sends no request and downloads no weights. */
export async function resolveModel(_config: ModelConfig, _limits: Limits): Promise<Model> {
  throw pending();
}

/** The names of the chat models that a provider offers. Throws a `ModelError`, so it also checks a key. */
export async function listRemoteModels(
  _endpoint: RemoteEndpoint,
  _options: { signal?: AbortSignal } = {},
): Promise<string[]> {
  throw pending();
}

/** The local models that suit this device. */
export async function localModels(): Promise<LocalModels> {
  throw pending();
}
