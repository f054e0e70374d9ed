import {
  type Command,
  type ExecResult,
  ExecutionScope,
  type ResolvedCommandContext,
} from "just-bash/browser";
import { quoteCommand } from "../../../src/core/exec.ts";
import { toLatin1 } from "./bytes.ts";
import type { Shell } from "./shell.ts";

/** Runs one of just-bash's own commands. */
export function bundledResult(shell: Shell, name: string, args: string[]): Promise<ExecResult> {
  const { state, session, files, ctx } = shell;
  let stdin: string | undefined;
  const context = {
    fs: files,
    fsIdentity: session.kernel.fs,
    cwd: state.cwd,
    env: state.env,
    exportedEnv: shell.buildExportedEnv(),
    get stdin() {
      stdin ??= toLatin1(shell.input().take());
      return stdin;
    },
    limits: session.limits,
    executionScope: new ExecutionScope(session.limits),
    exec: ctx.execFn,
    xpgEcho: state.shoptOptions.xpg_echo,
    assignShellVariable: async (variable: string, value: string, subscript?: string) => {
      const target = subscript === undefined ? variable : `${variable}[${subscript}]`;
      await shell.run(shell.parse(`${target}=${quoteCommand([value])}`).statements);
    },
  };
  const command = session.commands.get(name) as Command;
  return command.execute(args, context as unknown as ResolvedCommandContext);
}
