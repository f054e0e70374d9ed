import type { JSONSchema7 } from "@ai-sdk/provider";

export interface ScriptParameter {
  /** Its property in `Script.inputSchema`. */
  name: string;
  /** Such as `--format`. A positional argument has none. */
  flag?: string;
  /** A boolean is a flag that takes no value. */
  type: "string" | "integer" | "number" | "boolean";
  description: string;
  required: boolean;
  /** It takes several values: after one flag, or with the flag before each. */
  list?: "together" | "repeated";
  /** The exact length of the list. */
  count?: number;
  choices?: (string | number)[];
  default?: unknown;
  /** Whether it names a file or folder to read or to write, as far as its type, name and help tell. */
  file?: "input" | "output";
  /** How many of `Script.command`'s words come before it. */
  depth: number;
}

/** One way to run a skill's script: the script, or one of its sub-commands. */
export interface Script {
  /** Unique in the skill, and fit to be a tool's name. */
  name: string;
  /** Relative to the skill. */
  path: string;
  /** The sub-command's words, if it is one. */
  command: string[];
  description: string;
  /** Where the source does not show all of them, the last is `args`, a list of further words. */
  parameters: ScriptParameter[];
  inputSchema: JSONSchema7;
  /** For `exec`. Each value stays one word. Throws `bad-arguments` if they do not fit `inputSchema`. */
  commandLine(values: Record<string, unknown>): string;
}
