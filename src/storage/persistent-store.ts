import { get, getMany, keys, promisifyRequest, type UseStore } from "idb-keyval";
import { messageOf, SkilltabError } from "../core/errors.ts";
import { type Batch, FORMAT_VERSION, INLINE_BYTES, type Store, type StoredRecord } from "./store.ts";
import { touchedBy, Watchers } from "./watchers.ts";

const FREEING_SECONDS = 8;

/**
 * Chromium counts a deleted blob against the quota until two seconds after the page's last handle to it is
 * collected. An idle page may never collect, but a large allocation makes it, and costs nothing while untouched.
 */
async function awaitCollection(): Promise<void> {
  // Passed to the timer, since a minifier drops an unused allocation.
  await new Promise((resolve) => setTimeout(resolve, 1000, new ArrayBuffer(128 * 1024 * 1024)));
}

async function toStored([id, blob]: [string, Blob]): Promise<[string, Blob | ArrayBuffer]> {
  return [id, blob.size <= INLINE_BYTES ? await blob.arrayBuffer() : blob];
}

const toBlob = (stored: Blob | ArrayBuffer): Blob => (stored instanceof Blob ? stored : new Blob([stored]));

function startingWith(prefix: string): IDBKeyRange {
  // Arrays sort after all strings; the empty prefix has no next string.
  const next = prefix && prefix.slice(0, -1) + String.fromCharCode(prefix.charCodeAt(prefix.length - 1) + 1);
  return IDBKeyRange.bound(prefix, next || [], false, true);
}

function explain(error: unknown): never {
  const options = { cause: error };
  switch ((error as DOMException | undefined)?.name) {
    case "QuotaExceededError":
      throw new SkilltabError(
        "storage-full",
        "The browser's storage is full, so this was not saved. Delete conversations or skills, then try again.",
        options,
      );
    case "VersionError":
      throw new SkilltabError(
        "storage-too-new",
        "This data was saved by a newer Skilltab and was left untouched. Reload to get that version.",
        options,
      );
    default:
      throw new SkilltabError(
        "storage-unavailable",
        `The browser's storage cannot be used (${messageOf(error)}). Allow site data for this page and reload.`,
        options,
      );
  }
}

/** A store in IndexedDB. The database's version is the format version, so an old release never opens newer data. */
export class PersistentStore implements Store {
  readonly #db: IDBDatabase;
  readonly #watchers = new Watchers();
  #otherTabs: BroadcastChannel | undefined;
  #hasDeletedBlobs = false;

  private constructor(db: IDBDatabase) {
    this.#db = db;
    this.#otherTabs = new BroadcastChannel(db.name);
    this.#otherTabs.onmessage = ({ data }) => this.#watchers.tell(data);
    db.onversionchange = () => void this.close();
  }

  static async open(name: string): Promise<PersistentStore> {
    try {
      const request = indexedDB.open(`skilltab:${name}`, FORMAT_VERSION);
      request.onupgradeneeded = () => {
        const records = request.result.createObjectStore("records", { keyPath: "key" });
        records.createIndex("blobs", "blobs", { multiEntry: true });
        request.result.createObjectStore("blobs");
      };
      return new PersistentStore(await promisifyRequest(request));
    } catch (error) {
      explain(error);
    }
  }

  #use(table: "records" | "blobs"): UseStore {
    return async (mode, callback) => callback(this.#db.transaction(table, mode).objectStore(table));
  }

  async get<T>(key: string): Promise<T | undefined> {
    return (await get<{ value: T }>(key, this.#use("records")).catch(explain))?.value;
  }

  list<T>(prefix: string): Promise<StoredRecord<T>[]> {
    const use = this.#use("records");
    return use("readonly", (records) => promisifyRequest(records.getAll(startingWith(prefix)))).catch(
      explain,
    );
  }

  async blobs(ids: Iterable<string>): Promise<Map<string, Blob>> {
    const wanted = [...new Set(ids)];
    const found = await getMany<Blob | ArrayBuffer | undefined>(wanted, this.#use("blobs")).catch(explain);
    return new Map(wanted.flatMap((id, index) => (found[index] ? [[id, toBlob(found[index])]] : [])));
  }

  async write(batch: Batch): Promise<void> {
    const blobs = await Promise.all(Array.from(batch.blobs ?? [], toStored)).catch(explain);
    const released = await this.#makingRoom(() => this.#apply(batch, blobs)).catch(explain);
    const touched = touchedBy(batch);
    this.#otherTabs?.postMessage(touched);
    if (batch.isForeign) this.#watchers.tell(touched);
    for (const id of batch.put?.flatMap((record) => record.blobs ?? []) ?? []) released.delete(id);
    if (released.size === 0) return;
    const freeing = this.#deleteIfUnused(released);
    // Removing is how users make room. Other writes need not wait: the next transaction queues behind this one.
    if (batch.removePrefix?.length) await freeing;
  }

  watch(prefix: string, listener: () => void): () => void {
    return this.#watchers.add(prefix, listener);
  }

  async close(): Promise<void> {
    this.#otherTabs?.close();
    this.#otherTabs = undefined;
    this.#db.close();
  }

  /** Tries `write` again while space may still come free. */
  async #makingRoom<T>(write: () => Promise<T>): Promise<T> {
    for (let attempt = 0; ; attempt++) {
      try {
        return await write();
      } catch (error) {
        if ((error as DOMException | undefined)?.name !== "QuotaExceededError") throw error;
        // A tab that closed right after a write has left the blobs that it released.
        if (attempt === 0) await this.#deleteIfUnused(await keys<string>(this.#use("blobs")));
        if (attempt === FREEING_SECONDS) this.#hasDeletedBlobs = false;
        if (!this.#hasDeletedBlobs) throw error;
        await awaitCollection();
      }
    }
  }

  /** Gives the blobs that the replaced and removed records named. */
  async #apply(
    { put = [], remove = [], removePrefix = [] }: Batch,
    blobs: [string, Blob | ArrayBuffer][],
  ): Promise<Set<string>> {
    const gone = [...remove, ...removePrefix.map(startingWith)];
    const replaced = put.flatMap((record) => (record.blobs ? record.key : []));
    let before: IDBRequest<StoredRecord[]>[] = [];
    await this.#change((records, blobTable) => {
      before = [...gone, ...replaced].map((query) => records.getAll(query));
      // When Chromium aborts for the quota, an unhandled error of these would replace that reason with its own.
      for (const request of before) request.onerror = (event) => event.preventDefault();
      for (const query of gone) records.delete(query);
      for (const record of put) records.put(record satisfies StoredRecord);
      for (const [id, blob] of blobs) blobTable.put(blob, id);
      // This saves a round trip, but Chromium may then complete before a large read has arrived.
      if (before.length === 0) records.transaction.commit();
    });
    return new Set(before.flatMap(({ result }) => result?.flatMap((record) => record.blobs ?? []) ?? []));
  }

  /** One transaction, so another tab cannot name a blob between the count and the deletion. */
  #deleteIfUnused(ids: Iterable<string>): Promise<void> {
    return this.#change((records, blobs) => {
      for (const id of ids) {
        const user = records.index("blobs").getKey(id);
        user.onsuccess = () => {
          if (user.result !== undefined) return;
          blobs.delete(id);
          this.#hasDeletedBlobs = true;
        };
      }
    }).catch((error) => console.warn("Skilltab could not free unused storage.", error));
  }

  async #change(steps: (records: IDBObjectStore, blobs: IDBObjectStore) => void): Promise<void> {
    const transaction = this.#db.transaction(["records", "blobs"], "readwrite");
    try {
      steps(transaction.objectStore("records"), transaction.objectStore("blobs"));
    } catch (error) {
      transaction.abort();
      throw error;
    }
    await new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
    });
  }
}
