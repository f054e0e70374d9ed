/** Reads the command line of `node`, or of `tsx`, `ts-node` or `bun`, which are the same program here. */
import { nameOf } from "../../../src/files/paths.ts";

export interface Invocation {
  /** By their long names. A flag's value is empty. */
  options: [name: string, value: string][];
  /** `-` is standard input; absent with `--eval` and `--print`. */
  script?: string;
  args: string[];
  isTsx: boolean;
}

const LONG_NAMES: Record<string, string> = {
  "-e": "--eval",
  "-p": "--print",
  "-pe": "--print",
  "-r": "--require",
  "--import": "--require",
  "-c": "--check",
  "-v": "--version",
};
const WITH_VALUE =
  /^(--(eval|print|append|require|input-type|env-file|loader|tsconfig|project|disable-warning)|-P)$/;
const FLAG = /^--(check|version)$/;
/** Options that tune V8, warnings or TypeScript's tools, and change nothing here. */
const IGNORED =
  /^(--(no-|experimental-|max[-_]|stack-|trace-|enable-|expose[-_]|unhandled-|transpile-?|esm$)|-T$)/i;
const TYPESCRIPT_HOOK = /^(tsx|ts-node)(\/|$)/;

/** Gives a message if the line cannot be read. */
export function readInvocation([program = "", ...args]: string[]): Invocation | string {
  if (nameOf(program) === "bun" && args[0] === "run") args.shift();
  const options: Invocation["options"] = [];
  while (/^-./.test(args[0] ?? "")) {
    const word = args.shift() as string;
    if (word === "--") break;
    const [typed = "", joined] = word.split(/=(.*)/s);
    const name = LONG_NAMES[typed] ?? typed;
    if (WITH_VALUE.test(name)) {
      const value = joined ?? (name === "--print" && args[0] === "-e" ? "" : args.shift());
      if (value === undefined) return `${typed} requires an argument`;
      if (name !== "--require" || !TYPESCRIPT_HOOK.test(value)) options.push([name, value]);
    } else if (FLAG.test(name)) options.push([name, ""]);
    else if (!IGNORED.test(name)) return `the option ${typed} is not available in this sandbox`;
  }
  const isInline = options.some(([name]) => name === "--eval" || name === "--print");
  const script = isInline ? undefined : (args.shift() ?? "-");
  return { options, script, args, isTsx: nameOf(program) !== "node" };
}
