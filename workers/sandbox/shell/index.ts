import { Bash, defineCommand } from "just-bash/browser";
import { quoteCommand } from "../../../src/core/exec.ts";
import type { Kernel } from "../kernel.ts";
import { type Process, print } from "../process.ts";
import { decode, fromLatin1, toLatin1 } from "./bytes.ts";
import { ShellFiles } from "./files.ts";

export async function runShell(kernel: Kernel, process: Process): Promise<number> {
  const fs = new ShellFiles(kernel.fs, (path) =>
    path === "/dev/null" ? { read: () => new Uint8Array(), write() {} } : undefined,
  );
  const [, ...args] = process.argv;
  const options: string[] = [];
  while (/^-/.test(args[0] ?? "")) options.push(...args.splice(0, /o$/.test(args[0] ?? "") ? 2 : 1));
  const inline = options.includes("-c");
  const path = inline || !args[0] ? undefined : (kernel.findScript(args[0], process.cwd) ?? args[0]);
  const source = inline ? (args.shift() ?? "") : decode(path ? fs.read(path) : process.stdin());
  const program = (name: string) =>
    defineCommand(name, async (rest, context) => {
      const [stdout, stderr] = [kernel.pipe(), kernel.pipe()];
      const exitCode = await kernel.run({
        argv: name === ":file" ? rest : [name, ...rest],
        env: { ...context.exportedEnv },
        cwd: context.cwd,
        stdin: () => fromLatin1(context.stdin as never),
        stdout: stdout.write,
        stderr: stderr.write,
        depth: process.depth + 1,
      });
      return { stdout: toLatin1(stdout.bytes), stdoutKind: "bytes", stderr: decode(stderr.bytes), exitCode };
    });
  const bash = new Bash({
    fs,
    cwd: process.cwd,
    env: { ...process.env, 0: path ?? "bash" },
    defenseInDepth: false,
    customCommands: ["python", "python3", "python3.14", "bash", "sh", ":file"].map(program),
  });
  const set = quoteCommand(["set", ...options.filter((option) => option !== "-c"), "--", ...args.slice(1)]);
  const stdin = toLatin1(process.stdin());
  const result = await bash.exec(`${set};${source}`, { rawScript: true, stdin, stdinKind: "bytes" });
  print(process.stdout, result.stdout);
  print(process.stderr, result.stderr);
  return result.exitCode;
}
