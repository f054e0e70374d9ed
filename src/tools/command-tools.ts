import type { ToolDetails } from "../core/events.ts";
import { type ExecResult, quoteCommand } from "../core/exec.ts";
import type { Tool, ToolContext, ToolResult } from "../core/tool.ts";
import { objectOf, STRING, STRINGS, someNames, type Workbench } from "./toolkit.ts";

export async function runCommand(
  bench: Workbench,
  command: string,
  { signal, onProgress }: ToolContext,
  skill?: string,
): Promise<ToolResult> {
  const result = await bench.exec(command, { signal, skill, onProgress });
  const { stdout, stderr, exitCode, changed, removed, readFromSkill } = result;
  const gone = new Set(removed);
  const note = (label: string, paths: string[]) => paths.length > 0 && `[${label}: ${someNames(paths)}]`;
  const lines = [
    stdout.replace(/\n$/, ""),
    stderr && `[stderr]\n${stderr.trimEnd()}`,
    exitCode !== 0 && `[Failed with exit code ${exitCode}]`,
    note(
      "Files written",
      changed.filter((path) => !gone.has(path)),
    ),
    note("Files deleted", removed),
    note("Read the skill's own files, not the user's", readFromSkill),
  ];
  // A file's name can hold a secret too.
  const output = bench.mask(lines.filter(Boolean).join("\n"));
  return { output, isError: exitCode !== 0, command, ...effectsOf(result) };
}

export function effectsOf({
  exitCode,
  changed,
  removed,
  readFromSkill,
  changeId,
  principal,
}: ExecResult): ToolDetails {
  return {
    exitCode,
    changed,
    removed,
    readFromSkill,
    ...(changeId && { changeId }),
    ...(principal && { ranAs: principal }),
  };
}

export function commandTools(bench: Workbench): Tool[] {
  const python: Tool<{ path?: string; code?: string; args?: string[] }> = {
    name: "execute_python",
    description: "Run a Python file (path) or Python source (code).",
    inputSchema: objectOf({}, { path: STRING, code: STRING, args: STRINGS }),
    async run({ path, code, args = [] }, context) {
      if (Boolean(path) === Boolean(code)) throw new Error('Give exactly one of "path" and "code".');
      const program = path ? [path.replace(/^-/, "./-")] : ["-c", code ?? ""];
      return runCommand(bench, quoteCommand(["python", ...program, ...args]), context);
    },
  };
  const bash: Tool<{ command: string }> = {
    name: "bash",
    description: "Run a shell command. Only files last between commands.",
    inputSchema: objectOf({ command: STRING }),
    run: ({ command }, context) => runCommand(bench, command, context),
  };
  return [python, bash];
}
