import { join } from "node:path";
import { build, type Plugin, type Rolldown } from "vite";
import { cachedFile, digest, ROOT } from "./cache.ts";
import { nodeLibraries } from "./node-libraries.ts";
import { pyodidePatches } from "./pyodide-patches.ts";
import { buildJq, buildRg, jqRuntime } from "./real-programs.ts";
import { shellPatches } from "./shell-patches.ts";
import { buildStdlib } from "./stdlib.ts";

const ID = "virtual:sandbox-assets";
const SOURCES = join(ROOT, "workers/sandbox");

/** Scripts may evaluate anything, since they own their worker anyway; none of it opens a network. */
const FRAME_CSP = "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; worker-src blob:";

/** The sandbox cannot fetch, so each of its programs is one classic script that the page passes in. */
async function bundle(entry: string): Promise<string> {
  const [result] = (await build({
    configFile: false,
    root: ROOT,
    publicDir: false,
    logLevel: "error",
    plugins: [jqRuntime, nodeLibraries, pyodidePatches, shellPatches],
    define: { "import.meta.url": '"about:sandbox"', "process.env.NODE_ENV": '"production"' },
    resolve: { alias: { "node:zlib": join(SOURCES, "shell/zlib.ts") } },
    build: {
      write: false,
      target: "es2023",
      lib: { entry: join(SOURCES, entry), formats: ["iife"], name: "exported" },
      rolldownOptions: { onLog: (level, log, print) => log.code !== "EVAL" && print(level, log) },
    },
  })) as Rolldown.RolldownOutput[];
  if (!result) throw new Error(`${entry} gave no output.`);
  return result.output[0].code;
}

async function assetsModule(): Promise<string> {
  const save = (name: string, text: string) => cachedFile(digest(text), name, async () => text);
  // As .txt, so that no server or bundler takes them for modules and rewrites them.
  const script = async (entry: string, name: string) => save(`sandbox-${name}.txt`, await bundle(entry));
  const frameHtml = `<!doctype html><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="${FRAME_CSP}"><script>${await bundle("frame.ts")}</script>`;
  const files = {
    frame: await save("sandbox.html", frameHtml),
    worker: await script("main.ts", "worker"),
    shell: await script("shell/index.ts", "shell"),
    node: await script("node/index.ts", "node"),
    jq: await buildJq(),
    rg: await buildRg(),
    stdlib: await buildStdlib(),
    wasm: join(ROOT, "node_modules/pyodide/pyodide.asm.wasm"),
  };
  return [
    ...Object.entries(files).map(([name, path]) => `import ${name} from ${JSON.stringify(`${path}?url`)};`),
    `export const assetUrls = { ${Object.keys(files)} };`,
    `export const frameHtml = ${JSON.stringify(frameHtml)};`,
    `export const runtimeVersion = "${digest(files.worker.slice(ROOT.length), files.stdlib.slice(ROOT.length))}";`,
  ].join("\n");
}

/** Provides the module that src/sandbox/assets.d.ts describes. */
export function sandboxAssets(): Plugin {
  return {
    name: "sandbox-assets",
    resolveId: (id) => (id === ID ? `\0${ID}` : null),
    load: (id) => (id === `\0${ID}` ? assetsModule() : null),
    configureServer({ watcher, moduleGraph, ws }) {
      watcher.on("change", (path) => {
        const module = path.startsWith(SOURCES) && moduleGraph.getModuleById(`\0${ID}`);
        if (!module) return;
        moduleGraph.invalidateModule(module);
        ws.send({ type: "full-reload" });
      });
    },
  };
}
