/** Finds the program that a command names, and starts it. */
import type { StatementNode } from "just-bash";
import { serialize } from "just-bash/browser";
import { nameOf, parentOf } from "../../../src/files/paths.ts";
import { interpreterByEnding, interpreterByName } from "../../../src/sandbox/layout.ts";
import { explain } from "./files.ts";
import { checkLimit } from "./limits.ts";
import { Call } from "./programs/call.ts";
import { PROGRAMS } from "./programs/index.ts";
import type { Shell } from "./shell.ts";

const BIN = "/usr/bin";
/** To these, 1 is an answer such as "no match", or a lesser trouble. */
const FAIL_WITH_2 = new Set("cmp diff egrep expr fgrep grep jq ls rg sort tar".split(" "));

/** The real path of the first file by that name on PATH. Zips lose the executable bit, so it is not asked for. */
export function onPath({ state, files }: Shell, name: string): string | undefined {
  for (const dir of (state.env.get("PATH") ?? BIN).split(":")) {
    const node = files.find(files.resolvePath(state.cwd, `${dir || "."}/${name}`));
    if (node?.kind === "file") return node.path;
  }
  return undefined;
}

export function environmentOf(shell: Shell): Record<string, string> {
  const env = shell.buildExportedEnv();
  for (const name of shell.exportedFunctions) {
    const commands = [shell.state.functions.get(name)].filter((definition) => definition !== undefined);
    const statement = { pipelines: [{ commands }], operators: [] } as unknown as StatementNode;
    env[`BASH_FUNC_${name}%%`] = serialize({ type: "Script", statements: [statement] });
  }
  return env;
}

/** Runs a program: one of ours or just-bash's in this shell, and any other through the kernel. */
export async function launch(shell: Shell, [typed = "", ...args]: string[]): Promise<number> {
  const { kernel, commands, depth } = shell.session;
  const { cwd } = shell.state;
  const start = (program: string) =>
    kernel.run({
      argv: [program, ...args],
      env: environmentOf(shell),
      cwd,
      stdin: () => shell.input().take(),
      stdout: shell.output(1),
      stderr: shell.output(2),
      depth: depth + 1,
      signal: shell.task.signal,
    });
  const isPath = typed.includes("/");
  // These are builtins in bash, so they work whatever PATH is.
  const path = /^(echo|printf|pwd)$/.test(typed)
    ? `${BIN}/${typed}`
    : isPath
      ? shell.files.find(shell.files.resolvePath(cwd, typed))?.path
      : onPath(shell, typed);
  if (!path || parentOf(path) !== BIN) {
    if (isPath || path) return start(isPath ? typed : (path as string));
    const isScript = interpreterByEnding(typed) && kernel.findScript(typed, cwd);
    if (isScript || interpreterByName(typed) === "python") return start(typed);
    shell.warn(`bash: ${typed}: command not found\n`);
    return 127;
  }
  const name = nameOf(path);
  const program = PROGRAMS.get(name);
  const call = new Call(shell, name, args);
  try {
    if (program || commands.has(name)) return await (program ? program(call) : call.runBundled());
  } catch (error) {
    checkLimit(kernel, error as Error);
    if ((error as Error).name === "ExitError") throw error;
    call.warn(explain(error));
    return FAIL_WITH_2.has(name) ? 2 : 1;
  }
  return start(name);
}
