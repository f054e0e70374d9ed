import { fileURLToPath } from "node:url";
import type { ParseArgsConfig, parseArgs } from "node:util";
import { SkilltabError } from "../core/errors.ts";
import type { Output } from "./output.ts";

export const EXIT = { ok: 0, failed: 1, usage: 2, incomplete: 3, interrupted: 130 };

/** The built app. Every file of the bundled CLI lies in its `cli/`. */
export const APP_DIR = fileURLToPath(new URL(/* @vite-ignore */ "..", import.meta.url));

type Options = NonNullable<ParseArgsConfig["options"]>;

interface Call<Given extends Options> {
  options: ReturnType<typeof parseArgs<{ options: Given }>>["values"];
  /** The arguments that are not options, those after `--` too. */
  args: string[];
  output: Output;
  /** Aborts on Ctrl+C. */
  signal: AbortSignal;
}

/** One file in commands/, listed in main.ts. `--help` and `--json` are handled for it. */
export interface Command<Given extends Options = Options> {
  help: string;
  options: Given;
  /** Resolves with the exit code. What it throws is shown as an error. */
  run(call: Call<Given>): Promise<number>;
}

export function defineCommand<const Given extends Options>(command: Command<Given>): Command {
  return command as Command;
}

export function usageError(message: string): SkilltabError {
  return new SkilltabError("usage", message);
}
