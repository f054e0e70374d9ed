import type { Batch, Store, StoredRecord } from "./store.ts";
import { touchedBy, Watchers } from "./watchers.ts";

/** The store of an agent without `storage`: it lasts as long as the agent. */
export class MemoryStore implements Store {
  readonly #watchers = new Watchers();
  readonly #records = new Map<string, StoredRecord>();
  readonly #blobs = new Map<string, { blob: Blob; users: number }>();

  async get<T>(key: string): Promise<T | undefined> {
    return this.#records.get(key)?.value as T | undefined;
  }

  async list<T>(prefix: string): Promise<StoredRecord<T>[]> {
    return this.#keys(prefix)
      .sort()
      .map((key) => this.#records.get(key) as StoredRecord<T>);
  }

  async blobs(ids: Iterable<string>): Promise<Map<string, Blob>> {
    const found = new Map<string, Blob>();
    for (const id of ids) {
      const held = this.#blobs.get(id);
      if (held) found.set(id, held.blob);
    }
    return found;
  }

  async write(batch: Batch): Promise<void> {
    const { put = [], blobs = new Map(), remove = [], removePrefix = [] } = batch;
    for (const [id, blob] of blobs) if (!this.#blobs.has(id)) this.#blobs.set(id, { blob, users: 0 });
    const touched = new Set(blobs.keys());
    const count = (record: StoredRecord | undefined, change: number) => {
      for (const id of record?.blobs ?? []) {
        const held = this.#blobs.get(id);
        if (held) held.users += change;
        touched.add(id);
      }
    };
    for (const key of [...remove, ...removePrefix.flatMap((prefix) => this.#keys(prefix))]) {
      count(this.#records.get(key), -1);
      this.#records.delete(key);
    }
    for (const record of put) {
      count(this.#records.get(record.key), -1);
      count(record, 1);
      this.#records.set(record.key, record);
    }
    for (const id of touched) if (this.#blobs.get(id)?.users === 0) this.#blobs.delete(id);
    if (batch.isForeign) this.#watchers.tell(touchedBy(batch));
  }

  watch(prefix: string, listener: () => void): () => void {
    return this.#watchers.add(prefix, listener);
  }

  async close(): Promise<void> {
    this.#records.clear();
    this.#blobs.clear();
  }

  #keys(prefix: string): string[] {
    return [...this.#records.keys()].filter((key) => key.startsWith(prefix));
  }
}
