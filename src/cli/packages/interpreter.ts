/** The app's own Python, in Node, so that a site is packed by the resolver that would run in the tab. */
import { copyFile, readdir } from "node:fs/promises";
import { join, posix } from "node:path";
import { loadPyodide } from "pyodide";
// @ts-expect-error Pyodide has no types for its Emscripten module.
import createPyodideModule from "pyodide/pyodide.asm.mjs";
import { APP_DIR } from "../command.ts";
import declaredSource from "./declared.py?raw";
import resolveSource from "./resolve.py?raw";

export interface Interpreter {
  /** Puts a skill's file where `declared` finds it. */
  write(path: string, bytes: Uint8Array): void;
  /** The functions of declared.py and resolve.py. They take and give JSON. */
  declared(path: string): string;
  isFromIndex(requirement: string): boolean;
  solve(problem: string): string;
  answer(question: string, value: string): void;
}

/** `wheels` are those that the resolver imports; `scratch` is a folder of ours. */
export async function startPython(lock: string, wheels: Uint8Array[], scratch: string): Promise<Interpreter> {
  const assets = await readdir(join(APP_DIR, "assets"));
  const asset = (start: string) =>
    join(APP_DIR, "assets", assets.find((name) => name.startsWith(start)) ?? start);
  // Pyodide takes no other name for it.
  await copyFile(asset("pyodide.asm-"), join(scratch, "pyodide.asm.wasm"));
  const pyodide = await loadPyodide({
    indexURL: scratch,
    stdLibURL: asset("python-stdlib-"),
    lockFileContents: lock,
    packageBaseUrl: scratch,
    createPyodideModule,
  });
  for (const wheel of wheels) pyodide.unpackArchive(new Uint8Array(wheel), "zip");
  const load = (source: string) => pyodide.runPython(`${source}\nglobals()`, { globals: pyodide.toPy({}) });
  const [reader, resolver] = [declaredSource, resolveSource].map(load);
  return {
    write(path, bytes) {
      pyodide.FS.mkdirTree(posix.dirname(`/pack/${path}`));
      pyodide.FS.writeFile(`/pack/${path}`, bytes);
    },
    declared: reader.get("declared"),
    isFromIndex: reader.get("is_from_index"),
    solve: resolver.get("solve"),
    answer: resolver.get("answer"),
  };
}
