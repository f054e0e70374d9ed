import type { LanguageModelV3FunctionTool } from "@ai-sdk/provider";
import { type LoadProgress, ModelError, type TokenUsage, type ToolChoice } from "../../core/model.ts";
import type { ChatMessage } from "./chat-format.ts";

export const DEFAULT_CONTEXT_TOKENS = 4096;

/** What an engine's grammar is to allow. */
export interface CallRule {
  tools: LanguageModelV3FunctionTool[];
  choice: ToolChoice;
}

export interface Completion {
  messages: ChatMessage[];
  calls?: CallRule;
  maxTokens: number;
}

/** Raw output, which is empty for a mere sign of life, and last how the reply ended. */
export type ReplyStep = { text: string } | { truncated: boolean; usage: TokenUsage };

/** Completes a chat under a grammar. `return` abandons the reply, and resolves once the engine is free. */
export type Complete = (request: Completion) => AsyncGenerator<ReplyStep, void>;

export interface Engine {
  /** It may change as the model loads. */
  contextTokens: number;
  /** Aborting `life` frees the engine, and the engine aborts `life` if it dies. Throws a `ModelError`. */
  load(life: AbortController, onProgress: (progress: LoadProgress) => void): Promise<Complete>;
  /** After a `model-crashed`, the engine is loaded anew. */
  replyError(error: unknown): ModelError;
}

export const crashError = (detail: string) =>
  new ModelError(
    "model-crashed",
    `The local model stopped working and will load again on the next try. If this repeats, choose a smaller model. (${detail})`,
    { retryable: true },
  );

export const overflowError = (contextTokens: number) =>
  new ModelError(
    "model-context-overflow",
    `The conversation is longer than the local model's ${contextTokens} tokens. Start a new one, or choose a model with a larger context.`,
    { contextTokens },
  );

export const noRoomError = (model: string) =>
  new ModelError(
    "model-download",
    `The browser has no room to store ${model}. Free some disk space, leave private browsing or choose a smaller model.`,
  );

export const downloadError = (model: string, detail: string) =>
  new ModelError(
    "model-download",
    `Could not download ${model}. Check your connection and try again; the parts already downloaded are kept. (${detail})`,
    { retryable: true },
  );
