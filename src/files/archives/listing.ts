import type { FileData } from "../../core/files.ts";
import { formatBytes, type Limits } from "../../core/limits.ts";
import { toBytes } from "../contents.ts";
import { Refusal, tooLarge } from "./refusal.ts";

export type Item =
  | { kind: "file"; bytes: Uint8Array<ArrayBuffer>; executable: boolean }
  | { kind: "link"; target: string }
  | { kind: "dir" };

/** What an archive or folder holds, by checked relative path. */
export type Items = Map<string, Item>;

interface Progress {
  done: number;
  total: number;
}

export type OnProgress = (progress: Progress) => void;

const CLUTTER = /(^|\/)(__MACOSX|__pycache__|\.git|\.DS_Store|Thumbs\.db|desktop\.ini|\._[^/]*)(\/|$)/;

/** What operating systems and tools leave in a folder. */
export function isClutter(path: string): boolean {
  return CLUTTER.test(path);
}

/** Windows writes backslashes, and macOS writes "é" as two characters. */
export function portablePath(path: string): string {
  return path.replaceAll("\\", "/").normalize("NFC");
}

export function isAbsolute(path: string): boolean {
  return /^(\/|[a-z]:\/)/i.test(path);
}

export function sizeOf(data: FileData): number {
  if (typeof data === "string") return data.length;
  return data instanceof Blob ? data.size : data.byteLength;
}

/** Collects the items of one archive or folder. Every name and size passes through here, whatever the format. */
export class Listing {
  readonly items: Items = new Map();
  readonly #limits: Limits;
  readonly #packedBytes: number;
  #count = 0;
  #bytes = 0;

  constructor(limits: Limits, packedBytes = Number.POSITIVE_INFINITY) {
    this.#limits = limits;
    this.#packedBytes = packedBytes;
  }

  /** Checks an entry before its bytes are read. Returns its path, or nothing if it is to be left out. */
  admit(name: string, size: number): string | undefined {
    const { archiveEntries, pathLength } = this.#limits;
    if (++this.#count > archiveEntries) {
      const message = `There are more than the limit of ${archiveEntries} files. Pack only the skills that you need.`;
      throw new Refusal("too-many-files", message);
    }
    if (name.length > pathLength) {
      const message = `A path is longer than the limit of ${pathLength} characters.`;
      throw new Refusal("unsafe-path", message, name.slice(0, 200));
    }
    const portable = portablePath(name);
    const parts = portable.split("/").filter((part) => part !== "" && part !== ".");
    if (isAbsolute(portable) || parts.includes("..") || name.includes("\0")) {
      const message = `The path ${JSON.stringify(name)} could lead outside the pack. Pack the folder again with plain relative paths.`;
      throw new Refusal("unsafe-path", message, name);
    }
    const path = parts.join("/");
    if (path === "" || isClutter(path)) return undefined;
    this.#bytes += size;
    this.checkSize(this.#bytes);
    return path;
  }

  checkSize(bytes: number): void {
    const { unpackedBytes, compressionRatio, compressionRatioFloorBytes } = this.#limits;
    if (bytes > compressionRatioFloorBytes && bytes > this.#packedBytes * compressionRatio) {
      const message = `This archive of ${formatBytes(this.#packedBytes)} unpacks to over ${compressionRatio} times its size, like a zip bomb. If you trust it, unpack it and add the folder.`;
      throw new Refusal("archive-bomb", message);
    }
    if (bytes > unpackedBytes) throw tooLarge("The unpacked content", unpackedBytes);
  }

  add(path: string, item: Item): void {
    const other = this.items.get(path);
    if (other && (other.kind !== "dir" || item.kind !== "dir")) {
      throw new Refusal("path-conflict", `There are two entries named ${path}. Pack the folder again.`, path);
    }
    this.items.set(path, item);
  }
}

const PARALLEL_READS = 16;

/** Runs `read` on a few of `jobs` at a time, and starts no more after a failure. */
export async function readAll<T>(
  jobs: readonly T[],
  read: (job: T) => Promise<void>,
  onProgress?: OnProgress,
): Promise<void> {
  const waiting = jobs.toReversed();
  let done = 0;
  const work = async () => {
    for (let job = waiting.pop(); job !== undefined; job = waiting.pop()) {
      await read(job);
      done++;
      onProgress?.({ done, total: jobs.length });
    }
  };
  try {
    await Promise.all(Array.from({ length: PARALLEL_READS }, work));
  } finally {
    waiting.length = 0;
  }
}

/** Lists loose files, such as a dropped folder. A name that ends with a slash is an empty folder. */
export async function listFiles(
  files: Record<string, FileData>,
  limits: Limits,
  onProgress?: OnProgress,
): Promise<Items> {
  const listing = new Listing(limits);
  const jobs = Object.entries(files).flatMap(([name, data]) => {
    const path = listing.admit(name, sizeOf(data));
    return path ? [{ path, data, isFolder: name.endsWith("/") }] : [];
  });
  await readAll(
    jobs,
    async ({ path, data, isFolder }) => {
      const bytes = await toBytes(data).catch(() => {
        throw new Refusal("unreadable", `${path} could not be read. If it was moved, add it again.`, path);
      });
      listing.add(path, isFolder ? { kind: "dir" } : { kind: "file", bytes, executable: false });
    },
    onProgress,
  );
  return listing.items;
}
