import { BlobReader, BlobWriter, ZipWriter } from "@zip.js/zip.js/lib/zip-core-custom.js";

export async function writeZip(
  files: Iterable<readonly [path: string, data: Blob, executable?: boolean]>,
): Promise<Blob> {
  const writer = new ZipWriter(new BlobWriter("application/zip"), { useWebWorkers: false });
  for (const [path, data, executable] of files) await writer.add(path, new BlobReader(data), { executable });
  return writer.close();
}
