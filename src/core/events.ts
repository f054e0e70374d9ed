import type { SharedV3ProviderMetadata } from "@ai-sdk/provider";
import type { FileInfo } from "./files.ts";
import type { LoadProgress, ModelRequest, TokenUsage } from "./model.ts";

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
  /** The command that answers the message in place of a model, and its active skill. */
  command?: { line: string; skill?: string };
}

/** A skill was loaded for the message. A skill that the model loads is a `load_skill` call. */
export interface SkillEvent {
  type: "skill";
  name: string;
  /** What the model was given. */
  instructions: string;
  /** It was the ranking's clear winner. Otherwise the user named it, with `/skill-name`. */
  ranked?: boolean;
}

export interface Ranked {
  name: string;
  score: number;
  /** The request's words that are in its name or description. */
  words: string[];
  /** Those that are only in its body. */
  bodyWords: string[];
  /** With embeddings: the cosine of the request and the description. */
  similarity?: number;
}

/** How the skills that a model may load ranked for the message. */
export interface RankingEvent {
  type: "ranking";
  /** The best ten that match. */
  skills: Ranked[];
  /** Those that the message is plainly about. One alone is the clear winner, and is loaded. */
  contenders: string[];
}

/** Text that code added for the model, to the user's message or the latest tool result. Not meant for the chat. */
export interface HintEvent {
  type: "hint";
  text: string;
}

export type SentToModel = Omit<ModelRequest, "signal">;

/** One attempt to get a reply, whether or not it worked. `sentToModel(events)` gives each request whole. */
export interface ModelCallEvent {
  type: "model-call";
  sent: Pick<SentToModel, "prompt" | "toolChoice"> & {
    /** This many messages of the call before come first; `prompt` has the rest. */
    keptMessages: number;
    tools: SentToModel["tools"] | "unchanged";
    callable?: SentToModel["tools"] | "unchanged";
  };
  durationMs: number;
  /** Until the first text or tool call. */
  firstPartMs?: number;
  /** Absent if the reply did not finish. */
  usage?: TokenUsage;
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
  /** What a typed script logged or printed. The model does not see it. */
  log?: string;
  /** The skill as which the command ran. */
  ranAs?: string;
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

/** A local model, or a package for a command, is being downloaded or loaded. This event alone is not stored. */
export interface ProgressEvent extends LoadProgress {
  type: "progress";
  /** The package's name and version; absent for a model. */
  package?: string;
  /** Instead, an MCP tool that reports on its work, and what it says. Without a total, `fraction` is 0. */
  tool?: string;
  message?: string;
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
 * A turn is `user` (absent after `resume`), `ranking`?, `skill`?, any number of steps, `error`?, and always `done`.
 * A step is `hint`s; then `progress`, `reasoning` and `text` events and a `model-call`, again after each `retry`;
 * then all its `tool-call`s, then one `tool-result` for each.
 */
export type AgentEvent =
  | UserEvent
  | RankingEvent
  | SkillEvent
  | HintEvent
  | ModelCallEvent
  | TextEvent
  | ToolCallEvent
  | ToolResultEvent
  | RetryEvent
  | ProgressEvent
  | ErrorEvent
  | DoneEvent;
