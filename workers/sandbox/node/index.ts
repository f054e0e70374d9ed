/** The `node`, `npm` and `npx` programs. A bundle of their own, so `instanceof` fails on the kernel's classes here. */
import { init } from "es-module-lexer";
import { resolvePath } from "../../../src/files/paths.ts";
import type { Kernel } from "../kernel.ts";
import { type Process, print } from "../process.ts";
import { NODE_VERSION } from "./builtins/process.ts";
import { coded } from "./errors.ts";
import { type Invocation, readInvocation } from "./invocation.ts";
import { Journal } from "./journal.ts";
import { type Life, Runtime } from "./runtime.ts";

export { runNpm, runNpx } from "./npm.ts";

function startScript(runtime: Runtime, { options, script, args, isTsx }: Invocation): void {
  const { modules, process, life, cwd } = runtime;
  const { kernel, start } = life;
  const last = (name: string) => options.findLast(([option]) => option === name)?.[1];
  const inline = `${cwd}/[${script === "-" ? "stdin" : "eval"}]${isTsx ? ".ts" : ""}`;
  const path =
    script === undefined || script === "-"
      ? inline
      : runtime.effect(
          script,
          () => kernel.findScript(script, cwd) ?? modules.resolver.path(resolvePath(cwd, script)),
        );
  if (!path) throw coded("MODULE_NOT_FOUND", `Cannot find module '${resolvePath(cwd, script ?? "")}'`);
  process.argv.push(...(script === undefined ? [] : [script === "-" ? script : path]), ...args);
  for (const [option, value] of options) {
    if (option === "--env-file") process.loadEnvFile(value);
    if (option === "--require") modules.createRequire(inline)(value);
  }
  let code = last("--eval") ?? last("--print");
  if (script === "-") code = new TextDecoder().decode(runtime.effect("stdin", start.stdin));
  // Ours, for a typed script whose `execute` is not exported.
  if (last("--append"))
    code = `${runtime.effect(path, () => modules.resolver.text(path))}\n${last("--append")}`;
  if (last("--check") !== undefined)
    return void modules.transform(path, code ?? runtime.effect(path, () => modules.resolver.text(path)));
  if (script === undefined) runtime.builtins.exposeAsGlobals();
  if (last("--print") !== undefined) code = `console.log(eval(${JSON.stringify(code)}))`;
  modules.runMain(path, code, last("--input-type"));
}

let warming: Promise<unknown> | undefined;

export async function runNode(kernel: Kernel, start: Process): Promise<number> {
  await warming;
  const invocation = readInvocation(start.argv);
  if (typeof invocation === "string") {
    print(start.stderr, `node: ${invocation}\n`);
    return 9;
  }
  if (invocation.options.some(([option]) => option === "--version")) {
    print(start.stdout, `v${NODE_VERSION}\n`);
    return 0;
  }
  await init();
  const journal = new Journal(kernel.job.limits);
  const life: Life = { kernel, start, journal, children: new Map() };
  let runtime: Runtime;
  do {
    const attempt = new Runtime(life);
    runtime = attempt;
    await attempt.run(() => startScript(attempt, invocation));
  } while (runtime.exitCode === undefined && (await journal.rewind()));
  for (const child of life.children.values()) child.abort();
  await Promise.allSettled(life.children.keys());
  if (journal.divergence) print(start.stderr, `node: ${journal.divergence}\n`);
  return runtime.exitCode ?? 1;
}

const WARM_UP = `import fs from "fs"; import path from "path"; import "url"; import "os";
  console.log({ a: [1, "b"] }, path.join("a", "b"), Buffer.from("a").toString(), fs.constants.F_OK);
  process.stdout.write("");`;

/** Compiles what nearly every script needs, in a spare worker that has no job yet. */
export function warmUp(): Promise<unknown> {
  const idle = { job: { limits: { nodeReplayBytes: 0 } } } as Kernel;
  const argv = ["node", "--input-type=module", "-e", WARM_UP];
  warming = Promise.allSettled([
    runNode(idle, {
      argv,
      env: {},
      cwd: "/",
      stdin: () => new Uint8Array(),
      stdout() {},
      stderr() {},
      depth: 0,
    }),
  ]);
  return warming;
}
