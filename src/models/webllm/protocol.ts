import type { LoadProgress } from "../../core/model.ts";
import type { ChatMessage } from "../local/chat-format.ts";
import type { ReplyStep } from "../local/engine.ts";
import type { ModelFiles } from "./cache.ts";

export interface ModelChoice {
  model: string;
  f16: boolean;
  weightsURL?: string;
  libraryURL?: string;
}

export interface LoadRequest extends ModelChoice {
  contextTokens?: number;
}

export interface ReplyRequest {
  messages: ChatMessage[];
  grammar?: string;
  maxTokens: number;
}

/** The worker's interface. The page pulls each token, so a stop takes effect at the next one. */
export interface WebLlmEngine {
  /** The files that `load` would fetch. */
  locate(choice: ModelChoice): Promise<ModelFiles | undefined>;
  /** Resolves with the model's window. */
  load(request: LoadRequest, onProgress: (progress: LoadProgress) => void): Promise<number>;
  start(request: ReplyRequest): Promise<void>;
  next(): Promise<ReplyStep>;
  /** Abandons the reply. */
  stop(): Promise<void>;
}
