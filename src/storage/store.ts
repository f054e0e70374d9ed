/** Raise this with a tested migration whenever a stored record changes shape. */
export const FORMAT_VERSION = 1;

export interface StoredRecord<T = unknown> {
  key: string;
  /** Anything that `structuredClone` copies. */
  value: T;
  /**
   * The blobs that this record keeps alive. A blob that no record names is deleted. A record that may replace one
   * with blobs has the list even when it is empty.
   */
  blobs?: string[];
}

/** Applied whole or not at all: removals first, then puts. */
export interface Batch {
  put?: StoredRecord[];
  /** New blobs, by id. */
  blobs?: ReadonlyMap<string, Blob>;
  remove?: string[];
  removePrefix?: string[];
  /** True if it goes past the owners of its keys, as a restore does: this tab's watchers hear of it too. */
  isForeign?: boolean;
}

/** Keyed records and content-addressed blobs. A failure is a `SkilltabError` with a `storage-…` code. */
export interface Store {
  get<T>(key: string): Promise<T | undefined>;
  /** Sorted by key. */
  list<T>(prefix: string): Promise<StoredRecord<T>[]>;
  /** Ids that are not stored are left out. */
  blobs(ids: Iterable<string>): Promise<Map<string, Blob>>;
  write(batch: Batch): Promise<void>;
  /** Calls `listener` after another tab has written under `prefix`. Returns a function that stops it. */
  watch(prefix: string, listener: () => void): () => void;
  close(): Promise<void>;
}

/** A stored Blob is a file of its own, which takes several times as long to write as bytes in the database. */
export const INLINE_BYTES = 60 * 1024;
