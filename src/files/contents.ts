import type { FileData, StoredFile } from "../core/files.ts";

/** Browsers pay per blob, so files below this size share one. */
const OWN_BLOB_BYTES = 256 * 1024;

export function toHex(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export async function toBytes(data: FileData): Promise<Uint8Array<ArrayBuffer>> {
  if (typeof data === "string") return new TextEncoder().encode(data);
  if (data instanceof Uint8Array) return data as Uint8Array<ArrayBuffer>;
  return new Uint8Array(data instanceof Blob ? await data.arrayBuffer() : data);
}

export function byteLength(data: FileData): number {
  if (typeof data === "string") return new TextEncoder().encode(data).length;
  return data instanceof Blob ? data.size : data.byteLength;
}

export async function sha256(data: FileData): Promise<string> {
  return toHex(new Uint8Array(await crypto.subtle.digest("SHA-256", await toBytes(data))));
}

export interface Bundle {
  files: Map<string, StoredFile>;
  blobs: Map<string, Blob>;
}

/** Hashes files and lays them into blobs that are named by content. Equal files are laid once. */
export async function bundleFiles(input: Iterable<readonly [string, FileData]>): Promise<Bundle> {
  const hashed = await Promise.all(
    Array.from(input, async ([path, data]) => {
      const bytes = await toBytes(data);
      return { path, bytes, hash: await sha256(bytes) };
    }),
  );
  const blobs = new Map<string, Blob>();
  const offsets = new Map<string, number>();
  const shared: Uint8Array<ArrayBuffer>[] = [];
  let sharedSize = 0;
  for (const { bytes, hash } of hashed) {
    if (blobs.has(hash) || offsets.has(hash)) continue;
    if (bytes.length >= OWN_BLOB_BYTES) {
      blobs.set(hash, new Blob([bytes]));
    } else {
      offsets.set(hash, sharedSize);
      shared.push(bytes);
      sharedSize += bytes.length;
    }
  }
  const sharedId = `b${await sha256([...offsets.keys()].join())}`;
  if (shared.length > 0) blobs.set(sharedId, new Blob(shared));
  const files = new Map<string, StoredFile>();
  for (const { path, bytes, hash } of hashed) {
    const offset = offsets.get(hash);
    const blob = offset === undefined ? hash : sharedId;
    files.set(path, { kind: "file", hash, size: bytes.length, blob, offset: offset ?? 0 });
  }
  return { files, blobs };
}

/** Cuts one file out of the blob that `file.blob` names. */
export function sliceFile(file: StoredFile, blob: Blob): Blob {
  return blob.slice(file.offset, file.offset + file.size);
}
