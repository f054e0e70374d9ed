import { join, resolve } from "node:path";
import { build, type Plugin } from "vite";
import { SERVICE_WORKER, seal } from "../src/cli/site/seal.ts";
import { ROOT } from "./sandbox/cache.ts";

/** Writes the service worker, once every other file of the site is there. */
export function serviceWorker(): Plugin {
  return {
    name: "skilltab:service-worker",
    apply: "build",
    writeBundle: {
      order: "post",
      sequential: true,
      async handler({ dir = "" }) {
        const entry = join(ROOT, "workers/service-worker.ts");
        await build({
          configFile: false,
          publicDir: false,
          logLevel: "error",
          build: {
            outDir: resolve(dir),
            emptyOutDir: false,
            target: "es2023",
            lib: { entry, formats: ["iife"], name: "unused", fileName: () => SERVICE_WORKER },
          },
        });
        await seal(dir);
      },
    },
  };
}
