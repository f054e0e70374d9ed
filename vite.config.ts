import { defineConfig, type Plugin } from "vite";
import { cli } from "./build/cli.ts";
import { serviceWorker } from "./build/pwa.ts";
import { sandboxAssets } from "./build/sandbox/assets.ts";
import { skillsIndex } from "./build/skills-index.ts";
import { shippedPackages } from "./build/wheels.ts";

/** We give gray-matter our own YAML engine; its built-in ones bring `eval` and a second parser. */
const grayMatterWithoutEngines: Plugin = {
  name: "gray-matter-without-engines",
  load: (id) => (id.endsWith("gray-matter/lib/engines.js") ? "module.exports = {};" : null),
};

export default defineConfig({
  base: "./",
  plugins: [
    sandboxAssets(),
    shippedPackages(),
    skillsIndex(),
    grayMatterWithoutEngines,
    cli([grayMatterWithoutEngines]),
    serviceWorker(),
  ],
  worker: {
    format: "es",
    // A bundler of the built library copies a worker's file, but not what that imports.
    rolldownOptions: { output: { codeSplitting: false } },
    plugins: () => [grayMatterWithoutEngines],
  },
  // A dependency that the dev server finds late reloads the page, in the middle of a turn.
  optimizeDeps: {
    entries: ["index.html", "workers/{import,lint,ranking}.ts", "workers/models/webllm.ts"],
    rolldownOptions: { transform: { jsx: { importSource: "preact" } } },
  },
  server: { host: "127.0.0.1" },
  preview: { host: "127.0.0.1" },
  build: {
    target: "es2023",
    outDir: process.env.SKILLTAB_DIST ?? "dist",
    assetsInlineLimit: 0,
    // The preload helper touches the document, and the library must not.
    modulePreload: false,
    chunkSizeWarningLimit: 8000,
    rolldownOptions: {
      input: { index: "index.html", skilltab: "src/index.ts", widget: "src/widget/index.ts" },
      preserveEntrySignatures: "exports-only",
      output: {
        entryFileNames: ({ name }) => (name === "index" ? "assets/[name]-[hash].js" : "[name].js"),
      },
    },
  },
});
