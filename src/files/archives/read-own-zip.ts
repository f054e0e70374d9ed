import { BlobReader, BlobWriter, ZipReader } from "@zip.js/zip.js/lib/zip-core-custom.js";
import { messageOf, SkilltabError } from "../../core/errors.ts";
import { formatBytes } from "../../core/limits.ts";

/** Reads a zip that Skilltab wrote. Unlike a skill's archive it may hold any name, and compress to any degree. */
export async function readOwnZip(
  zip: Blob,
  most: { bytes: number; files: number },
): Promise<Map<string, Blob>> {
  const files = new Map<string, Blob>();
  try {
    const entries = await new ZipReader(new BlobReader(zip), {
      useWebWorkers: false,
      checkCrc32: true,
    }).getEntries();
    if (
      entries.length > most.files ||
      entries.reduce((sum, entry) => sum + entry.uncompressedSize, 0) > most.bytes
    ) {
      throw new SkilltabError(
        "too-large",
        `This file holds more than the limit of ${formatBytes(most.bytes)} or ${most.files} files.`,
      );
    }
    for (const entry of entries)
      if (!entry.directory) files.set(entry.filename, await entry.getData(new BlobWriter()));
  } catch (error) {
    if (error instanceof SkilltabError) throw error;
    throw new SkilltabError(
      "archive-damaged",
      `This file is not a zip, or it is damaged (${messageOf(error)}).`,
    );
  }
  return files;
}
