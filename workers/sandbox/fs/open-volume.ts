import { BLOCK_BYTES, type Volume, VolumeReader } from "../../../src/sandbox/volume.ts";

const KEPT_BLOCKS = 8;
/** After so many small reads inside one block, more are likely, as when a folder is searched. */
const READS_BEFORE_BLOCK = 8;

const read = (blob: Blob) => new Uint8Array(new FileReaderSync().readAsArrayBuffer(blob));

/** Each read of a Blob is a round trip to another process, so `byBlocks` suits files that are read in runs. */
export function openVolume({ blob, blocks, pages }: Volume, byBlocks = false): VolumeReader {
  const kept = new Map<number, Uint8Array>();
  const reads = new Map<number, number>();
  const isBusy = (from: number) => {
    if (kept.has(from)) return true;
    const count = ((reads.get(from) ?? 0) + 1) % READS_BEFORE_BLOCK;
    reads.set(from, count);
    return count === 0;
  };
  return new VolumeReader(pages, (start, end) => {
    const isSmall = end - start < BLOCK_BYTES / READS_BEFORE_BLOCK;
    if (!byBlocks && !blocks && !(isSmall && isBusy(start - (start % BLOCK_BYTES))))
      return read(blob.slice(start, end));
    const bytes = new Uint8Array(end - start);
    for (let from = start - (start % BLOCK_BYTES); from < end; from += BLOCK_BYTES) {
      const block =
        kept.get(from) ?? read(blocks?.[from / BLOCK_BYTES] ?? blob.slice(from, from + BLOCK_BYTES));
      kept.delete(from);
      kept.set(from, block);
      if (kept.size > KEPT_BLOCKS) kept.delete(kept.keys().next().value as number);
      bytes.set(block.subarray(Math.max(start - from, 0), end - from), Math.max(from - start, 0));
    }
    return bytes;
  });
}
