import { existsSync } from "node:fs";
import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { join, sep } from "node:path";
import type { Plugin, ResolvedConfig } from "vite";
import { DEFAULT_LIMITS, type Limits } from "../src/core/limits.ts";
import { type Items, isClutter, Listing } from "../src/files/archives/listing.ts";
import { Refusal } from "../src/files/archives/refusal.ts";
import { toTree } from "../src/files/archives/tree.ts";
import { type HostedIndex, INDEX_VERSION } from "../src/skills/hosted.ts";
import { readPack } from "../src/skills/read-pack.ts";

const FOLDER = "skills";
const INDEX = "index.json";

/** A static host serves a link as the file behind it, so links are indexed as copies. */
async function listFolder(root: string, limits: Limits): Promise<Items> {
  const listing = new Listing(limits);
  const walk = async (folder: string, above: string[]) => {
    const real = await realpath(join(root, folder));
    if (above.includes(real))
      throw new Refusal("unsafe-link", `${folder} links to a folder above it.`, folder);
    for (const child of await readdir(real)) {
      const name = folder ? `${folder}/${child}` : child;
      const file = join(real, child);
      if (name === INDEX || isClutter(name) || !existsSync(file)) continue;
      const info = await stat(file);
      if (info.isDirectory()) await walk(name, [...above, real]);
      else if (info.isFile() && listing.admit(name, info.size)) {
        const bytes = new Uint8Array(await readFile(file));
        listing.add(name, { kind: "file", bytes, executable: (info.mode & 0o111) !== 0 });
      }
    }
  };
  if (existsSync(root)) await walk("", []);
  return listing.items;
}

/** Describes a folder of skills so that a page can list them with one request. Bad content gives diagnostics. */
export async function buildSkillsIndex(
  folder: string,
  limits: Limits = DEFAULT_LIMITS,
): Promise<HostedIndex> {
  const listing = listFolder(folder, limits);
  const { content, diagnostics } = await readPack(listing, { kind: "file", key: FOLDER }, limits);
  const files = [...(content?.entries ?? [])].flatMap(([path, entry]) =>
    entry.kind === "file"
      ? [[path, { hash: entry.hash, size: entry.size, executable: entry.executable }]]
      : [],
  );
  return {
    version: INDEX_VERSION,
    root: content ? toTree(await listing, limits.pathLength).wrapper : "",
    digest: content?.digest ?? "",
    flat: content?.flat ?? true,
    skills: content?.skills ?? [],
    files: Object.fromEntries(files),
    // A site need not have any skills of its own.
    diagnostics: diagnostics.filter(({ code }) => code !== "no-skills"),
  };
}

/** Writes `skills/index.json` for `public/skills`. The dev server makes it on request and reloads on a change. */
export function skillsIndex(): Plugin {
  let config: ResolvedConfig;
  const folder = () => join(config.publicDir, FOLDER);
  const indexText = async () => {
    const index = await buildSkillsIndex(folder());
    for (const { severity, path, message } of index.diagnostics) {
      config.logger.warn(`${severity} in ${join(FOLDER, path ?? "")}: ${message}`);
    }
    return JSON.stringify(index);
  };
  return {
    name: "skilltab:skills-index",
    configResolved(resolved) {
      config = resolved;
    },
    async generateBundle() {
      this.emitFile({ type: "asset", fileName: `${FOLDER}/${INDEX}`, source: await indexText() });
    },
    configureServer(server) {
      server.middlewares.use(`${config.base}${FOLDER}/${INDEX}`, (_request, response, next) => {
        indexText().then((text) => {
          response
            .writeHead(200, { "content-type": "application/json", "cache-control": "no-store" })
            .end(text);
        }, next);
      });
      server.watcher.add(folder());
      server.watcher.on("all", (_event, file) => {
        const isSkillFile = file.startsWith(folder() + sep) && !isClutter(file.replaceAll(sep, "/"));
        if (isSkillFile) server.ws.send({ type: "full-reload" });
      });
    },
  };
}
