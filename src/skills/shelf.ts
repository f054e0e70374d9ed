import type { Entry } from "../core/files.ts";
import type { Store, StoredRecord } from "../storage/store.ts";
import type { Pack, PackFiles } from "./pack.ts";

const PACKS = "skills/pack/";
const DISABLED = "skills/disabled/";

/** The key has the digest, so a tab never reads one version's files for another version's skills. */
const filesKey = ({ id, digest }: Pack): string => `skills/files/${id}/${digest}`;

function blobIds(entries: Map<string, Entry>): string[] {
  return [...new Set([...entries.values()].flatMap((entry) => (entry.kind === "file" ? entry.blob : [])))];
}

/** The stored packs: for each, one record that lists its skills and one that lists its files. */
export class Shelf {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  async packs(): Promise<Pack[]> {
    return (await this.#store.list<Pack>(PACKS)).map(({ value }) => value);
  }

  /** The ids of the skills that are switched off. */
  async disabled(): Promise<Set<string>> {
    return new Set((await this.#store.list<string>(DISABLED)).map(({ value }) => value));
  }

  setEnabled(id: string, enabled: boolean): Promise<void> {
    const key = DISABLED + id;
    return this.#store.write(enabled ? { remove: [key] } : { put: [{ key, value: id }] });
  }

  /** Undefined when another tab has removed or updated the pack. */
  async files(pack: Pack): Promise<PackFiles | undefined> {
    const entries = await this.#store.get<Map<string, Entry>>(filesKey(pack));
    return entries && { entries, blobs: await this.#store.blobs(blobIds(entries)) };
  }

  /** In one write, saves packs that lost skills, deletes those with none left, and adds a new one. */
  async write(reduced: Pack[], added?: { pack: Pack; files: PackFiles }): Promise<void> {
    const put: StoredRecord[] = [];
    const remove: string[] = [];
    const removePrefix: string[] = [];
    for (const pack of reduced) {
      if (pack.skills.length > 0) put.push({ key: PACKS + pack.id, value: pack });
      else {
        remove.push(PACKS + pack.id);
        removePrefix.push(filesKey(pack));
      }
    }
    if (added) {
      const { pack, files } = added;
      put.push(
        { key: PACKS + pack.id, value: pack },
        { key: filesKey(pack), value: files.entries, blobs: blobIds(files.entries) },
      );
    }
    if (put.length + remove.length > 0)
      await this.#store.write({ put, remove, removePrefix, blobs: added?.files.blobs });
  }
}
