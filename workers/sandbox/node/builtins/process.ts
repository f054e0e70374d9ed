import { HOME, TMP } from "../../../../src/sandbox/layout.ts";
import { coded } from "../errors.ts";
import type { Runtime } from "../runtime.ts";
import { useTimeZone } from "../time-zone.ts";
import type { Any, Callback } from "../types.ts";
import { lazily, parseEnv } from "./util.ts";

/** The first release that strips types and can require ES modules by default, as this runtime does. */
export const NODE_VERSION = "22.18.0";
export const NODE_PATH = "/usr/bin/node";
const SIGNALS = { SIGHUP: 1, SIGINT: 2, SIGKILL: 9, SIGPIPE: 13, SIGTERM: 15 };
const USER_ID = 1000;

function createStdio(runtime: Runtime, name: string): Any {
  if (name === "stdin")
    return Object.assign(runtime.builtins.get("fs").createReadStream("", { fd: 0 }), {
      ref() {},
      unref() {},
    });
  const stream = new runtime.streams.Writable({
    decodeStrings: false,
    write(chunk: string | Uint8Array, encoding: string, done: Callback) {
      runtime.write(
        name as "stdout" | "stderr",
        encoding === "utf8" ? chunk : runtime.bytesOf(chunk, encoding),
      );
      done();
    },
  });
  return Object.assign(stream, { fd: name === "stdout" ? 1 : 2 });
}

export function createProcess(runtime: Runtime): Any {
  const { builtins, life } = runtime;
  const EventEmitter = builtins.get("events");
  const elapsedMs = (): number => runtime.realm.globals.performance.now();
  const nanoseconds = () => BigInt(Math.round(elapsedMs() * 1e6));
  const hrtime = ([seconds, nanos] = [0, 0]) => {
    const elapsed = Number(nanoseconds()) - seconds * 1e9 - nanos;
    return [Math.floor(elapsed / 1e9), elapsed % 1e9];
  };
  const process = Object.assign(new EventEmitter(), {
    [Symbol.toStringTag]: "process",
    title: "node",
    version: `v${NODE_VERSION}`,
    versions: { node: NODE_VERSION },
    release: { name: "node" },
    features: { typescript: "transform", require_module: true },
    platform: "linux",
    arch: "wasm32",
    pid: 1000 + ((life.journal.seed[0] as number) % 30_000),
    ppid: 1,
    argv: [NODE_PATH],
    argv0: "node",
    execArgv: [],
    execPath: NODE_PATH,
    env: new Proxy(
      { ...life.start.env },
      {
        set(env, name, value) {
          if (name === "TZ") runtime.localTime = useTimeZone(String(value));
          return Reflect.set(env, name, String(value));
        },
      },
    ),
    exitCode: undefined,
    exit: (code?: number) => runtime.exit(code),
    abort: () => runtime.exit(134),
    kill(pid: number, signal: keyof typeof SIGNALS | 0 = "SIGTERM") {
      if (pid !== process.pid) throw coded("ESRCH", "kill ESRCH");
      return signal === 0 || process.emit(signal, signal) || runtime.exit(128 + SIGNALS[signal]);
    },
    cwd: () => runtime.cwd,
    chdir(path: string) {
      runtime.cwd = builtins.get("fs").realpathSync(`${path}/`);
    },
    nextTick: (callback: Callback, ...args: unknown[]) => runtime.nextTick(() => callback(...args)),
    hrtime: Object.assign(hrtime, { bigint: nanoseconds }),
    uptime: () => elapsedMs() / 1000,
    memoryUsage: () => ({ rss: 0, heapTotal: 0, heapUsed: 0, external: 0, arrayBuffers: 0 }),
    umask: () => 0o022,
    getuid: () => USER_ID,
    geteuid: () => USER_ID,
    getgid: () => USER_ID,
    emitWarning: (warning: unknown) =>
      runtime.write("stderr", `(node) ${typeof warning === "string" ? "Warning: " : ""}${warning}\n`),
    getBuiltinModule: (name: string) => builtins.get(name.replace(/^node:/, "")),
    loadEnvFile(path = ".env") {
      for (const [name, value] of Object.entries(parseEnv(builtins.get("fs").readFileSync(path, "utf8"))))
        process.env[name] ??= value;
    },
  });
  return lazily(process, ["stdin", "stdout", "stderr"], (name) => createStdio(runtime, name));
}

export function createOs({ process, life }: Runtime): Any {
  return {
    EOL: "\n",
    devNull: "/dev/null",
    constants: { signals: SIGNALS, errno: {} },
    platform: () => process.platform,
    arch: () => process.arch,
    machine: () => process.arch,
    type: () => "Linux",
    release: () => "0.0.0",
    version: () => "Skilltab",
    hostname: () => "localhost",
    endianness: () => "LE",
    homedir: () => process.env.HOME ?? HOME,
    tmpdir: () => process.env.TMPDIR ?? TMP,
    userInfo: () => ({ uid: USER_ID, gid: USER_ID, username: "user", homedir: HOME, shell: "/bin/bash" }),
    cpus: () => [{ model: "browser", speed: 0, times: { user: 0, nice: 0, sys: 0, idle: 0, irq: 0 } }],
    availableParallelism: () => 1,
    totalmem: () => life.kernel.job.limits.memoryBytes,
    freemem: () => life.kernel.job.limits.memoryBytes,
    loadavg: () => [0, 0, 0],
    uptime: process.uptime,
    networkInterfaces: () => ({}),
  };
}
