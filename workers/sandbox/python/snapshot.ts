/** A heap image without its empty pages, which are half of it and cost as much to copy as full ones. */
import type { Copy } from "../shared-bytes.ts";
import type { SnapshotConfig } from "./module.ts";

const PAGE_BYTES = 4096;

interface Header {
  heapBytes: number;
  runs: [start: number, end: number][];
  config: SnapshotConfig;
}

export function packSnapshot(heap: Uint8Array, config: SnapshotConfig): ArrayBuffer {
  const words = new Uint32Array(heap.buffer);
  const runs: Header["runs"] = [];
  for (let start = 0; start < heap.length; start += PAGE_BYTES) {
    if (!words.subarray(start / 4, (start + PAGE_BYTES) / 4).some(Boolean)) continue;
    const last = runs.at(-1);
    if (last?.[1] === start) last[1] += PAGE_BYTES;
    else runs.push([start, start + PAGE_BYTES]);
  }
  const header = new TextEncoder().encode(
    JSON.stringify({ heapBytes: heap.length, runs, config } satisfies Header),
  );
  let at = 4 + header.length;
  const packed = new Uint8Array(runs.reduce((size, [start, end]) => size + end - start, at));
  new DataView(packed.buffer).setUint32(0, header.length);
  packed.set(header, 4);
  for (const [start, end] of runs) {
    packed.set(heap.subarray(start, end), at);
    at += end - start;
  }
  return packed.buffer;
}

/** `grow` gives a heap of at least that size in which nothing but the module's start-up has run. */
export function restoreSnapshot(
  copy: Copy,
  grow: (bytes: number) => Uint8Array,
  usedBytes: number,
): SnapshotConfig {
  // The header is read by way of the heap's start, which the restore then overwrites.
  copy(0, 0, 4);
  let at = 4 + new DataView(grow(0).buffer).getUint32(0);
  copy(0, 0, at);
  const { heapBytes, runs, config }: Header = JSON.parse(new TextDecoder().decode(grow(0).subarray(4, at)));
  const heap = grow(heapBytes);
  let done = 0;
  for (const [start, end] of runs) {
    // Start-up may have written to pages that were empty again by the time of the snapshot.
    if (done < usedBytes) heap.fill(0, done, Math.min(start, usedBytes));
    copy(start, at, end - start);
    at += end - start;
    done = end;
  }
  return config;
}
