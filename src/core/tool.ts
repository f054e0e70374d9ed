import type { JSONSchema7 } from "@ai-sdk/provider";
import type { ToolDetails } from "./events.ts";

/** A tool of the host page. */
export interface HostTool {
  /** Up to 64 letters, digits, `_` and `-`. */
  name: string;
  description: string;
  /** A JSON Schema of an object. `execute` only sees input that fits it. */
  inputSchema: JSONSchema7 | Record<string, unknown>;
  /** A string goes to the model as it is, anything else as JSON. What it throws goes there as a failure. */
  execute(input: unknown, options: { signal: AbortSignal }): unknown;
  /** Ask `approve` before each call. */
  needsApproval?: boolean;
}

export interface ToolResult extends ToolDetails {
  /** The text that the model reads. */
  output: string;
  isError?: boolean;
}

export interface ToolContext {
  signal: AbortSignal;
  /** Names of the conversation's loaded skills, oldest first. */
  loaded: readonly string[];
  /** Whether the model can still read these instructions, or fitting the window has dropped them. */
  sees(instructions: string): boolean;
  /** How much output the model can take, in tokens. */
  outputTokens: number;
}

/** A tool as the loop sees it. `run` gets validated input; what it throws goes to the model as a failure. */
export interface Tool<Input = unknown> {
  name: string;
  description: string;
  inputSchema: JSONSchema7;
  run(input: Input, context: ToolContext): Promise<ToolResult>;
}
