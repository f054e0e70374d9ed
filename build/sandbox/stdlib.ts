import { readFile } from "node:fs/promises";
import { join, posix } from "node:path";
import { loadPyodide, type PyodideAPI, version } from "pyodide";
import { cachedFile, digest, ROOT, readTree } from "./cache.ts";

const OUTPUT = "/tmp/out.zip";

/** The standard library and our own Python, as bytecode: it imports several times faster than source. */
export async function buildStdlib(): Promise<string> {
  const compiler = await readFile(join(ROOT, "build/sandbox/compile_stdlib.py"), "utf8");
  const ours = await readTree(join(ROOT, "workers/sandbox/python"), /\.py$/);
  const compile = async (call: string, prepare?: (fs: PyodideAPI["FS"]) => void) => {
    const pyodide = await loadPyodide();
    prepare?.(pyodide.FS);
    pyodide.runPython(`${compiler}\n${call}`);
    return pyodide.FS.readFile(OUTPUT);
  };
  const baseKey = digest(version, compiler);
  return cachedFile(digest(baseKey, ...ours.flat()), "python-stdlib.zip", async () => {
    const base = await readFile(
      await cachedFile(baseKey, "base.zip", () => compile(`add_stdlib("${OUTPUT}")`)),
    );
    return compile(`add_folder("${OUTPUT}", "/ours")`, (fs) => {
      fs.writeFile(OUTPUT, base);
      for (const [name, source] of ours) {
        fs.mkdirTree(posix.dirname(`/ours/${name}`));
        fs.writeFile(`/ours/${name}`, source);
      }
    });
  });
}
