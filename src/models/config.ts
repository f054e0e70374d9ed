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

export interface GgufConfig {
  provider: "gguf";
  /** A `.gguf` file of up to 2 GB. One from a URL is downloaded once and kept. */
  source: URL | string | Blob;
  contextTokens?: number;
  temperature?: number;
  /** `false` keeps it on the CPU even where there is WebGPU. */
  gpu?: boolean;
}

export type LocalModelConfig = WebLlmConfig | GgufConfig;

/** A language model from any AI SDK provider package. */
export interface SdkLanguageModel {
  readonly specificationVersion: "v2" | "v3" | "v4";
  readonly provider: string;
  readonly modelId: string;
  doStream(options: never): PromiseLike<{ stream: ReadableStream<unknown> }>;
}

export type ModelConfig = RemoteModelConfig | LocalModelConfig | SdkLanguageModel;

export interface LocalModel {
  id: string;
  /** For `agent.setModel`. */
  config: LocalModelConfig;
  label: string;
  hint: string;
  downloadBytes: number;
  /** In use once it is loaded: WebLLM's figure for the GPU, or else an estimate. */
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

/** A model that a site offers in place of the usual list. */
export type OwnModel = Pick<LocalModel, "id" | "label" | "downloadBytes" | "config"> &
  Partial<Pick<LocalModel, "hint" | "memoryBytes">>;

export interface DownloadState {
  /** Whether it can start with no download. */
  cached: boolean;
  /** The model's whole size, unless its server does not say. */
  downloadBytes?: number;
}

export interface ModelCheck {
  /** What the model wrote about the sea. */
  text: string;
  firstTokenSeconds: number;
  /** Missing if the reply was too short to time, or its tokens were not counted. */
  tokensPerSecond?: number;
  /** `ok` means the right tool with the right argument. */
  toolCall: { ok: boolean; written: string; seconds: number };
}
