/** A process's built-in modules, each made on first use. Most come from libraries; those that touch the system are ours. */
import sources from "virtual:node-libraries";
import { unavailable } from "../errors.ts";
import type { Runtime } from "../runtime.ts";
import type { Any } from "../types.ts";
import { createBuffer } from "./buffer.ts";
import { createChildProcess } from "./child-process.ts";
import { createConsole } from "./console.ts";
import { createCrypto } from "./crypto.ts";
import { createFs } from "./fs.ts";
import { createHttp } from "./http.ts";
import { createPath } from "./path.ts";
import { createOs, createProcess } from "./process.ts";
import { createReadline } from "./readline.ts";
import { createTimerPromises, createTimers } from "./timers.ts";
import { createUtil, lazily } from "./util.ts";

type Factory = (runtime: Runtime) => Any;

const library =
  (name: string): Factory =>
  ({ builtins }) =>
    builtins.library(name);
const part =
  (name: string, key: string): Factory =>
  ({ builtins }) =>
    builtins.get(name)[key];

/** unenv's. Those for sockets, threads and the like can be imported, and say that they are not implemented when used. */
const FROM_UNENV = Object.keys(sources).flatMap(
  (name) => /^unenv-(.+)/.exec(name)?.[1]?.replace("-", "/") ?? [],
);

/** unenv's stand-ins that would do nothing, and say nothing. */
const REFUSED: Record<string, string[]> = {
  dgram: ["createSocket"],
  tls: ["connect", "createServer"],
  v8: ["serialize", "deserialize"],
  worker_threads: ["Worker"],
};

function fromUnenv(name: string): Factory {
  return ({ builtins }) => {
    const module = builtins.library(`unenv/${name}`).default;
    for (const key of REFUSED[name] ?? []) module[key] = unavailable(`${name}.${key}`);
    return name === "net" ? Object.assign(module, ADDRESS_TESTS) : module;
  };
}

/** unenv's take 999.1.1.1 for an address, and not ::1. */
const isIPv4 = (text: string) => /^((25[0-5]|(2[0-4]|1\d|[1-9]?)\d)(\.(?!$)|$)){4}$/.test(text);
const isIPv6 = (text: string) =>
  /^[\da-f:.]+(%\w+)?$/i.test(text) && URL.canParse(`http://[${text.split("%")[0]}]`);
const ADDRESS_TESTS = { isIPv4, isIPv6, isIP: (text: string) => (isIPv4(text) ? 4 : isIPv6(text) ? 6 : 0) };

const FACTORIES = new Map<string, Factory>(
  Object.entries<Factory>({
    ...Object.fromEntries(FROM_UNENV.map((name) => [name, fromUnenv(name)])),
    assert: library("assert"),
    "assert/strict": part("assert", "strict"),
    buffer: createBuffer,
    child_process: createChildProcess,
    console: createConsole,
    crypto: createCrypto,
    events: ({ builtins }) =>
      lazily(
        builtins.library("events"),
        ["on", "once", "getEventListeners", "addAbortListener"],
        (name) => builtins.library("unenv/events")[name],
      ),
    fs: createFs,
    "fs/promises": part("fs", "promises"),
    http: (runtime) => createHttp(runtime, "http:"),
    https: (runtime) => createHttp(runtime, "https:"),
    module: ({ modules, builtins }) => ({
      builtinModules: [...FACTORIES.keys()],
      isBuiltin: (name: string) => builtins.has(name),
      createRequire: (from: string | URL) =>
        modules.createRequire(
          String(from).startsWith("file:")
            ? builtins.get("url").fileURLToPath(from).replace(/\/$/, "/_")
            : from,
        ),
    }),
    os: createOs,
    path: createPath,
    "path/win32": part("path", "win32"),
    "path/posix": part("path", "posix"),
    perf_hooks: ({ realm }) => ({ performance: realm.globals.performance, PerformanceObserver }),
    process: createProcess,
    readline: createReadline,
    "readline/promises": part("readline", "promises"),
    stream: ({ builtins }) => builtins.library("stream").Stream,
    "stream/consumers": (runtime) => {
      const buffer = async (stream: AsyncIterable<unknown>) => {
        const chunks = [];
        for await (const chunk of stream) chunks.push(runtime.bytesOf(chunk));
        return runtime.Buffer.concat(chunks);
      };
      const text = async (stream: AsyncIterable<unknown>) => String(await buffer(stream));
      return { buffer, text, json: async (stream: AsyncIterable<unknown>) => JSON.parse(await text(stream)) };
    },
    "stream/promises": part("stream", "promises"),
    "stream/web": () => ({
      ReadableStream,
      WritableStream,
      TransformStream,
      TextDecoderStream,
      TextEncoderStream,
    }),
    string_decoder: library("string_decoder"),
    timers: createTimers,
    "timers/promises": createTimerPromises,
    util: createUtil,
    "util/types": part("util", "types"),
    vm: ({ realm }) => {
      const runInContext = (code: string, context: object = {}) => {
        const scope = new Proxy(context, {
          has: (_, key) => key in context || !(key === "$code" || key in globalThis),
        });
        return realm.evaluate("function($code){with(this)return eval($code)}", "node:vm").call(scope, code);
      };
      return {
        createContext: (context = {}) => context,
        runInContext,
        runInNewContext: runInContext,
        runInThisContext: (code: string) => runInContext(code, realm.global),
        Script: unavailable("vm.Script", "Use vm.runInNewContext."),
      };
    },
    zlib: ({ builtins }) => {
      const zlib = builtins.library("zlib");
      const constants = Object.fromEntries(Object.entries(zlib).filter(([name]) => name.startsWith("Z_")));
      const brotli = unavailable("Brotli", "Use gzip.");
      return Object.assign(zlib, {
        constants,
        brotliCompress: brotli,
        brotliCompressSync: brotli,
        brotliDecompress: brotli,
        brotliDecompressSync: brotli,
      });
    },
  }),
);

export class Builtins {
  readonly #runtime: Runtime;
  readonly #made = new Map<string, Any>();
  readonly #libraries = new Map<string, { exports: Any }>();

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  has(specifier: string): boolean {
    return FACTORIES.has(specifier.replace(/^node:/, ""));
  }

  get(name: string): Any {
    if (!this.#made.has(name)) this.#made.set(name, FACTORIES.get(name)?.(this.#runtime));
    return this.#made.get(name);
  }

  /** Runs one of the bundled libraries. They import built-ins as `node:…`, and shared chunks by path. */
  library(name: string): Any {
    const key = name.replaceAll("/", "-");
    let module = this.#libraries.get(key);
    if (!module) {
      module = { exports: {} };
      this.#libraries.set(key, module);
      const require = (id: string) =>
        id.startsWith("./") ? this.library(id.slice(2)) : this.get(id.replace(/^node:/, ""));
      this.#runtime.realm.evaluate(
        `function(exports,require,module){${sources[key]}\n}`,
        `node:internal/${key}`,
      )(module.exports, require, module);
    }
    return module.exports;
  }

  /** `node -e` has them without `require`. */
  exposeAsGlobals(): void {
    for (const name of FACTORIES.keys()) {
      if (/\/|^(module|process|console|crypto)$/.test(name)) continue;
      lazily(this.#runtime.realm.global, [name], () => this.get(name));
    }
  }
}
