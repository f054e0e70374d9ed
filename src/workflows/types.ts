import type { JSONSchema7 } from "@ai-sdk/provider";
import type { Diagnostic } from "../core/skill.ts";

/** Of the store's keys for saved workflows. */
export const PREFIX = "workflow/";

export interface WorkflowDiagnostic extends Diagnostic {
  /** From 1. The message starts with it too. */
  line: number;
}

/** One try at a step's work. */
export interface Attempt {
  /** Absent if it worked. */
  error?: string;
  /** What the script logged, or the command wrote to standard error. */
  log?: string;
  /** It ran the step's fallback. */
  isFallback?: boolean;
  durationMs: number;
}

export interface CallResult {
  status: "pending" | "running" | "ok" | "failed" | "skipped" | "cancelled";
  /** With its references filled in. For a command, the command line. */
  input?: unknown;
  output?: unknown;
  error?: string;
  /** With status `ok` and a failed attempt among them, a retry or the fallback made up for it. */
  attempts: Attempt[];
}

export interface StepResult extends CallResult {
  /** From 0. */
  index: number;
  /** Its `name`, or else the skill, tool or command. */
  name: string;
  kind: "skill" | "run" | "tool" | "prompt";
  line: number;
  /** It failed, and the workflow went on. */
  continued?: boolean;
  /** With `for_each`: the length of the list, and the calls begun so far. */
  itemCount?: number;
  items?: CallResult[];
  durationMs: number;
}

export interface WorkflowResult {
  /** `ok` if the last step was reached, also past failed steps that continue. */
  status: "ok" | "failed";
  /** Each `output` name with its value. A skipped or failed step has none, except a `for_each` that continues. */
  outputs: Record<string, unknown>;
  /** Every step, in order. Empty if the workflow did not pass its check. */
  steps: StepResult[];
  error?: string;
  cancelled?: boolean;
  diagnostics: WorkflowDiagnostic[];
  /** The YAML that ran, for `resume`. */
  text: string;
}

export interface WorkflowInfo {
  name: string;
  description: string;
  text: string;
  /** The trigger: its `parameters`, or else the fields that the steps name. */
  inputSchema: JSONSchema7;
  /** The skill that it came with. One without was saved in the library. */
  skill?: string;
}

export interface SaveOptions {
  /** The name of the one saved workflow that this may replace, or false for none. By default, that of its own name. */
  replaces?: string | false;
}

export interface WorkflowOptions {
  /** The active skill of its commands, whose typed scripts come first. */
  skill?: string;
  signal?: AbortSignal;
}

export interface RunOptions extends WorkflowOptions {
  /** Called for every step at the start, and then whenever one changes. */
  onStep?(step: StepResult): void;
  /** An earlier run of the same trigger. Its steps stand, up to the one that stopped it or that was edited since. */
  resume?: WorkflowResult;
}
