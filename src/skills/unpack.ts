import type { FileData } from "../core/files.ts";
import type { Limits } from "../core/limits.ts";
import type { ArchiveFormat } from "../files/archives/format.ts";
import { type Items, listFiles, type OnProgress } from "../files/archives/listing.ts";
import { listTar } from "../files/archives/tar.ts";
import { listZip } from "../files/archives/zip.ts";
import type { PackReading, Provenance } from "./pack.ts";
import { readPack } from "./read-pack.ts";

export type Packed =
  { format: ArchiveFormat; blob: Blob } | { format: "files"; files: Record<string, FileData> };

function list(packed: Packed, limits: Limits, onProgress?: OnProgress): Promise<Items> {
  if (packed.format === "files") return listFiles(packed.files, limits, onProgress);
  if (packed.format === "zip") return listZip(packed.blob, limits, onProgress);
  return listTar(packed.blob, packed.format === "gzip", limits, onProgress);
}

/** The import worker's whole job. Progress is reported once per hundredth. */
export function unpack(
  packed: Packed,
  provenance: Provenance,
  limits: Limits,
  onProgress?: OnProgress,
): Promise<PackReading> {
  let reported = -1;
  const listing = list(packed, limits, (progress) => {
    const percent = Math.floor((100 * progress.done) / progress.total);
    if (percent > reported) onProgress?.(progress);
    reported = percent;
  });
  return readPack(listing, provenance, limits);
}
