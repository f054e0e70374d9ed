import { WORKSPACE, workspacePath } from "../files/paths.ts";
import type { SmokeCase, SmokeResult } from "./studio-types.ts";
import type { Scratch } from "./trial.ts";

export async function runSmokeCase(
  skill: string,
  smoke: SmokeCase,
  scratch: Scratch,
  signal?: AbortSignal,
): Promise<SmokeResult> {
  const { name, command, exitCode: expected = 0 } = smoke;
  for (const [path, text] of Object.entries(smoke.files ?? {})) await scratch.files.write(path, text);
  const start = performance.now();
  const { exitCode, stdout, stderr, changed, removed } = await scratch.exec(command, { skill, signal });
  const durationMs = performance.now() - start;

  const failures = exitCode === expected ? [] : [`The exit code is ${exitCode}, not ${expected}.`];
  const expectIn = (where: string, text: string, wanted: string[] = []) => {
    for (const part of wanted)
      if (!text.includes(part)) failures.push(`${where} lacks ${JSON.stringify(part)}.`);
  };
  expectIn("stdout", stdout, smoke.stdoutIncludes);
  expectIn("stderr", stderr, smoke.stderrIncludes);
  for (const [given, wanted] of Object.entries(smoke.writes ?? {})) {
    const path = workspacePath(given).slice(WORKSPACE.length + 1);
    if (!changed.includes(path) || removed.includes(path)) failures.push(`${path} was not written.`);
    else expectIn(path, new TextDecoder().decode(await scratch.files.read(path)), wanted);
  }
  return {
    name,
    command,
    passed: failures.length === 0,
    failures,
    exitCode,
    stdout,
    stderr,
    changed,
    durationMs,
  };
}
