/** The Python and npm packages that ship with the site, in `packages/`. */
import { readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { version } from "pyodide";
import type { Plugin } from "vite";
import { messageOf } from "../src/core/errors.ts";
import { cachedFile, digest, ROOT } from "./sandbox/cache.ts";
import { shippedNpmFiles } from "./sandbox/node-packages.ts";
import shipped from "./wheels.json" with { type: "json" };

const ID = "virtual:shipped-packages";
const SHIPPED = "packages/index.json";
const LOCK = `packages/pyodide-lock-${version}.json`;

async function get(address: URL): Promise<Response> {
  const url = new URL(address);
  const login = `${decodeURIComponent(url.username)}:${decodeURIComponent(url.password)}`;
  const headers = { accept: "text/html", ...(url.username && { authorization: `Basic ${btoa(login)}` }) };
  url.username = url.password = "";
  const response = await fetch(url, { headers });
  if (!response.ok) throw new Error(`${url.host} answered HTTP ${response.status}`);
  return response;
}

/** A wheel from the index that PIP_INDEX_URL names, or PyPI. It is downloaded once, into .cache/. */
export async function fetchWheel(fileName: string, sha256: string): Promise<Buffer> {
  const download = async () => {
    const index = (process.env.PIP_INDEX_URL || "https://pypi.org/simple").replace(/\/?$/, "/");
    const project = new URL(`${fileName.split("-")[0]?.toLowerCase().replace(/[_.]/g, "-")}/`, index);
    const page = await get(project);
    const links = [...(await page.text()).matchAll(/href="([^"#]+)/g)].map(([, href = ""]) => href);
    const link = links.find((href) => `/${href}`.endsWith(`/${fileName}`));
    if (!link) throw new Error(`${project.host} does not list it`);
    const url = new URL(link, page.url);
    if (url.origin === project.origin)
      Object.assign(url, { username: project.username, password: project.password });
    const bytes = new Uint8Array(await (await get(url)).arrayBuffer());
    if (digest(bytes) !== sha256) throw new Error(`its SHA-256 is not ${sha256}`);
    return bytes;
  };
  const path = await cachedFile(sha256, fileName, download).catch((error) => {
    throw new Error(`Could not fetch ${fileName}: ${messageOf(error)}. PIP_INDEX_URL can name a mirror.`);
  });
  return readFile(path);
}

const FILES = new Map<string, () => Promise<string | Buffer>>([
  [SHIPPED, async () => JSON.stringify({ packages: shipped }, null, 2)],
  [LOCK, () => readFile(join(ROOT, "node_modules/pyodide/pyodide-lock.json"))],
  ...Object.values(shipped).map(
    ({ file_name, sha256 }) => [`packages/${file_name}`, () => fetchWheel(file_name, sha256)] as const,
  ),
]);

const npmFiles = () => shippedNpmFiles(join(ROOT, "public/skills"));

/** Provides the module that src/sandbox/packages/shipped.d.ts describes. */
export function shippedPackages(): Plugin {
  return {
    name: "skilltab:packages",
    resolveId: (id) => (id === ID ? `\0${ID}` : null),
    async load(id) {
      if (id !== `\0${ID}`) return null;
      // Each file is named in the code, so that a bundler of the built library carries it along.
      const urls: string[] = [];
      const emit = (fileName: string, source: string | Uint8Array) => {
        const reference = this.emitFile({ type: "asset", fileName, source });
        urls.push(`[${JSON.stringify(fileName)}, import.meta.ROLLUP_FILE_URL_${reference}]`);
      };
      if (this.environment.mode === "build") {
        for (const [fileName, read] of FILES) emit(fileName, await read());
        for (const [fileName, source] of await npmFiles()) emit(fileName, source);
      } else urls.push(`["${SHIPPED}", new URL("/${SHIPPED}", location.href).href]`);
      return `const urls = new Map([${urls}]);
        export const shippedFile = (path, folder = "") => urls.get("packages/" + folder + path) ?? new URL(path, new URL(folder, shippedUrl)).href;
        export const shippedUrl = urls.get("${SHIPPED}"), lockUrl = shippedFile("${basename(LOCK)}"), pyodideVersion = "${version}";`;
    },
    configureServer({ middlewares }) {
      let npm: ReturnType<typeof npmFiles> | undefined;
      const read = async (path: string) => {
        if (!path.startsWith("packages/npm/")) return FILES.get(path)?.();
        npm ??= npmFiles();
        return (await npm).get(path);
      };
      middlewares.use((request, response, next) => {
        read(request.url?.slice(1) ?? "").then((data) => (data ? response.end(data) : next()), next);
      });
    },
  };
}
