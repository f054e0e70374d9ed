/** `child_process`. A child gets all of its input at once, and its output arrives when it has ended. */
import { quoteCommand } from "../../../../src/core/exec.ts";
import { resolvePath } from "../../../../src/files/paths.ts";
import type { Write } from "../../process.ts";
import { coded } from "../errors.ts";
import type { Runtime } from "../runtime.ts";
import type { Any, Callback } from "../types.ts";
import { NODE_PATH } from "./process.ts";
import { PROMISIFY } from "./util.ts";

interface Launch {
  file: string;
  args: string[];
  options: Any;
  /** For each of the three streams: "pipe", "inherit", "ignore" or a descriptor. */
  stdio: Any[];
}

interface Ending {
  status: number | null;
  signal: string | null;
  output: [stdout: Uint8Array, stderr: Uint8Array];
}

/** Reads `(file, args?, options?, callback?)`. */
function readLaunch(file: string, rest: Any[], shell?: true): Launch & { done?: Callback } {
  const options = {
    shell,
    ...rest.find((value) => value && typeof value === "object" && !Array.isArray(value)),
  };
  const stdio = [0, 1, 2].map((fd) => {
    const given = (Array.isArray(options.stdio) ? options.stdio[fd] : options.stdio) ?? "pipe";
    return (given.fd ?? given) === fd ? "inherit" : (given.fd ?? given);
  });
  const args = (rest.find(Array.isArray) ?? []).map(String);
  return { file, args, options, stdio, done: rest.find((value) => typeof value === "function") };
}

const lineOf = ({ file, args }: Launch): string => [file, ...args].join(" ");

export function createChildProcess(runtime: Runtime): Any {
  const { kernel, start, children } = runtime.life;
  const { builtins, loop } = runtime;
  const cwdOf = ({ options }: Launch) =>
    runtime.absolute(String(options.cwd ?? ".").replace(/^file:\/\//, ""));
  const envOf = ({ options }: Launch): Record<string, string> =>
    Object.fromEntries(
      Object.entries(options.env ?? runtime.process.env).flatMap(([name, value]) =>
        value === undefined ? [] : [[name, String(value)]],
      ),
    );

  function notFound(launch: Launch, syscall: string): Error | undefined {
    const { file, args, options } = launch;
    const cwd = cwdOf(launch);
    const folders = file.includes("/") ? [cwd] : (envOf(launch).PATH ?? "/usr/bin").split(":");
    const found = runtime.effect(`spawn ${file}`, () => {
      const isFile = (dir: string) => kernel.fs.realFile(resolvePath(resolvePath(cwd, dir), file));
      return kernel.fs.find(cwd)?.kind === "dir" && Boolean(options.shell || folders.some(isFile));
    });
    const fields = { errno: -2, syscall: `${syscall} ${file}`, path: file, spawnargs: args };
    return found ? undefined : Object.assign(coded("ENOENT", `${syscall} ${file} ENOENT`), fields);
  }

  /** The work of running a child. It may outlive this attempt, so it takes what it needs from it now. */
  function prepare(launch: Launch, input: Uint8Array, stop: AbortController): () => Promise<Ending> {
    const { file, args, options, stdio } = launch;
    // Through the shell if PATH may hold more than the system's programs.
    const [cwd, env] = [cwdOf(launch), envOf(launch)];
    const line = options.shell
      ? lineOf(launch)
      : !file.includes("/") && env.PATH !== start.env.PATH && quoteCommand([file, ...args]);
    const given = typeof stdio[0] === "number" ? builtins.get("fs").readFileSync(stdio[0]) : input;
    return async () => {
      const pipes = [kernel.pipe(), kernel.pipe()] as const;
      const sink = (fd: 1 | 2): Write =>
        stdio[fd] === "inherit" ? start[fd === 1 ? "stdout" : "stderr"] : pipes[fd === 1 ? 0 : 1].write;
      const timer = options.timeout > 0 ? setTimeout(() => stop.abort(), options.timeout) : undefined;
      const signal = AbortSignal.any([stop.signal, ...(start.signal ? [start.signal] : [])]);
      const run = kernel.run({
        argv: line ? ["bash", "-c", line] : [file, ...args],
        env,
        cwd,
        stdin: stdio[0] === "inherit" ? start.stdin : () => given,
        stdout: sink(1),
        stderr: sink(2),
        depth: start.depth + 1,
        signal,
      });
      children.set(run, stop);
      const status = await run.finally(() => {
        children.delete(run);
        clearTimeout(timer);
      });
      const output: Ending["output"] = [pipes[0].bytes, pipes[1].bytes];
      return signal.aborted
        ? { status: null, signal: options.killSignal ?? "SIGTERM", output }
        : { status, signal: null, output };
    };
  }

  function writeToDescriptors({ stdio }: Launch, { output }: Ending): void {
    for (const [index, bytes] of output.entries())
      if (typeof stdio[index + 1] === "number") builtins.get("fs").writeSync(stdio[index + 1], bytes);
  }

  function runSync(launch: Launch): Any {
    const { options, stdio } = launch;
    const error = notFound(launch, "spawnSync");
    if (error) return { error, status: null, signal: null, output: null, pid: 0, stdout: null, stderr: null };
    const work = prepare(launch, runtime.bytesOf(options.input ?? ""), new AbortController());
    const ending = runtime.wait(lineOf(launch), work);
    writeToDescriptors(launch, ending);
    const [stdout, stderr] = ending.output.map((bytes, index) =>
      stdio[index + 1] === "pipe" ? runtime.present(bytes, options.encoding) : null,
    );
    const timedOut = ending.signal && { error: coded("ETIMEDOUT", `spawnSync ${launch.file} ETIMEDOUT`) };
    return {
      ...timedOut,
      status: ending.status,
      signal: ending.signal,
      output: [null, stdout, stderr],
      pid: runtime.process.pid + 1,
      stdout,
      stderr,
    };
  }

  function runChecked(launch: Launch): Any {
    const { error, ...result } = runSync(launch);
    if (!launch.options.stdio && result.stderr) runtime.write("stderr", result.stderr);
    if (result.status === 0) return result.stdout;
    throw Object.assign(
      error ??
        new Error(`Command failed: ${lineOf(launch)}${result.stderr?.length ? `\n${result.stderr}` : ""}`),
      result,
    );
  }

  function spawn(launch: Launch): Any {
    const { Readable, Writable } = runtime.streams;
    const stop = runtime.effect("spawn", () => new AbortController());
    const chunks: Uint8Array[] = [];
    let [started, fed] = [false, false];
    const [stdout, stderr] = [1, 2].map((fd) =>
      launch.stdio[fd] === "pipe" ? new Readable({ read() {} }) : null,
    );
    const write = (chunk: Uint8Array, _encoding: string, done: Callback) => {
      fed = true;
      chunks.push(chunk);
      done(
        started
          ? coded(
              "EPIPE",
              "In this sandbox a child gets its input only before it starts. Write all of it, then end it.",
            )
          : null,
      );
    };
    const stdin = launch.stdio[0] === "pipe" ? new Writable({ write }) : null;
    const child = Object.assign(new (builtins.get("events"))(), {
      ...{ stdin, stdout, stderr, stdio: [stdin, stdout, stderr], pid: runtime.process.pid + 1 },
      ...{ exitCode: null, signalCode: null, killed: false, ref() {}, unref() {} },
      kill() {
        stop.abort();
        child.killed = true;
        return true;
      },
    });
    const finish = (error: unknown, ending?: Ending) => {
      if (ending) writeToDescriptors(launch, ending);
      for (const [index, stream] of [stdout, stderr].entries()) {
        if (ending?.output[index]?.length) stream?.push(runtime.present(ending.output[index]));
        stream?.push(null);
      }
      Object.assign(child, { exitCode: ending ? ending.status : -2, signalCode: ending?.signal ?? null });
      loop.schedule(() => {
        if (error) child.emit("error", error);
        else child.emit("exit", child.exitCode, child.signalCode);
        loop.schedule(() => child.emit("close", child.exitCode, child.signalCode));
      });
    };
    const begin = () => {
      if (started) return;
      started = true;
      const error = notFound(launch, "spawn");
      if (error) return finish(error);
      child.emit("spawn");
      loop.perform(lineOf(launch), prepare(launch, runtime.Buffer.concat(chunks), stop), finish);
    };
    launch.options.signal?.addEventListener("abort", child.kill);
    stdin
      ?.on("finish", () => loop.schedule(begin))
      .on("pipe", () => {
        fed = true;
      });
    loop.schedule(() => fed || begin());
    return child;
  }

  function execute(launch: Launch & { done?: Callback }): Any {
    const child = spawn({ ...launch, stdio: ["pipe", "pipe", "pipe"] });
    const collected = [child.stdout, child.stderr].map((stream) => {
      const chunks: Uint8Array[] = [];
      stream.on("data", (chunk: unknown) => chunks.push(runtime.bytesOf(chunk)));
      return chunks;
    });
    let failure: unknown;
    child.on("error", (error: unknown) => {
      failure = error;
    });
    return child.on("close", (code: number | null, signal: string | null) => {
      const { encoding = "utf8" } = launch.options;
      const [stdout, stderr] = collected.map((chunks) =>
        runtime.present(runtime.Buffer.concat(chunks), encoding),
      );
      const cmd = lineOf(launch);
      if (code !== 0)
        failure ??= Object.assign(new Error(`Command failed: ${cmd}\n${stderr}`), {
          code,
          killed: signal !== null,
          signal,
          cmd,
        });
      launch.done?.(failure ?? null, stdout, stderr);
    });
  }

  const executor = (shell?: true) => {
    const run = (file: string, ...rest: unknown[]) => execute(readLaunch(file, rest, shell));
    const promised = (file: string, ...rest: unknown[]) => {
      const { promise, resolve, reject } = Promise.withResolvers();
      const child = run(file, ...rest, (error: Error | null, stdout: unknown, stderr: unknown) =>
        error ? reject(Object.assign(error, { stdout, stderr })) : resolve({ stdout, stderr }),
      );
      return Object.assign(promise, { child });
    };
    return Object.assign(run, { [PROMISIFY]: promised });
  };

  return {
    exec: executor(true),
    execFile: executor(),
    spawn: (file: string, ...rest: unknown[]) => spawn(readLaunch(file, rest)),
    fork(script: string, ...rest: unknown[]) {
      const { args, options } = readLaunch(script, rest);
      return spawn(
        readLaunch(NODE_PATH, [
          [String(script), ...args],
          { stdio: options.silent ? "pipe" : "inherit", ...options },
        ]),
      );
    },
    execSync: (line: string, ...rest: unknown[]) => runChecked(readLaunch(line, rest, true)),
    execFileSync: (file: string, ...rest: unknown[]) => runChecked(readLaunch(file, rest)),
    spawnSync: (file: string, ...rest: unknown[]) => runSync(readLaunch(file, rest)),
  };
}
