import {
  type Entry,
  Uint8ArrayReader,
  Uint8ArrayWriter,
  WARNING_TRAILING_CENTRAL_DIRECTORY_DATA,
  ZipReader,
} from "@zip.js/zip.js/lib/zip-core-custom.js";
import type { Limits } from "../../core/limits.ts";
import { toBytes } from "../contents.ts";
import { type Item, type Items, Listing, type OnProgress, readAll } from "./listing.ts";
import { damaged, Refusal } from "./refusal.ts";

const STORED = 0;
const DEFLATED = 8;

/** A zip does not say which code page its names use. Two high bytes in this range are a common Chinese character. */
function hasGbkName({ filenameUTF8, rawFilename: raw }: Entry): boolean {
  return !filenameUTF8 && raw.some((byte, at) => byte >= 0xb0 && byte <= 0xf7 && (raw[at + 1] ?? 0) >= 0xa1);
}

function checkReadable({ encrypted, compressionMethod }: Entry, path: string): void {
  if (encrypted) {
    const message = "The zip is encrypted. Unpack it with its password, then add the folder.";
    throw new Refusal("archive-encrypted", message, path);
  }
  if (compressionMethod !== STORED && compressionMethod !== DEFLATED) {
    const message = `The zip uses compression method ${compressionMethod}; only Deflate can be read. Unpack it, then add the folder.`;
    throw new Refusal("unsupported-format", message, path);
  }
}

async function readEntry(entry: Entry): Promise<Item> {
  if (entry.directory || (entry.filename.endsWith("\\") && entry.uncompressedSize === 0)) {
    if (entry.crc32) throw new Error(`the folder ${entry.filename} has content`);
    return { kind: "dir" };
  }
  const bytes = await entry.getData(new Uint8ArrayWriter(entry.uncompressedSize || 1));
  if (entry.symlink) return { kind: "link", target: new TextDecoder().decode(bytes) };
  return { kind: "file", bytes, executable: entry.executable };
}

/** Every name and declared size is checked before anything is inflated; zip.js holds each file to its size. */
export async function listZip(blob: Blob, limits: Limits, onProgress?: OnProgress): Promise<Items> {
  const listing = new Listing(limits, blob.size);
  try {
    // One read of the whole file: reading a Blob entry by entry costs far more than inflating.
    const reader = new ZipReader(new Uint8ArrayReader(await toBytes(blob)), {
      useWebWorkers: false,
      checkCrc32: true,
      // No checksum covers a name, but a zip holds each one twice.
      checkLocalFilename: true,
      filenameValidation: "tolerant",
    });
    const entries: Entry[] = [];
    for await (const entry of reader.getEntriesGenerator()) {
      if (entries.push(entry) > limits.archiveEntries) break;
    }
    if (reader.warnings?.some(({ reason }) => reason === WARNING_TRAILING_CENTRAL_DIRECTORY_DATA))
      throw new Error("its list of files goes on past its end");
    // Entries that share their bytes would each inflate them again.
    if (entries.reduce((sum, { compressedSize }) => sum + compressedSize, 0) > blob.size)
      throw new Error("its entries are larger than itself");
    const gbk = entries.some(hasGbkName) && new TextDecoder("gbk");
    const jobs = entries.flatMap((entry) => {
      const name = gbk && !entry.filenameUTF8 ? gbk.decode(entry.rawFilename) : entry.filename;
      const path = listing.admit(name, entry.uncompressedSize);
      if (!path) return [];
      checkReadable(entry, path);
      return [{ path, entry }];
    });
    await readAll(jobs, async ({ path, entry }) => listing.add(path, await readEntry(entry)), onProgress);
  } catch (error) {
    throw damaged(error);
  }
  return listing.items;
}
