import { existsSync, realpathSync, type Stats } from "node:fs";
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

export interface FolderFile {
  /** From the folder, with forward slashes. */
  name: string;
  real: string;
  info: Stats;
}

/** A static host serves a link as the file behind it, so links are followed. */
export function walkFolder(
  root: string,
  isWanted: (name: string, real: string) => boolean,
): AsyncGenerator<FolderFile> {
  async function* walk(folder: string, above: string[]): AsyncGenerator<FolderFile> {
    for (const child of await readdir(join(root, folder))) {
      const name = folder ? `${folder}/${child}` : child;
      if (isClutter(name) || !existsSync(join(root, name))) continue;
      const real = await realpath(join(root, name));
      if (!isWanted(name, real)) continue;
      if (above.includes(real)) throw new Refusal("unsafe-link", `${name} links to a folder above it.`, name);
      const info = await stat(real);
      if (info.isDirectory()) yield* walk(name, [...above, real]);
      else if (info.isFile()) yield { name, real, info };
    }
  }
  return walk("", [realpathSync.native(root)]);
}

export async function listFolderFiles(
  files: AsyncIterable<FolderFile> | FolderFile[],
  limits: Limits,
): Promise<Items> {
  const listing = new Listing(limits);
  for await (const { name, real, info } of files) {
    if (!listing.admit(name, info.size)) continue;
    const bytes = new Uint8Array(await readFile(real));
    listing.add(name, { kind: "file", bytes, executable: (info.mode & 0o111) !== 0 });
  }
  return listing.items;
}

/** Describes a folder of skills so that a page can list them with one request. Bad content gives diagnostics. */
export function buildSkillsIndex(folder: string, isWanted = (_name: string) => true): Promise<HostedIndex> {
  const files = existsSync(folder) ? walkFolder(folder, (name) => name !== INDEX && isWanted(name)) : [];
  return indexListing(listFolderFiles(files, DEFAULT_LIMITS), DEFAULT_LIMITS);
}

export async function indexListing(listing: Promise<Items>, limits: Limits): Promise<HostedIndex> {
  const { content, diagnostics } = await readPack(listing, { kind: "file", key: FOLDER }, limits);
  const files = [...(content?.entries ?? [])].flatMap(([path, entry]) =>
    entry.kind === "file"
      ? [[path, { hash: entry.hash, size: entry.size, executable: entry.executable }]]
      : [],
  );
  return {
    version: INDEX_VERSION,
    root: content ? toTree(await listing, limits).wrapper : "",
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
