/** A file's bytes are `size` bytes at `offset` of the stored blob `blob`; `hash` is their SHA-256. */
export interface StoredFile {
  kind: "file";
  hash: string;
  size: number;
  blob: string;
  offset: number;
  /** Milliseconds since the epoch. */
  mtime?: number;
  executable?: boolean;
}

/** Folders that hold something need no entry. `removed` hides a path of a lower layer. */
export type Entry = StoredFile | { kind: "dir" } | { kind: "link"; target: string } | { kind: "removed" };

export type FileData = string | Uint8Array | ArrayBuffer | Blob;

export interface FileInfo {
  path: string;
  size: number;
}
