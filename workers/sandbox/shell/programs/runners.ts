/** Programs that run another. */
import { quoteCommand } from "../../../../src/core/exec.ts";
import { splitLines } from "../bytes.ts";
import { Task } from "../jobs.ts";
import { environmentOf, launch } from "../launch.ts";
import { parseOptions } from "../options.ts";
import type { Shell } from "../shell.ts";
import { Input } from "../streams.ts";
import type { Program } from "./call.ts";

const UNIT_MS: Record<string, number> = { "": 1000, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

function milliseconds(duration = ""): number {
  const [, count, unit = ""] = /^(\d+\.?\d*|\.\d+)([smhd]?)$/.exec(duration) ?? [];
  if (!count) throw new Error(`invalid time interval '${duration}'`);
  return Number(count) * (UNIT_MS[unit] as number);
}

const runIn = (child: Shell, argv: string[]) => child.live(() => launch(child, argv));

const listEnvironment = (shell: Shell) => Object.entries(environmentOf(shell)).map((pair) => pair.join("="));

export const env: Program = (call) => {
  const { values, has, get, operands } = call.options("+i|ignore-environment u|unset= C|chdir=");
  const child = call.shell.fork();
  const { state } = child;
  if (has("i"))
    for (const names of [state.exportedVars, state.tempExportedVars, child.exportedFunctions]) names?.clear();
  for (const name of values("u")) state.env.delete(name);
  state.cwd = call.path(get("C") ?? ".");
  while (operands[0]?.includes("=")) {
    const [name = "", ...value] = (operands.shift() as string).split("=");
    state.env.set(name, value.join("="));
    state.exportedVars?.add(name);
  }
  return operands.length > 0 ? runIn(child, operands) : call.say(...listEnvironment(child));
};

export const printenv: Program = (call) => {
  if (call.args.length === 0) return call.say(...listEnvironment(call.shell));
  const variables = environmentOf(call.shell);
  const values = call.args.flatMap((name) => variables[name] ?? []);
  call.say(...values);
  return Number(values.length < call.args.length);
};

export const sleep: Program = async ({ shell, args }) => {
  await shell.task.sleep(args.reduce((sum, duration) => sum + milliseconds(duration), 0));
  return shell.task.isStopped ? 143 : 0;
};

export const timeout: Program = async (call) => {
  const [duration, ...argv] = call.options("+s|signal= k|kill-after= preserve-status foreground v").operands;
  const limit = Math.ceil(milliseconds(duration));
  const child = call.shell.fork();
  const task = new Task(limit > 0 ? AbortSignal.timeout(limit) : undefined, child.task);
  child.task = task;
  const code = await runIn(child, argv);
  return task.isStopped ? 124 : code;
};

export const nohup: Program = ({ shell, args }) => launch(shell, args);

/** Programs run one at a time, so every lock is free. */
export const flock: Program = (call) => {
  const [, ...argv] = call.options("+x|e|exclusive s|shared n|nonblock u|unlock w|wait|timeout= E=").operands;
  return argv.length === 0 ? 0 : launch(call.shell, argv[0] === "-c" ? ["bash", ...argv] : argv);
};

function splitWords(text: string): string[] {
  if (/["']/.test(text.replace(/"[^"\n]*"|'[^'\n]*'|\\./gs, "")))
    throw new Error("unmatched quote; quotes are special unless you use -0 or -d");
  const words = text.match(/(?:"[^"\n]*"|'[^'\n]*'|\\.|\S)+/gs) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'|\\(.)/gs, "$1$2$3"));
}

export const xargs: Program = async (call) => {
  const { has, get, operands } = parseOptions(
    call.args[0] === "-i" ? ["-I{}", ...call.args.slice(1)] : call.args,
    "+0|null d|delimiter= I= n|max-args= L|max-lines= P|max-procs= r|no-run-if-empty t|verbose a|arg-file=",
  );
  const text = call.text(get("a"));
  const delimiter = has("0") ? "\0" : get("d")?.replace("\\n", "\n").replace("\\t", "\t");
  const placeholder = get("I");
  const lines = text.split("\n").filter((line) => line.trim());
  let items: string[][];
  if (delimiter) items = splitLines(text, delimiter).map((part) => [part]);
  else if (placeholder) items = lines.map((line) => [line.trimStart()]);
  else items = has("L") ? lines.map(splitWords) : splitWords(text).map((word) => [word]);

  const size = placeholder ? 1 : Number(get("n") ?? get("L") ?? Math.max(items.length, 1));
  if (!(size >= 1)) throw new Error("the number of arguments must be at least 1");
  const command = operands.length > 0 ? operands : ["echo"];
  const end = items.length === 0 && !has("r") && !placeholder ? 1 : items.length;
  let result = 0;
  for (let at = 0; at < end; at += size) {
    const batch = items.slice(at, at + size).flat();
    const argv = placeholder
      ? command.map((word) => word.replaceAll(placeholder, () => batch[0] ?? ""))
      : command.concat(batch);
    if (has("t")) call.shell.warn(`${quoteCommand(argv)}\n`);
    const child = call.shell.fork();
    child.connect(0, { input: new Input() });
    const code = await runIn(child, argv);
    if (code === 126 || code === 127) return code;
    if (code === 255) return 124;
    if (code !== 0) result = 123;
  }
  return result;
};
