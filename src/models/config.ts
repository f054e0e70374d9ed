interface RemoteOptions {
  model: string;
  apiKey?: string;
  baseURL?: string;
  headers?: Record<string, string>;
  fetch?: typeof fetch;
  /** The model's window, where the provider's default is wrong for it. */
  contextTokens?: number;
}

export type RemoteModelConfig =
  | (RemoteOptions & { provider: "openai-compatible"; baseURL: string })
  | (RemoteOptions & { provider: "anthropic" | "google" });

/** A remote provider before a model is chosen. */
export type RemoteEndpoint = Omit<RemoteModelConfig, "model">;

export interface WebLlmConfig {
  provider: "webllm";
  /** An id from `localModels()`, or any other that WebLLM knows. */
  model: string;
  contextTokens?: number;
  /** Self-hosting: the folder that holds `resolve/main/mlc-chat-config.json`. */
  weightsURL?: string;
  /** Self-hosting: the model's `.wasm` library. */
  libraryURL?: string;
}

/** A language model from any AI SDK provider package. */
export interface SdkLanguageModel {
  readonly specificationVersion: "v2" | "v3" | "v4";
  readonly provider: string;
  readonly modelId: string;
  doStream(options: never): PromiseLike<{ stream: ReadableStream<unknown> }>;
}

export type ModelConfig = RemoteModelConfig | WebLlmConfig | SdkLanguageModel;

export interface LocalModel {
  /** For `WebLlmConfig.model`. */
  id: string;
  label: string;
  hint: string;
  downloadBytes: number;
  /** GPU memory in use once it is loaded. */
  memoryBytes: number;
  /** Whether it can start with no download. */
  cached: boolean;
  recommended: boolean;
}

export interface LocalModels {
  models: LocalModel[];
  /** Why there are none. */
  reason?: string;
}
