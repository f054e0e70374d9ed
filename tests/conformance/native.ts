import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { quoteCommand } from "../../src/core/exec.ts";
import { type Invocation, isWritten, type Outcome } from "./manifest.ts";

/** The interpreter's real path. Throws unless it is 3.14, the version in the sandbox. */
export function findPython(given: string | undefined): string {
  for (const program of given ? [given] : ["python3.14", "python3"]) {
    if (spawnSync(program, ["-V"], { encoding: "utf8" }).stdout?.startsWith("Python 3.14."))
      return execFileSync(program, ["-c", "import sys; print(sys.executable)"], { encoding: "utf8" }).trim();
  }
  throw new Error(`${given ?? "The python3 on PATH"} is not Python 3.14. Name one with --python.`);
}

/** Runs in a fresh copy of `collection` under `scratch`, with none of the caller's environment but PATH. */
export function runNative(
  invocation: Invocation,
  {
    collection,
    scratch,
    python,
    timeoutMs,
  }: { collection: string; scratch: string; python: string; timeoutMs: number },
): Outcome {
  const { skill_path, argv, files, stdin } = invocation;
  const folder = (name: string) => join(scratch, "native", name);
  rmSync(folder(""), { recursive: true, force: true });
  for (const name of ["bin", "home", "tmp"]) mkdirSync(folder(name), { recursive: true });
  // Not links, which would lose a virtual environment.
  for (const name of ["python", "python3"])
    writeFileSync(join(folder("bin"), name), `#!/bin/sh\nexec ${quoteCommand([python])} "$@"\n`, {
      mode: 0o755,
    });
  cpSync(collection, folder("collection"), { recursive: true, verbatimSymlinks: true });
  const cwd = join(folder("collection"), skill_path).replace(/\/$/, "");
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  }
  // Through the shell, for its exit codes; `cat` makes standard input a pipe, where Node would give a socket.
  const { status, signal, stdout, stderr, error } = spawnSync("bash", ["-c", 'cat | "$@"', "bash", ...argv], {
    cwd,
    input: stdin ?? "",
    encoding: "utf8",
    timeout: timeoutMs,
    maxBuffer: 64 * 1024 * 1024,
    env: {
      PATH: [folder("bin"), process.env.PATH].join(delimiter),
      HOME: folder("home"),
      TMPDIR: folder("tmp"),
      TZ: process.env.TZ,
      USER: "user",
      LANG: "C.UTF-8",
      SKILL_DIR: cwd,
      CLAUDE_SKILL_DIR: cwd,
      PYTHONDONTWRITEBYTECODE: "1",
    },
  });
  if (error && !error.message.includes("EPIPE")) throw new Error(`The native run failed: ${error.message}`);
  const written = readdirSync(cwd, { recursive: true, encoding: "utf8" }).filter(
    (path) => isWritten(invocation, path) && statSync(join(cwd, path)).isFile(),
  );
  return {
    exitCode: status ?? 128 + constants.signals[signal as NodeJS.Signals],
    stdout,
    stderr,
    files: new Map(written.map((path) => [path, readFileSync(join(cwd, path))])),
    folders: [cwd],
  };
}
