/**
 * Read-only bytes that workers share. A buffer is copied for each worker, and a SharedArrayBuffer needs special headers,
 * but a compiled WebAssembly module crosses by reference. So the bytes travel as a module's data segment.
 */
import type { SharedBytes } from "../../src/sandbox/protocol.ts";

/** Copies `length` of the bytes, starting at `from`, to the address `to`. */
export type Copy = (to: number, from: number, length: number) => void;

/**
 * (module (import "a" "m" (memory 0))
 *   (func (export "c") (param i32 i32 i32) (memory.init 0 (local.get 0) (local.get 1) (local.get 2))))
 */
const BEFORE_DATA = [
  [0, 97, 115, 109, 1, 0, 0, 0],
  [1, 7, 1, 0x60, 3, 0x7f, 0x7f, 0x7f, 0],
  [2, 8, 1, 1, 97, 1, 109, 2, 0, 0],
  [3, 2, 1, 0],
  [7, 5, 1, 1, 99, 0, 0],
  [12, 1, 1],
  [10, 14, 1, 12, 0, 0x20, 0, 0x20, 1, 0x20, 2, 0xfc, 8, 0, 0, 0x0b],
].flat();

/** LEB128, padded to five bytes. */
const encoded = (size: number): number[] =>
  [0, 7, 14, 21, 28].map((shift) => ((size >>> shift) & 0x7f) | (shift < 28 ? 0x80 : 0));

export async function shareBytes(blob: Blob): Promise<SharedBytes> {
  const { size } = blob;
  const onePassiveSegment = [1, 1, ...encoded(size)];
  const head = [...BEFORE_DATA, 11, ...encoded(onePassiveSegment.length + size), ...onePassiveSegment];
  const binary = await new Blob([new Uint8Array(head), blob]).arrayBuffer();
  return { module: await WebAssembly.compile(binary), size };
}

export async function openBytes({ module }: SharedBytes, memory: WebAssembly.Memory): Promise<Copy> {
  return (await WebAssembly.instantiate(module, { a: { m: memory } })).exports.c as Copy;
}
