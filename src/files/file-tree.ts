import { SkilltabError } from "../core/errors.ts";
import type { Entry, FileData, StoredFile } from "../core/files.ts";
import { formatBytes, type Limits } from "../core/limits.ts";
import { INLINE_BYTES, type Store, type StoredRecord } from "../storage/store.ts";
import { bundleFiles, byteLength, sliceFile } from "./contents.ts";

/** What becomes of one path. `null` forgets it. */
export type Change =
  { kind: "file"; data: FileData; mtime?: number; executable?: boolean } | Exclude<Entry, StoredFile> | null;

/** Changes that are checked and hashed but not yet saved. */
export interface Staged {
  tree: FileTree;
  entries: Map<string, Entry | null>;
  blobs: Map<string, Blob>;
}

const sizeOf = (entry: Entry | null | undefined): number => (entry?.kind === "file" ? entry.size : 0);

/** Stored files by absolute sandbox path, one record each, so a change costs only what it touches. */
export class FileTree {
  readonly #store: Store;
  readonly #prefix: string;
  readonly #limits: Limits;
  readonly #entries = new Map<string, Entry>();
  readonly #blobs = new Map<string, Blob>();
  readonly #blobUsers = new Map<string, number>();
  readonly #unwatch: () => void;
  #bytes = 0;
  #loading: Promise<void> | undefined;
  /** A new object after every change, so that what a WeakMap keeps under it is let go with its blobs. */
  revision = {};

  private constructor(store: Store, prefix: string, limits: Limits) {
    this.#store = store;
    this.#prefix = prefix;
    this.#limits = limits;
    this.#unwatch = store.watch(`${prefix}/`, () => (this.#loading = undefined));
  }

  /** The record of a path has the key `prefix + path`. */
  static async open(store: Store, prefix: string, limits: Limits): Promise<FileTree> {
    const tree = new FileTree(store, prefix, limits);
    await tree.refresh();
    return tree;
  }

  /** Catches up with other tabs. It costs nothing unless one has written here. */
  refresh(): Promise<void> {
    const load = async (): Promise<void> => {
      const { revision } = this;
      const records = await this.#store.list<Entry>(`${this.#prefix}/`);
      const blobs = await this.#store.blobs(
        records.flatMap(({ value }) => (value.kind === "file" ? value.blob : [])),
      );
      // A commit meanwhile is missing from what was read.
      if (revision !== this.revision) return load();
      const entries = new Map<string, Entry | null>(Array.from(this.#entries.keys(), (path) => [path, null]));
      for (const { key, value } of records) entries.set(key.slice(this.#prefix.length), value);
      this.#apply(entries, blobs);
    };
    this.#loading ??= load().catch((error) => {
      this.#loading = undefined;
      throw error;
    });
    return this.#loading;
  }

  /** Lets go of the blobs, whose space the browser cannot free while they are held. */
  close(): void {
    this.#unwatch();
    this.#blobs.clear();
    this.revision = {};
  }

  get entries(): ReadonlyMap<string, Entry> {
    return this.#entries;
  }

  get blobs(): ReadonlyMap<string, Blob> {
    return this.#blobs;
  }

  read(path: string): Blob | undefined {
    const entry = this.#entries.get(path);
    if (entry?.kind !== "file") return undefined;
    const blob = this.#blobs.get(entry.blob);
    return blob && sliceFile(entry, blob);
  }

  /** Throws past the quota, before any file is read. */
  async stage(changes: ReadonlyMap<string, Change>): Promise<Staged> {
    this.#checkQuota(changes);
    const { files, blobs } = await bundleFiles(
      [...changes].flatMap(([path, change]) =>
        change?.kind === "file" ? [[path, change.data] as const] : [],
      ),
    );
    const entries = new Map<string, Entry | null>();
    for (const [path, change] of changes) {
      if (change?.kind !== "file") entries.set(path, change);
      else {
        const { mtime = Date.now(), executable = false } = change;
        entries.set(path, { ...(files.get(path) as StoredFile), mtime, executable });
      }
    }
    return { tree: this, entries, blobs };
  }

  /** Saves changes to trees of one store together, with any other `records`: all or none. */
  static async commit(stages: Staged[], records: StoredRecord[] = []): Promise<void> {
    const [first] = stages;
    if (!first || (records.length === 0 && stages.every(({ entries }) => entries.size === 0))) return;
    const blobs = new Map(stages.flatMap((stage) => [...stage.blobs]));
    const batch = { put: [...records], remove: [] as string[], blobs };
    for (const { tree, entries } of stages) {
      for (const [path, entry] of entries) {
        const key = tree.#prefix + path;
        if (entry === null) batch.remove.push(key);
        else batch.put.push({ key, value: entry, blobs: entry.kind === "file" ? [entry.blob] : [] });
      }
    }
    const store = first.tree.#store;
    await store.write(batch);
    // The store's own copies of large blobs may lie on disk, which frees the memory of ours.
    const hasLarge = [...blobs.values()].some(({ size }) => size > INLINE_BYTES);
    const saved = hasLarge ? await store.blobs(blobs.keys()).catch(() => blobs) : blobs;
    for (const { tree, entries } of stages) if (entries.size > 0) tree.#apply(entries, saved);
  }

  #checkQuota(changes: ReadonlyMap<string, Change>): void {
    let bytes = this.#bytes;
    let count = this.#entries.size;
    for (const [path, change] of changes) {
      bytes += (change?.kind === "file" ? byteLength(change.data) : 0) - sizeOf(this.#entries.get(path));
      count += Number(change !== null) - Number(this.#entries.has(path));
    }
    const { workspaceBytes, workspaceFiles } = this.#limits;
    if (bytes > workspaceBytes && bytes > this.#bytes) {
      const message = `The files would take more than the limit of ${formatBytes(workspaceBytes)}. Delete some first.`;
      throw new SkilltabError("workspace-too-large", message);
    }
    if (count > workspaceFiles && count > this.#entries.size) {
      const message = `There would be more than the limit of ${workspaceFiles} files. Delete some first.`;
      throw new SkilltabError("workspace-too-many-files", message);
    }
  }

  /** What is left of the quota. */
  get room(): { bytes: number; files: number } {
    const { workspaceBytes, workspaceFiles } = this.#limits;
    return { bytes: workspaceBytes - this.#bytes, files: workspaceFiles - this.#entries.size };
  }

  #apply(entries: ReadonlyMap<string, Entry | null>, blobs: ReadonlyMap<string, Blob>): void {
    const replaced: StoredFile[] = [];
    for (const [path, entry] of entries) {
      const old = this.#entries.get(path);
      if (old?.kind === "file") replaced.push(old);
      this.#bytes += sizeOf(entry) - sizeOf(old);
      if (entry === null) this.#entries.delete(path);
      else this.#entries.set(path, entry);
      if (entry?.kind !== "file") continue;
      this.#blobUsers.set(entry.blob, (this.#blobUsers.get(entry.blob) ?? 0) + 1);
      const blob = blobs.get(entry.blob);
      if (blob) this.#blobs.set(entry.blob, blob);
    }
    for (const { blob } of replaced) {
      const users = (this.#blobUsers.get(blob) ?? 1) - 1;
      if (users > 0) this.#blobUsers.set(blob, users);
      else {
        this.#blobUsers.delete(blob);
        this.#blobs.delete(blob);
      }
    }
    this.revision = {};
  }
}
