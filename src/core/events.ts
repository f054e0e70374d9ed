import type { SharedV3ProviderMetadata } from "@ai-sdk/provider";
import type { FileInfo } from "./files.ts";
import type { LoadProgress } from "./model.ts";

/** What a provider wants back with a part of its reply, such as a signature. Opaque to everyone else. */
interface FromModel {
  providerMetadata?: SharedV3ProviderMetadata;
}

export interface UserEvent {
  type: "user";
  text: string;
  /** The attachments, under the names that they got in the workspace. */
  files: FileInfo[];
  /** Milliseconds since the epoch. */
  time: number;
}

/** The user named a skill with `/skill-name`. A skill that the model loads is a `load_skill` call. */
export interface SkillEvent {
  type: "skill";
  name: string;
  /** What the model was given. */
  instructions: string;
}

/** A piece of the reply or of the model's reasoning: a delta from `send`, a whole block in the stored log. */
export interface TextEvent extends FromModel {
  type: "text" | "reasoning";
  text: string;
}

export interface ToolCallEvent extends FromModel {
  type: "tool-call";
  /** Unique in the conversation; the result has the same. */
  id: string;
  name: string;
  /** The parsed arguments, or the raw text if it was not JSON. */
  input: unknown;
}

/** What the UI may show of a tool call, apart from the text that the model reads. */
export interface ToolDetails {
  /** The command line, for tools that ran one. */
  command?: string;
  exitCode?: number;
  /** Workspace files that were created, changed or deleted. */
  changed?: string[];
  /** Those of `changed` that were deleted. */
  removed?: string[];
  /** For `conversation.undo`. */
  changeId?: string;
  /** Paths that read a skill's own sample, not a file of the user's. */
  readFromSkill?: string[];
  /** The skill that is now active. The output holds its instructions, unless it is `alreadyLoaded`. */
  loadedSkill?: string;
  alreadyLoaded?: boolean;
  /** The workspace file with the whole output, when `output` was cut. */
  fullOutput?: string;
}

export interface ToolResultEvent extends ToolDetails {
  type: "tool-result";
  id: string;
  name: string;
  /** The text that the model reads. */
  output: string;
  isError: boolean;
  durationMs: number;
}

/** A model call failed and is tried again after `delayMs`. Text so far stands: the reply goes on from it. */
export interface RetryEvent {
  type: "retry";
  code: string;
  message: string;
  /** From 1 to `maxAttempts`. */
  attempt: number;
  maxAttempts: number;
  delayMs: number;
}

/** A local model is being downloaded or loaded. This event alone is not stored. */
export interface ProgressEvent extends LoadProgress {
  type: "progress";
}

export interface ErrorEvent {
  type: "error";
  code: string;
  message: string;
}

/**
 * - `complete`: the model finished its answer.
 * - `aborted`: Stop.
 * - `interrupted`: only in the stored log, for a turn whose page closed or which another tab still runs.
 * - The others follow an `error` event that explains them.
 */
export type DoneReason =
  "complete" | "aborted" | "interrupted" | "error" | "length" | "step-limit" | "repeat";

export interface DoneEvent {
  type: "done";
  reason: DoneReason;
  /** Summed over the turn's model calls, where the provider reports it. */
  usage?: { inputTokens: number; outputTokens: number };
}

/**
 * A turn is `user` (absent after `resume`), `skill`?, any number of steps, `error`?, and always `done`.
 * A step is `progress`, `reasoning`, `text` and `retry` events, then all its `tool-call`s, then one
 * `tool-result` for each.
 */
export type AgentEvent =
  | UserEvent
  | SkillEvent
  | TextEvent
  | ToolCallEvent
  | ToolResultEvent
  | RetryEvent
  | ProgressEvent
  | ErrorEvent
  | DoneEvent;
