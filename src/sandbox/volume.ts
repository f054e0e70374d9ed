/**
 * A volume is a file tree in one Blob, which reaches a worker at a fixed cost however much it holds.
 * The Blob has the files' bytes, then their index in sorted pages that are read only when needed.
 */
import type { Entry } from "../core/files.ts";
import { nameOf, parentOf } from "../files/paths.ts";

const PAGE_ENTRIES = 128;
export const BLOCK_BYTES = 1024 * 1024;

export type VolumeEntry =
  /** Without `at`, the file belongs to a hosted skill that is not downloaded yet. */
  | { kind: "file"; size: number; at?: number; mtime?: number; executable?: boolean }
  | Exclude<Entry, { kind: "file" }>;

export interface Volume {
  blob: Blob;
  blocks?: Blob[];
  pages: { firstKey: string; start: number; end: number }[];
}

/** Sorts a folder's children next to one another. */
const keyOf = (dir: string, name: string): string => `${dir}\0${name}`;

/** Files that were saved together share a Blob, and skill code can read a whole volume: so deleted ones are cut out. */
function bytesOf(entries: Iterable<Entry>, blobs: ReadonlyMap<string, Blob>) {
  const byBlob = new Map(Array.from(blobs.keys(), (id): [string, (Entry & { kind: "file" })[]] => [id, []]));
  for (const entry of entries) if (entry.kind === "file") byBlob.get(entry.blob)?.push(entry);
  const parts: BlobPart[] = [];
  const places = new Map<Entry, number>();
  let size = 0;
  for (const [id, files] of byBlob) {
    const blob = blobs.get(id) as Blob;
    let [start, end] = [0, 0];
    const addRun = () => {
      if (end > start) parts.push(end - start === blob.size ? blob : blob.slice(start, end));
      size += end - start;
    };
    for (const file of files.sort((a, b) => a.offset - b.offset)) {
      if (file.offset > end) {
        addRun();
        start = file.offset;
      }
      end = Math.max(end, file.offset + file.size);
      places.set(file, size + file.offset - start);
    }
    addRun();
  }
  return { parts, places, size };
}

export function buildVolume(entries: ReadonlyMap<string, Entry>, blobs: ReadonlyMap<string, Blob>): Volume {
  let { parts, places, size } = bytesOf(entries.values(), blobs);
  const index = new Map<string, VolumeEntry>();
  const folders = new Set(["/"]);
  for (const [path, entry] of entries) {
    const key = keyOf(parentOf(path), nameOf(path));
    if (entry.kind === "file") {
      index.set(key, {
        kind: "file",
        size: entry.size,
        at: places.get(entry),
        mtime: entry.mtime,
        executable: entry.executable,
      });
    } else index.set(key, entry);
    for (let dir = parentOf(path); !folders.has(dir); dir = parentOf(dir)) {
      folders.add(dir);
      if (!entries.has(dir)) index.set(keyOf(parentOf(dir), nameOf(dir)), { kind: "dir" });
    }
  }
  const keys = [...index.keys()].sort();
  const pages: Volume["pages"] = [];
  for (let first = 0; first < keys.length; first += PAGE_ENTRIES) {
    const rows = keys.slice(first, first + PAGE_ENTRIES).map((key) => [key, index.get(key)]);
    const bytes = new TextEncoder().encode(JSON.stringify(rows));
    pages.push({ firstKey: keys[first] as string, start: size, end: size + bytes.length });
    parts.push(bytes);
    size += bytes.length;
  }
  return volumeOf(new Blob(parts), pages);
}

/**
 * In Firefox, a synchronous read that starts deep inside an in-memory Blob often never returns. There a
 * volume also comes in blocks, which are read whole.
 */
export function volumeOf(blob: Blob, pages: Volume["pages"]): Volume {
  if (!globalThis.navigator?.userAgent.includes("Firefox")) return { blob, pages };
  const blocks = Array.from({ length: Math.ceil(blob.size / BLOCK_BYTES) }, (_, index) =>
    blob.slice(index * BLOCK_BYTES, (index + 1) * BLOCK_BYTES),
  );
  return { blob, pages, blocks };
}

export class VolumeReader {
  readonly #pages: Volume["pages"];
  readonly #loaded = new Map<number, Map<string, VolumeEntry>>();
  readonly read: (start: number, end: number) => Uint8Array<ArrayBuffer>;

  constructor(pages: Volume["pages"], read: VolumeReader["read"]) {
    this.#pages = pages;
    this.read = read;
  }

  get(dir: string, name: string): VolumeEntry | undefined {
    const key = keyOf(dir, name);
    const page = this.#pageOf(key);
    return page < 0 ? undefined : this.#load(page).get(key);
  }

  names(dir: string): string[] {
    const prefix = keyOf(dir, "");
    const names: string[] = [];
    for (
      let page = Math.max(this.#pageOf(prefix), 0), last = this.#pageOf(`${dir}\x01`);
      page <= last;
      page++
    ) {
      for (const key of this.#load(page).keys())
        if (key.startsWith(prefix)) names.push(key.slice(prefix.length));
    }
    return names;
  }

  /** The last page that starts at or before `key`, or -1. */
  #pageOf(key: string): number {
    return this.#pages.findLastIndex(({ firstKey }) => firstKey <= key);
  }

  #load(page: number): Map<string, VolumeEntry> {
    let rows = this.#loaded.get(page);
    if (!rows) {
      const { start, end } = this.#pages[page] as Volume["pages"][number];
      rows = new Map(JSON.parse(new TextDecoder().decode(this.read(start, end))));
      this.#loaded.set(page, rows);
    }
    return rows;
  }
}
