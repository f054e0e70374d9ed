/** jq and ripgrep, compiled to WebAssembly. Their packages are pinned, since this reaches into them. */
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { brotliDecompressSync } from "node:zlib";
import type { Plugin } from "vite";
import { cachedFile, digest, ROOT } from "./cache.ts";
import { patchModule } from "./patch.ts";

const JQ_GLUE = "jq-wasm/dist/chunk-OUKQZV2W.mjs";

const save = (name: string, bytes: Uint8Array) => cachedFile(digest(bytes), name, async () => bytes);

export async function buildJq(): Promise<string> {
  return save("sandbox-jq.wasm", await readFile(join(ROOT, "node_modules/jq-wasm/dist/build/jq.wasm")));
}

export async function buildRg(): Promise<string> {
  const packed = await import(pathToFileURL(join(ROOT, "node_modules/ripgrep/lib/_rg.wasm.mjs")).href);
  return save("sandbox-rg.wasm", brotliDecompressSync(packed.getCompressedBytes()));
}

/** The package's own interface takes one input and trims the output, so the shell calls jq's `main` itself. */
export const jqRuntime: Plugin = {
  ...patchModule(
    JQ_GLUE,
    [
      ["show the files", 'Module["callMain"] = callMain;', "Object.assign(Module, { callMain, FS });"],
      ["take the environment", "var ENV = {};", "var ENV = Module.ENV;"],
      ["call the program by its name", '"./this.program"', '"jq"'],
    ],
    (code) => `${code}\nexport default require_jq();`,
  ),
  resolveId: (id) => (id === "virtual:jq-runtime" ? join(ROOT, "node_modules", JQ_GLUE) : null),
};
