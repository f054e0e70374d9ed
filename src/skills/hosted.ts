import { SkilltabError } from "../core/errors.ts";
import type { Entry, StoredFile } from "../core/files.ts";
import type { Limits } from "../core/limits.ts";
import type { Diagnostic } from "../core/skill.ts";
import { Refusal } from "../files/archives/refusal.ts";
import { sha256 } from "../files/contents.ts";
import { isPlainPath } from "../files/paths.ts";
import { displayUrl, download } from "./download.ts";
import { safeName } from "./names.ts";
import type { PackContent, PackFiles, PackReading } from "./pack.ts";

export const INDEX_VERSION = 1;

/** `index.json` of a hosted folder. */
export interface HostedIndex extends Omit<PackContent, keyof PackFiles> {
  version: typeof INDEX_VERSION;
  /** The folder, from the index, that the pack's paths start in. */
  root: string;
  /** `hash` is SHA-256, in hexadecimal. */
  files: Record<string, Pick<StoredFile, "hash" | "size" | "executable">>;
  diagnostics: Diagnostic[];
}

function parseIndex(text: string, url: URL): HostedIndex {
  try {
    const index: HostedIndex = JSON.parse(text);
    const folders = [index.root, ...index.skills.flatMap(({ path, pluginPath }) => [path, pluginPath])];
    const isSound =
      index.version === INDEX_VERSION &&
      Array.isArray(index.diagnostics) &&
      [...folders.filter((path) => path !== ""), ...Object.keys(index.files)].every(isPlainPath) &&
      index.skills.every(({ name }) => name !== "" && name === safeName(name));
    if (isSound) return index;
  } catch {
    // A host that answers every path with its front page ends up here.
  }
  throw new Refusal(
    "index-invalid",
    `${displayUrl(url)} is not a skills index of version ${INDEX_VERSION}. Build the site again.`,
  );
}

/** Fetches the files of a hosted pack when they are first needed, into the pack's `blobs`. */
export class HostedFolder {
  readonly #base: URL;
  readonly #blobs: Map<string, Blob>;
  readonly #limits: Limits;

  private constructor(base: URL, blobs: Map<string, Blob>, limits: Limits) {
    this.#base = base;
    this.#blobs = blobs;
    this.#limits = limits;
  }

  static async open(
    folder: URL,
    limits: Limits,
    signal: AbortSignal,
  ): Promise<PackReading & { hosted: HostedFolder }> {
    const url = new URL(`${folder.pathname.replace(/\/(index\.json)?$/, "")}/index.json`, folder);
    const text = await (await download(url, limits.archiveBytes, { cache: "no-cache", signal })).text();
    const { root, files, skills, digest, flat, diagnostics } = parseIndex(text, url);
    const entries = new Map<string, Entry>();
    for (const [path, { hash, size, executable }] of Object.entries(files)) {
      entries.set(path, {
        kind: "file",
        hash,
        size,
        blob: hash,
        offset: 0,
        ...(executable && { executable }),
      });
    }
    const blobs = new Map<string, Blob>();
    const hosted = new HostedFolder(new URL(root ? `./${encodePath(root)}/` : ".", url), blobs, limits);
    // Two folders may hold the same paths, and a site keeps its ids when it moves to another host.
    const place = (await sha256(url.pathname)).slice(0, 8);
    const placed = skills.map((skill) => ({ ...skill, id: place + skill.id }));
    return {
      hosted,
      diagnostics,
      ...(skills.length > 0 && { content: { entries, blobs, skills: placed, digest, flat } }),
    };
  }

  /** Does nothing if the file is here. A failure is not remembered, so the next call tries again. */
  async fetch(path: string, file: StoredFile, signal: AbortSignal): Promise<void> {
    if (this.#blobs.has(file.blob)) return;
    const url = new URL(`./${encodePath(path)}`, this.#base);
    // The browser may have cached the file of an earlier release.
    for (const cache of ["default", "reload"] as const) {
      const blob =
        file.size === 0 ? new Blob() : await download(url, this.#limits.archiveBytes, { cache, signal });
      if ((await sha256(blob)) !== file.hash) continue;
      this.#blobs.set(file.blob, blob);
      return;
    }
    const message = `${displayUrl(url)} is not the file that the site's index describes. Reload the page to get the site's current version.`;
    throw new SkilltabError("hash-mismatch", message);
  }
}

/** Escapes only what must be escaped: some static servers do not decode `%26` or `%2B`. */
function encodePath(path: string): string {
  return encodeURI(path).replace(/[?#]/g, encodeURIComponent);
}
