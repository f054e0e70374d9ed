import type {
  LanguageModelV3FunctionTool,
  LanguageModelV3Prompt,
  SharedV3ProviderMetadata,
} from "@ai-sdk/provider";
import { SkilltabError } from "./errors.ts";

export interface LoadProgress {
  /** `download` fetches the weights; `load` moves them to the device. Each runs from 0 to 1. */
  phase: "download" | "load";
  fraction: number;
  loadedBytes?: number;
  totalBytes?: number;
  /** Of a download, once its speed is known. */
  secondsLeft?: number;
}

export interface TokenUsage {
  /** The whole prompt, cached or not. */
  inputTokens?: number;
  cachedInputTokens?: number;
  /** The part of the prompt that was not cached. */
  prefilledTokens?: number;
  outputTokens?: number;
}

export type FinishReason = "stop" | "tool-calls" | "length" | "content-filter" | "other";

/**
 * One reply: any `progress`, then `text`, `reasoning` and `tool-call` in any order, and last one `finish`.
 *
 * `text` and `reasoning` are deltas. Neighbours of one type and `id` make up one part of the assistant's
 * message. A part's last `providerMetadata` must come back as its `providerOptions`; it may arrive on a
 * delta with no text.
 */
export type ModelPart =
  | ({ type: "progress" } & LoadProgress)
  | { type: "text" | "reasoning"; text: string; id?: string; providerMetadata?: SharedV3ProviderMetadata }
  | {
      type: "tool-call";
      id: string;
      name: string;
      /** JSON as the model wrote it, so not necessarily valid. */
      input: string;
      providerMetadata?: SharedV3ProviderMetadata;
    }
  | { type: "finish"; reason: FinishReason; usage: TokenUsage };

/** `required` is one call with no prose before it. With `none` the tools stay in the prompt, and so in its cache. */
export type ToolChoice = "auto" | "required" | "none";

export interface ModelRequest {
  prompt: LanguageModelV3Prompt;
  tools: LanguageModelV3FunctionTool[];
  /**
   * What this reply may call, if not `tools`. A local model's prompt describes `tools` alone, so that it stays
   * cached; these make its grammar. A remote provider is told of these instead.
   */
  callable?: LanguageModelV3FunctionTool[];
  /** `auto` by default. It means nothing without tools. */
  toolChoice?: ToolChoice;
  /** A reply cut at this length finishes with `length`. A local model takes half its window at most. */
  maxOutputTokens?: number;
  signal?: AbortSignal;
}

export interface PrepareOptions {
  signal?: AbortSignal;
  onProgress?(progress: LoadProgress): void;
}

export interface Model {
  /** The window that the prompt, the tools and the reply share. */
  readonly contextTokens: number;
  /** Makes one attempt. Ends with `finish`, or throws a `ModelError` or the signal's reason. */
  stream(request: ModelRequest): AsyncIterable<ModelPart>;
  /** Downloads and loads a local model, which `stream` otherwise does. A remote model has nothing to do. */
  prepare(options?: PrepareOptions): Promise<void>;
  dispose(): Promise<void>;
}

export interface EmbeddingsConfig {
  /** A sentence embedding model in GGUF. One from a URL is downloaded once and kept. */
  source: string | URL | Blob;
}

export interface Embedder {
  /** Names the model: vectors of two models cannot be compared. */
  id: string;
  load(options: PrepareOptions): Promise<void>;
  /** A vector of length 1. */
  embed(text: string): Promise<Float32Array>;
}

export type ModelErrorCode =
  | "model-config"
  | "model-auth"
  | "model-forbidden"
  | "model-cors"
  | "model-unreachable"
  | "model-not-found"
  | "model-rate-limit"
  | "model-quota"
  | "model-context-overflow"
  | "model-bad-request"
  | "model-bad-response"
  | "model-server"
  | "model-stream-cut"
  | "model-silent"
  | "model-no-webgpu"
  | "model-download"
  | "model-memory"
  | "model-crashed"
  | "model-failed";

export interface ModelErrorOptions {
  retryable?: boolean;
  retryAfterMs?: number;
  contextTokens?: number;
}

/** It has no `cause`, which could hold the request and its key. */
export class ModelError extends SkilltabError {
  declare readonly code: ModelErrorCode;
  /** Whether the same request may succeed if it is sent again. */
  readonly retryable: boolean;
  /** How long the provider asked us to wait. */
  readonly retryAfterMs: number | undefined;
  /** With `model-context-overflow`: the real window, if the provider named it. */
  readonly contextTokens: number | undefined;

  constructor(code: ModelErrorCode, message: string, options: ModelErrorOptions = {}) {
    super(code, message);
    this.retryable = options.retryable ?? false;
    this.retryAfterMs = options.retryAfterMs;
    this.contextTokens = options.contextTokens;
  }
}
