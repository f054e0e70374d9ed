/** The libraries behind Node's built-in modules, as CommonJS text that a process runs when it first needs one. */
import { readFile } from "node:fs/promises";
import { isBuiltin } from "node:module";
import { join } from "node:path";
import { build, type Plugin, type Rolldown } from "vite";
import { cachedFile, digest, ROOT } from "./cache.ts";

const ID = "virtual:node-libraries";

const UNENV =
  `async_hooks cluster constants dgram diagnostics_channel dns dns/promises domain events http2 inspector net
  punycode querystring tls tty url v8 worker_threads`.split(/\s+/);

const whole = (file: string) => `import library from "${file}"; export default library;`;

/** Each library's entry module, by the name under which workers/sandbox/node/builtins asks for it. */
const ENTRIES: Record<string, string> = {
  assert: whole("assert/build/assert.js"),
  buffer: whole("buffer/index.js"),
  events: whole("events/events.js"),
  inspect: whole("node-inspect-extracted"),
  path: whole("path-browserify"),
  stream: whole("readable-stream"),
  string_decoder: whole("string_decoder/lib/string_decoder.js"),
  util: whole("util/util.js"),
  "parse-args": whole("@pkgjs/parseargs"),
  sucrase: 'export { transform } from "sucrase";',
  zlib: whole("browserify-zlib"),
  hashes: ["legacy", "sha2", "sha3", "hmac", "pbkdf2", "scrypt"]
    .map((name) => `export * from "@noble/hashes/${name}.js";`)
    .join(""),
  ...Object.fromEntries(
    UNENV.map((name) => [
      `unenv-${name.replace("/", "-")}`,
      `export * from "unenv/node/${name}"; export { default } from "unenv/node/${name}";`,
    ]),
  ),
};

const entries: Plugin = {
  name: "node-library-entries",
  enforce: "pre",
  resolveId(id) {
    const name = /library:(.+)$/.exec(id)?.[1];
    if (name) return `\0library:${name}`;
    // assert needs all of the util library; every other import of a built-in gets the process's own.
    const builtin = id === "util/" ? id : id.replace(/\/$/, "");
    return isBuiltin(builtin) && !builtin.endsWith("/") ? { id: builtin, external: true } : null;
  },
  load: (id) => (id.startsWith("\0library:") ? ENTRIES[id.slice(9)] : null),
};

async function bundleLibraries(): Promise<string> {
  const [result] = (await build({
    configFile: false,
    root: ROOT,
    publicDir: false,
    logLevel: "error",
    plugins: [entries],
    build: {
      write: false,
      target: "es2023",
      lib: {
        entry: Object.fromEntries(Object.keys(ENTRIES).map((name) => [name, `library:${name}`])),
        formats: ["cjs"],
      },
      // Scripts print the names of classes such as Buffer and Readable.
      rolldownOptions: {
        output: { entryFileNames: "[name]", chunkFileNames: "shared-[hash]", keepNames: true, minify: true },
      },
    },
  })) as Rolldown.RolldownOutput[];
  const chunks = result?.output.flatMap((file) =>
    file.type === "chunk" ? [[file.fileName, file.code]] : [],
  );
  return `export default ${JSON.stringify(Object.fromEntries(chunks ?? []))};`;
}

export const nodeLibraries: Plugin = {
  name: "node-libraries",
  resolveId: (id) => (id === ID ? `\0${ID}` : null),
  async load(id) {
    if (id !== `\0${ID}`) return null;
    const inputs = await Promise.all(
      ["package-lock.json", "build/sandbox/node-libraries.ts"].map((path) => readFile(join(ROOT, path))),
    );
    return readFile(await cachedFile(digest(...inputs), "node-libraries.js", bundleLibraries), "utf8");
  },
};
