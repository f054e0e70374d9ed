/**
 * Starts Pyodide from bytes at hand. This takes the place of `loadPyodide`, which fetches, refuses
 * classic workers, and sets up a package loader and streams that the sandbox does not use.
 */
import type { PyodideAPI } from "pyodide";
import createModule from "pyodide/pyodide.asm.mjs";
import type { Boot } from "../../../src/sandbox/protocol.ts";
import { type Copy, openBytes } from "../shared-bytes.ts";
import type { EmscriptenFs, PyodideModule } from "./module.ts";
import { packSnapshot, restoreSnapshot } from "./snapshot.ts";
import { openStandardStreams, type Stdio } from "./stdio.ts";

export interface Python {
  module: PyodideModule;
  pyodide: PyodideAPI;
  /** Set before the interpreter runs a program. */
  stdio: Partial<Stdio>;
}

const ERROR_MARKER = Symbol("error marker");

/** Python reads the file straight into its heap, and only what it asks for. */
function addSharedFile(FS: EmscriptenFs, path: string, size: number, copy: Copy): void {
  const node = FS.create(path, 0o444);
  const read = (_stream: unknown, _heap: unknown, address: number, wanted: number, position: number) => {
    const length = Math.min(wanted, size - position);
    if (length > 0) copy(address, position, length);
    return Math.max(length, 0);
  };
  Object.assign(node, { usedBytes: size, stream_ops: { llseek: node.stream_ops.llseek, read } });
}

export async function bootPython({ module: compiled, stdlib, snapshot, role }: Boot): Promise<Python> {
  const stdio: Python["stdio"] = {};
  const restoring = snapshot && role === "command";
  const config = {
    jsglobals: globalThis,
    _makeSnapshot: role === "snapshot",
    enableRunUntilComplete: true,
    env: {},
  };
  let fail: (error: unknown) => void = () => {};
  const failed = new Promise<never>((_, reject) => {
    fail = reject;
  });
  let copyStdlib: Copy;
  const creating = createModule({
    API: {
      config,
      runtimeEnv: { IN_BROWSER: true, IN_BROWSER_WEB_WORKER: true },
      pyVersionTuple: [3, 14, 2],
      sitePackages: "/lib/python3.14/site-packages",
    },
    arguments: [],
    thisProgram: "/usr/bin/python3",
    noInitialRun: restoring,
    noFSInit: true,
    noImageDecoding: true,
    noAudioDecoding: true,
    heapLimit: 2 ** 31,
    preRun: [
      ({ FS }: PyodideModule) => {
        FS.mkdirTree("/lib/python3.14/site-packages");
        FS.mkdirTree("/lib/python3.14/lib-dynload");
        addSharedFile(FS, "/lib/python314.zip", stdlib.size, copyStdlib);
        openStandardStreams(FS, stdio);
      },
    ],
    instantiateWasm(
      imports: Record<string, WebAssembly.ModuleImports>,
      done: (instance: WebAssembly.Instance, module: WebAssembly.Module) => void,
    ) {
      Object.assign(imports.env as object, {
        Jsv_GetError_import: () => ERROR_MARKER,
        JsvError_Check: (value: unknown) => value === ERROR_MARKER,
      });
      WebAssembly.instantiate(compiled, imports)
        .then(async (instance) => {
          copyStdlib = await openBytes(stdlib, instance.exports.memory as WebAssembly.Memory);
          done(instance, compiled);
        })
        .catch(fail);
      return {};
    },
  });
  const module = await Promise.race([creating, failed]);
  const grow = (bytes: number) => {
    if (bytes > module.HEAPU8.length) module.growMemory(bytes);
    return module.HEAPU8;
  };
  const restored = restoring
    ? restoreSnapshot(await openBytes(snapshot, module.memory), grow, module._sbrk(0))
    : undefined;
  return { module, pyodide: module.API.finalizeBootstrap(restored), stdio };
}

/** Only ever called in a worker that runs no skill code. */
export async function makeSnapshot(boot: Boot): Promise<ArrayBuffer> {
  const { module, pyodide } = await bootPython(boot);
  pyodide.runPython("import _skilltab.preload; del _skilltab");
  return packSnapshot(module.HEAPU8, module.API.serializeHiwireState());
}
