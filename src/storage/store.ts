/** Raise this with a tested migration whenever a stored record changes shape. */
export const FORMAT_VERSION = 1;

export interface StoredRecord {
  key: string;
  /** Anything that `structuredClone` copies. */
  value: unknown;
  /** The blobs that this record keeps alive. A blob that no record names is deleted. */
  blobs?: string[];
}

/** Applied whole or not at all: removals first, then puts. */
export interface Batch {
  put?: StoredRecord[];
  /** New blobs, by id. */
  blobs?: ReadonlyMap<string, Blob>;
  remove?: string[];
  removePrefix?: string[];
}

/** Keyed records and content-addressed blobs. A failure is a `SkilltabError` with a `storage-…` code. */
export interface Store {
  get<T>(key: string): Promise<T | undefined>;
  /** Sorted by key. */
  list<T>(prefix: string): Promise<{ key: string; value: T }[]>;
  /** Ids that are not stored are left out. */
  blobs(ids: Iterable<string>): Promise<Map<string, Blob>>;
  write(batch: Batch): Promise<void>;
  close(): Promise<void>;
}
