import type { JSONSchema7 } from "@ai-sdk/provider";
import type { ProgressEvent, ToolDetails } from "./events.ts";
import type { Principal } from "./exec.ts";
import type { ToolChoice } from "./model.ts";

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
  /** The tool has fitted `output` to its room and says how to read on, so the loop does not cut it. */
  paged?: boolean;
}

/** How much text may go in one place. */
export interface Room {
  tokens: number;
  chars: number;
}

/** The shares of a model's window. */
export interface Budget {
  /** The prompt with the tools: the window less the reply. */
  promptTokens: number;
  /** Whether the window is so small that its model needs leading. */
  isSmall: boolean;
  /** The list of all skills, which is shown whole or not at all. */
  catalogueTokens: number;
  /** The list of those that suit one message. */
  shortListTokens: number;
  /** The starts of one message's attachments. */
  previews: Room;
  /** One skill's instructions. */
  skill: Room;
  /** One tool result. */
  output: Room;
}

export interface ToolContext {
  onProgress?(progress: Omit<ProgressEvent, "type">): void;
  signal: AbortSignal;
  /** Names of the conversation's loaded skills, oldest first. */
  loaded: readonly string[];
  /** Whether instructions that start so are in the model's prompt; fitting the window may have dropped them. */
  sees(opening: string): boolean;
  budget: Budget;
  /** The user's latest message. */
  request: string;
}

export interface ToolSpec {
  name: string;
  description: string;
  inputSchema: JSONSchema7;
}

/** A tool as the loop sees it. `run` gets validated input; what it throws goes to the model as a failure. */
export interface Tool<Input = unknown> extends ToolSpec {
  /** It is not built in, though it may have a built-in tool's name. */
  isHosts?: boolean;
  run(input: Input, context: ToolContext): Promise<ToolResult>;
}

/** The tools of one step. See `ModelRequest` for `callable` and `toolChoice`. */
export interface Offer {
  /** A call to any of these is run, declared or not. */
  tools: readonly Tool[];
  declared: readonly ToolSpec[];
  callable?: readonly ToolSpec[];
  toolChoice?: ToolChoice;
  /** Text to add to the history first. */
  hint?: string;
}

interface ToolProgress {
  progress: number;
  total?: number;
  message?: string;
}

/** What a host or MCP tool gave back. */
export interface ToolOutcome {
  /** For a model or a person. */
  text: string;
  /** For a program: a host tool's return value, an MCP tool's structured content, or else `text`. */
  value: unknown;
  /** The tool ran, and reports that it failed. */
  isError: boolean;
  /** Images, sound and binary resources. */
  files: File[];
}

export interface CallableSpec extends ToolSpec {
  outputSchema?: JSONSchema7;
  /** The MCP server's name; absent for a tool of the host. */
  server?: string;
}

export interface CallOptions {
  /** Whose grants count. */
  principal: Principal;
  signal: AbortSignal;
  onProgress?(progress: ToolProgress): void;
  /** Decides in place of the grants, and for every tool: for a script, whose "once" lasts until it ends. */
  isAllowed?(name: string): Promise<boolean>;
}

/** The host's tools and the MCP tools that are switched on. */
export interface CallableTools {
  /** Connects to the servers first. One that cannot be reached adds no tools. */
  list(signal: AbortSignal): Promise<CallableSpec[]>;
  /** Rejects with `no-such-tool`, `bad-arguments`, `tool-denied`, an `mcp-…` code, or what a host's tool throws. */
  call(name: string, input: unknown, options: CallOptions): Promise<ToolOutcome>;
}

/** A tool's result as the model reads it. */
export const textOf = (value: unknown): string =>
  typeof value === "string" ? value : (JSON.stringify(value) ?? "");
