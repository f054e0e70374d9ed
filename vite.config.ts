import { defineConfig, type Plugin } from "vite";
import { sandboxAssets } from "./build/sandbox/assets.ts";
import { shippedNpmPackages } from "./build/sandbox/node-packages.ts";
import { skillsIndex } from "./build/skills-index.ts";
import { shippedWheels } from "./build/wheels.ts";

/** We give gray-matter our own YAML engine; its built-in ones bring `eval` and a second parser. */
const grayMatterWithoutEngines: Plugin = {
  name: "gray-matter-without-engines",
  load: (id) => (id.endsWith("gray-matter/lib/engines.js") ? "module.exports = {};" : null),
};

export default defineConfig({
  base: "./",
  plugins: [sandboxAssets(), shippedWheels(), shippedNpmPackages(), skillsIndex(), grayMatterWithoutEngines],
  worker: { format: "es", plugins: () => [grayMatterWithoutEngines] },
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
      input: { index: "index.html", skilltab: "src/index.ts" },
      preserveEntrySignatures: "exports-only",
      output: {
        entryFileNames: ({ name }) => (name === "skilltab" ? "skilltab.js" : "assets/[name]-[hash].js"),
      },
    },
  },
});
