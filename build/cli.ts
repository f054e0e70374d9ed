import { chmod } from "node:fs/promises";
import { join, resolve } from "node:path";
import { build, type Plugin } from "vite";
import { ROOT } from "./sandbox/cache.ts";

/** Each is bundled by itself: a packed site holds `serve.mjs` and nothing else of the CLI. */
const PROGRAMS = { "skilltab.mjs": "src/cli/main.ts", "serve.mjs": "src/cli/server/standalone.ts" };

/** Writes `cli/`, which needs nothing but Node and the rest of the build. */
export function cli(plugins: Plugin[]): Plugin {
  return {
    name: "skilltab:cli",
    apply: "build",
    async writeBundle({ dir = "" }) {
      const outDir = resolve(dir, "cli");
      for (const [name, entry] of Object.entries(PROGRAMS)) {
        await build({
          configFile: false,
          root: ROOT,
          publicDir: false,
          logLevel: "error",
          plugins,
          ssr: { noExternal: true },
          build: {
            ssr: join(ROOT, entry),
            outDir,
            emptyOutDir: false,
            target: "node18",
            rolldownOptions: {
              // Pyodide asks for it only when Python opens a socket.
              external: ["ws"],
              output: { entryFileNames: name, chunkFileNames: "[name]-[hash].mjs" },
            },
          },
        });
        await chmod(join(outDir, name), 0o755);
      }
    },
  };
}
