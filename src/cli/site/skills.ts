/** Reads the skills that a command line names, as a site hosts them. */
import { statSync } from "node:fs";
import { readFile, realpath, stat } from "node:fs/promises";
import { basename, dirname, resolve } from "node:path";
import { type FolderFile, indexListing, listFolderFiles, walkFolder } from "../../../build/skills-index.ts";
import { SkilltabError } from "../../core/errors.ts";
import { DEFAULT_LIMITS as limits } from "../../core/limits.ts";
import type { Diagnostic } from "../../core/skill.ts";
import { archiveFormat } from "../../files/archives/format.ts";
import { type Item, type Items, Listing } from "../../files/archives/listing.ts";
import { tooLarge } from "../../files/archives/refusal.ts";
import { realPath, toTree } from "../../files/archives/tree.ts";
import { isWithin, joinPath } from "../../files/paths.ts";
import type { HostedIndex } from "../../skills/hosted.ts";
import { warning } from "../../skills/pack.ts";
import { pathWithin } from "../server/http.ts";
import { isPackedSite } from "./folder.ts";

const SECRETS = /(^|\/)\.(env(\.(?!example$|sample$|template$).*)?|npmrc|pypirc|netrc|ssh|aws)$/i;
export const INSTALLED = /(^|\/)(node_modules|\.?venv|\.tox|\.(mypy|pytest|ruff)_cache)$/;
/** Where the files lie, from the index, whose name a skill's own file may have. */
const ROOT = "files";

export type SkillFile = Extract<Item, { kind: "file" }>;

export interface SiteSkills {
  index: HostedIndex;
  /** By path in the pack. */
  files: Map<string, SkillFile>;
  /** The index's, and what was left out. */
  diagnostics: Diagnostic[];
}

export function isPublic(name: string, notes: Diagnostic[]): boolean {
  if (!SECRETS.test(name)) return true;
  notes.push(warning("secret-file", "It may hold secrets, so it was left out.", name));
  return false;
}

const isWanted = (name: string, notes: Diagnostic[]) => isPublic(name, notes) && !INSTALLED.test(name);

async function scan(folder: string, notes: Diagnostic[]): Promise<FolderFile[]> {
  const root = await realpath(folder);
  const found: FolderFile[] = [];
  const walk = walkFolder(root, (name, real) => {
    if (!isWanted(name, notes) || isPackedSite(real)) return false;
    if (pathWithin(root, real) !== undefined) return true;
    const message =
      "It links to a place outside the folder, so it was left out. Name that place too, or copy it.";
    notes.push({ severity: "error", code: "unsafe-link", message, path: name });
    return false;
  });
  // Past the limit, the listing says so.
  for await (const file of walk) if (found.push(file) > limits.archiveEntries) break;
  return found;
}

/** A static host has no links, so each becomes a copy. */
export async function listArchive(
  path: string,
  size: number,
  keeps: (name: string) => boolean,
): Promise<Items> {
  if (size > limits.archiveBytes) throw tooLarge(path, limits.archiveBytes);
  const blob = new Blob([await readFile(path)]);
  const format = await archiveFormat(blob);
  if (!format)
    throw new SkilltabError("unsupported-format", `${path} is not a folder, a SKILL.md or an archive.`);
  const listed =
    format === "zip"
      ? await (await import("../../files/archives/zip.ts")).listZip(blob, limits)
      : await (await import("../../files/archives/tar.ts")).listTar(blob, format === "gzip", limits);
  const { items, wrapper } = toTree(listed, limits);
  const files = [...items].filter((entry): entry is [string, SkillFile] => entry[1].kind === "file");
  const copies = new Listing(limits);
  const add = (name: string, file: SkillFile) => {
    const places = name.split("/").map((_, at, parts) => parts.slice(0, at + 1).join("/"));
    if (places.every(keeps) && copies.admit(name, file.bytes.length))
      copies.add(joinPath(wrapper, name), file);
  };
  for (const [name, item] of items) {
    const real = item.kind === "link" && realPath(items, name);
    const target = typeof real === "object" ? items.get(real.path) : item;
    if (target?.kind === "file") add(name, target);
    else if (typeof real === "object")
      for (const [inner, file] of files)
        if (isWithin(real.path, inner)) add(name + inner.slice(real.path.length), file);
  }
  return copies.items;
}

/** A SKILL.md stands for its folder. */
export function locate(source: string): { path: string; size?: number } {
  const path = resolve(source);
  const info = statSync(path, { throwIfNoEntry: false });
  if (!info) throw new SkilltabError("not-found", `${source} does not exist.`);
  if (/^skill\.md$/i.test(basename(path))) return { path: dirname(path) };
  return info.isDirectory() ? { path } : { path, size: info.size };
}

export async function readSkills(sources: readonly string[]): Promise<SiteSkills> {
  const notes: Diagnostic[] = [];
  const items: Items = new Map();
  const names = new Set<string>();
  for (const source of sources) {
    const { path, size } = locate(source);
    const stem =
      (size === undefined ? basename(path) : basename(path).replace(/(\.tar)?\.\w+$/, "")) || "skills";
    let name = stem;
    for (let number = 2; names.has(name); number++) name = `${stem}-${number}`;
    names.add(name);
    const listed =
      size === undefined
        ? listFolderFiles(await scan(path, notes), limits)
        : listArchive(path, size, (inner) => isWanted(inner, notes));
    for (const [inner, item] of await listed) items.set(`${name}/${inner}`, item);
  }
  const { root, ...index } = await indexListing(Promise.resolve(items), limits);
  const files = Object.keys(index.files).map(
    (path) => [path, items.get(joinPath(root, path)) as SkillFile] as const,
  );
  return {
    index: { ...index, root: ROOT },
    files: new Map(files),
    diagnostics: [...notes, ...index.diagnostics],
  };
}

/** Changes when `readSkills` might give something else, and reads no file. */
export async function fingerprint(sources: readonly string[]): Promise<string> {
  const stamps = sources.map(async (source) => {
    const { path, size } = locate(source);
    const files = size === undefined ? await scan(path, []) : [{ name: path, info: await stat(path) }];
    return files.map(({ name, info }) => [name, info.size, info.mtimeMs, info.ctimeMs]);
  });
  return JSON.stringify(await Promise.all(stamps));
}

/** By path from the site's root. */
export function hostedFiles({ index, files }: SiteSkills): Map<string, string | Uint8Array> {
  return new Map<string, string | Uint8Array>([
    ["skills/index.json", JSON.stringify(index)],
    ...Array.from(files, ([path, { bytes }]) => [`skills/${ROOT}/${path}`, bytes] as const),
  ]);
}

/** With no dates in it, so that its digest changes only with its content. */
export async function tarOf(files: [path: string, file: SkillFile][]): Promise<Uint8Array> {
  const { packTar } = await import("modern-tar");
  return packTar(
    files.map(([name, { bytes, executable }]) => ({
      header: { name, size: bytes.length, mode: executable ? 0o755 : 0o644, mtime: new Date(0) },
      body: bytes,
    })),
  );
}
