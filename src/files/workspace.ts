import { SkilltabError } from "../core/errors.ts";
import type { FileData, FileInfo } from "../core/files.ts";
import type { Limits } from "../core/limits.ts";
import type { Store, StoredRecord } from "../storage/store.ts";
import { type Change, FileTree, type Staged } from "./file-tree.ts";
import { isWithin, MAX_LINK_HOPS, parentOf, resolvePath, WORKSPACE, workspacePath } from "./paths.ts";
import { stageUndo, undoRecord } from "./undo.ts";

/** Every record of a conversation has a key with this start, so one removal deletes it whole. */
export function conversationPrefix(id: string): string {
  return `conversation/${id}/`;
}

/** A conversation's /workspace and /tmp. Paths are relative to /workspace. Callers queue their changes. */
export class Workspace {
  readonly conversationId: string;
  /** Every folder has an entry of its own here. */
  readonly tree: FileTree;
  readonly #store: Store;
  readonly #limits: Limits;

  private constructor(store: Store, conversationId: string, tree: FileTree, limits: Limits) {
    this.conversationId = conversationId;
    this.tree = tree;
    this.#store = store;
    this.#limits = limits;
  }

  static async open(store: Store, conversationId: string, limits: Limits): Promise<Workspace> {
    const tree = await FileTree.open(store, `${conversationPrefix(conversationId)}files`, limits);
    return new Workspace(store, conversationId, tree, limits);
  }

  /** Saves `staged`, and with it changes to other trees. Gives the id for `undo`, if /workspace changed. */
  async commit(staged: Staged, ...others: Staged[]): Promise<string | undefined> {
    const id = crypto.randomUUID();
    const record = undoRecord(this.#undoKey(id), staged);
    await FileTree.commit([staged, ...others], record ? [record] : []);
    return record && id;
  }

  /** Takes a change back. That is a change too, and its id redoes the first. */
  async undo(id: string): Promise<string> {
    return (await this.commit(await stageUndo(this.#store, this.#undoKey(id), this.tree))) as string;
  }

  /** Writes all the files, and any other `records`, or none. It cannot be undone; `stage` and `commit` can. */
  async write(
    files: Iterable<readonly [path: string, data: FileData]>,
    records?: StoredRecord[],
  ): Promise<void> {
    await FileTree.commit([await this.stage(files)], records);
  }

  async stage(files: Iterable<readonly [path: string, data: FileData]>): Promise<Staged> {
    const changes = new Map<string, Change>();
    const kindAt = (path: string) => (changes.get(path) ?? this.tree.entries.get(path))?.kind;
    for (const [given, data] of files) {
      const path = workspacePath(given);
      if (path.length > this.#limits.pathLength) {
        throw new SkilltabError("bad-path", `A path is longer than ${this.#limits.pathLength} characters.`);
      }
      if (kindAt(path) === "dir")
        throw new SkilltabError("bad-path", `${given} is a folder. Choose another name.`);
      for (let dir = parentOf(path); dir !== WORKSPACE && kindAt(dir) !== "dir"; dir = parentOf(dir)) {
        if (kindAt(dir))
          throw new SkilltabError("bad-path", `Cannot write ${given}: ${dir} is not a folder.`);
        changes.set(dir, { kind: "dir" });
      }
      changes.set(path, { kind: "file", data });
    }
    return this.tree.stage(changes);
  }

  /** The file's content, or undefined if there is no such file. */
  find(path: string): Blob | undefined {
    return this.tree.read(this.#follow(workspacePath(path)));
  }

  read(path: string): Blob {
    const blob = this.find(path);
    if (!blob) throw new SkilltabError("no-such-file", `There is no file ${path} in the workspace.`);
    return blob;
  }

  /** Sorted by path. */
  list(): FileInfo[] {
    const files: FileInfo[] = [];
    for (const path of this.tree.entries.keys()) {
      const entry = isWithin(WORKSPACE, path) && this.tree.entries.get(this.#follow(path));
      if (entry && entry.kind === "file")
        files.push({ path: path.slice(WORKSPACE.length + 1), size: entry.size });
    }
    return files.sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  /** Removes a file, or a folder with all in it. */
  async remove(path: string): Promise<void> {
    const root = workspacePath(path);
    const doomed = [...this.tree.entries.keys()].filter((other) => isWithin(root, other));
    await FileTree.commit([await this.tree.stage(new Map(doomed.map((other) => [other, null])))]);
  }

  #undoKey(id: string): string {
    return `${conversationPrefix(this.conversationId)}undo/${id}`;
  }

  #follow(start: string): string {
    let path = start;
    for (let hops = 0; hops < MAX_LINK_HOPS; hops++) {
      const entry = this.tree.entries.get(path);
      if (entry?.kind !== "link") break;
      path = resolvePath(parentOf(path), entry.target);
    }
    return path;
  }
}
