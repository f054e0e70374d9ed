/** Makes a folder one release: its service worker lists every file, and its page names the version. */
import { createHash } from "node:crypto";
import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Part, Release, SiteConfig } from "../../app/offline/release.ts";

export const PAGE = "index.html";
export const SERVICE_WORKER = "sw.js";
/** In the build, but no part of a site. */
export const TOOLING = /^(cli|types)(\/|$)/i;

const CONFIG = /(<script type="application\/json" id="site">).*?(?=<\/script>)/s;
const RELEASE_LINE = /^const RELEASE = .*\n/;
const ENGINE_BYTES = 1024 * 1024;

/** The first match counts. Other files are not the app's, and model weights are kept by their engines. */
const PARTS: [RegExp, Part][] = [
  [/^skills\//, "skills"],
  [/^packages\//, "packages"],
  [/^assets\/(pyodide|python-stdlib|sandbox-.*\.(txt|wasm)$)/, "python"],
  [/^assets\/.*webllm/, "webllm"],
  [/^assets\/.*(gguf|wllama)/, "gguf"],
  [/^(assets\/|icon[^/]*$|(index\.html|skilltab\.js|manifest\.webmanifest)$)/, "app"],
];

export function hashOf(data: string | Uint8Array): string {
  return createHash("sha256").update(data).digest("hex");
}

/** Every file under `root`, with forward slashes, sorted. */
export async function filesIn(root: string, folder = ""): Promise<string[]> {
  const entries = await readdir(join(root, folder), { withFileTypes: true });
  const lists = entries.map((entry) =>
    entry.isDirectory() ? filesIn(root, `${folder}${entry.name}/`) : [folder + entry.name],
  );
  return (await Promise.all(lists)).flat().sort();
}

export function withConfig(html: string, config: SiteConfig): string {
  return html.replace(CONFIG, (_, tag) => tag + JSON.stringify(config).replaceAll("<", "\\u003c"));
}

/** Small code goes with the app whatever its name: the app may import it before any engine is chosen. */
function partOf(path: string, size: number): Part | undefined {
  const part = PARTS.find(([pattern]) => pattern.test(path))?.[1];
  return (part === "webllm" || part === "gguf") && size < ENGINE_BYTES ? "app" : part;
}

export async function seal(root: string, config: SiteConfig = {}): Promise<Release> {
  const read = (path: string) => readFile(join(root, path), "utf8");
  const html = withConfig(await read(PAGE), config);
  const code = (await read(SERVICE_WORKER)).replace(RELEASE_LINE, "");
  const files: Release["files"] = {};
  for (const path of await filesIn(root)) {
    if (!partOf(path, 0)) continue;
    const bytes = path === PAGE ? Buffer.from(html) : await readFile(join(root, path));
    files[path] = [partOf(path, bytes.length) as Part, bytes.length, path === PAGE ? "" : hashOf(bytes)];
  }
  const precache: Part[] = ["app", "python", "skills", "packages"];
  for (const model of config.packed?.models ?? []) precache.push(model.config.provider);
  const version = hashOf(JSON.stringify([files, html, code])).slice(0, 16);
  const release = { version, files, precache };
  await writeFile(join(root, PAGE), withConfig(html, { ...config, release: version }));
  await writeFile(join(root, SERVICE_WORKER), `const RELEASE = ${JSON.stringify(release)};\n${code}`);
  return release;
}
