import { BlobReader, BlobWriter, Uint8ArrayReader, ZipWriter } from "@zip.js/zip.js/lib/zip-core-custom.js";

/** A smaller file takes longer to set up for than to store. A larger one would hold up the page for seconds. */
const COMPRESSED_BYTES = { least: 4096, most: 8 * 1024 * 1024 };
/** Readers that stream, such as Java's, need the size of an uncompressed entry before its bytes. */
const UNCOMPRESSED = { level: 0, dataDescriptor: false };
/** Each read of a Blob is a round trip to another process, so those of small files overlap. */
const READS_AT_ONCE = 100;

export async function writeZip(
  files: Iterable<readonly [path: string, data: Blob, executable?: boolean]>,
): Promise<Blob> {
  const writer = new ZipWriter(new BlobWriter("application/zip"), { useWebWorkers: false });
  const { least, most } = COMPRESSED_BYTES;
  const all = [...files];
  for (let from = 0; from < all.length; from += READS_AT_ONCE) {
    const batch = all.slice(from, from + READS_AT_ONCE).map(async ([path, data, executable]) => ({
      path,
      reader:
        data.size < least
          ? new Uint8ArrayReader(new Uint8Array(await data.arrayBuffer()))
          : new BlobReader(data),
      options: { executable, ...((data.size < least || data.size > most) && UNCOMPRESSED) },
    }));
    for (const { path, reader, options } of await Promise.all(batch)) await writer.add(path, reader, options);
  }
  return writer.close();
}
