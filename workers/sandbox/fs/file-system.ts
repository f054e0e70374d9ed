/** The file system of one command. It loads what is touched, keeps writes in memory, and reports them at the end. */
import { formatBytes } from "../../../src/core/limits.ts";
import { isWithin, joinPath, MAX_LINK_HOPS, WORKSPACE } from "../../../src/files/paths.ts";
import { areaOf } from "../../../src/sandbox/layout.ts";
import type { FileChange, Job, UnpackedPackage } from "../../../src/sandbox/protocol.ts";
import { FsError, Inode } from "./inode.ts";
import type { Layers } from "./layers.ts";

/** Each read of a Blob is a round trip to another process, so small reads fetch this much. */
const READ_AHEAD_BYTES = 1024 * 1024;

type Settings = Pick<Job, "skillDir" | "room" | "limits">;

export class FileSystem {
  readonly layers: Layers;
  readonly root: Inode;
  /** Workspace paths that read the active skill's file. */
  readonly readFromSkill = new Set<string>();
  readonly #settings: Settings;
  readonly #kill: (reason: string) => never;
  readonly #started = Date.now();
  readonly #removed = new Set<string>();
  readonly #windows = new Map<Inode, { start: number; bytes: Uint8Array<ArrayBuffer> }>();
  readonly #used = { bytes: 0, files: 0 };

  constructor(layers: Layers, settings: Settings, kill: (reason: string) => never) {
    this.layers = layers;
    this.#settings = settings;
    this.#kill = kill;
    this.root = new Inode({ kind: "dir" }, undefined, "", this.#started);
    this.root.lazy = true;
  }

  child(dir: Inode, name: string): Inode | undefined {
    if (dir.kind !== "dir") throw new FsError("ENOTDIR", dir.path);
    if (dir.children.has(name)) return dir.children.get(name);
    const found = dir.lazy ? this.layers.get(dir.path, name) : undefined;
    const node = found ? new Inode(found, dir, name, this.#started) : this.#borrow(dir, name);
    if (node && found) node.lazy = found.kind === "dir";
    dir.children.set(name, node);
    return node;
  }

  /**
   * Shows a package's files in the folder `at`, which must lie outside the writable areas. They take the
   * place of those mounted there under the same `id`.
   */
  mount(at: string, id: string, unpacked: UnpackedPackage | undefined): void {
    this.layers.packages.set(at, id, unpacked);
    let dir: Inode | undefined = this.root;
    for (const name of at.split("/").filter(Boolean)) {
      const next: Inode | undefined = dir?.children.get(name);
      if (!next) dir?.children.delete(name);
      dir = next;
    }
    dir?.children.clear();
  }

  /** Sorted. The skill's files show only inside a folder that is itself the skill's. */
  list(dir: Inode): string[] {
    if (dir.kind !== "dir") throw new FsError("ENOTDIR", dir.path);
    const stored = dir.lazy ? this.layers.names(dir.path) : [];
    const names = new Set([...stored, ...dir.children.keys(), ...(dir.lender ? this.list(dir.lender) : [])]);
    return [...names]
      .filter((name) => {
        const node = this.child(dir, name);
        return node && (!node.borrowed || dir.lender);
      })
      .sort();
  }

  /** The node at an absolute path. Throws an `FsError` if there is none. */
  resolve(path: string, followLast = true): Inode {
    const node = this.find(path, followLast);
    if (!node) throw new FsError("ENOENT", path);
    return node;
  }

  find(path: string, followLast = true): Inode | undefined {
    return this.#walk(this.root, this.redirect(path), followLast, 0);
  }

  /** The real path of the file at `path`, if that is a file. */
  realFile(path: string): string | undefined {
    try {
      const node = this.find(path);
      return node?.kind === "file" ? (node.borrowed && node.lender ? node.lender : node).path : undefined;
    } catch (error) {
      if (error instanceof FsError) return undefined;
      throw error;
    }
  }

  /** `../shared/x`, given in the workspace, means the active skill's neighbour if there is one. */
  redirect(path: string): string {
    const { skillDir } = this.#settings;
    if (!skillDir || !/^\/workspace\/(\.\/)?\.\.\/+(\.\.\/+)*[^./]/.test(path)) return path;
    if (this.#walk(this.root, path, false, 0)) return path;
    const beside = skillDir + path.slice(WORKSPACE.length);
    return this.#walk(this.root, beside, false, 0) ? beside : path;
  }

  create(dir: Inode, name: string, kind: Inode["kind"], target = ""): Inode {
    const path = joinPath(dir.path, name);
    const existing = this.child(dir, name);
    if (existing && !existing.borrowed) throw new FsError("EEXIST", path);
    this.#checkWritable(path);
    if (path.length > this.#settings.limits.pathLength) throw new FsError("ENAMETOOLONG", path);
    if (existing?.kind === "dir" && kind === "dir") {
      this.#touch(existing);
      return existing;
    }
    this.#spend(0, 1);
    const node = new Inode(kind === "link" ? { kind, target } : { kind }, dir, name, Date.now());
    if (kind === "file") node.data = new Uint8Array(0);
    dir.children.set(name, node);
    this.#touch(node);
    dir.mtime = node.mtime;
    return node;
  }

  remove(node: Inode): void {
    this.#checkWritable(node.path);
    if (node.kind === "dir" && this.list(node).length > 0) throw new FsError("ENOTEMPTY", node.path);
    if (!node.borrowed) {
      this.#removed.add(node.path);
      this.#spend(-node.size, -1);
    }
    node.parent.children.set(node.name, undefined);
    node.parent.mtime = Date.now();
  }

  rename(node: Inode, dir: Inode, name: string): void {
    const path = joinPath(dir.path, name);
    const existing = this.child(dir, name);
    if (existing === node) return;
    this.#checkWritable(node.path);
    this.#checkWritable(path);
    if (isWithin(node.path, path)) throw new FsError("EINVAL", path);
    if (existing && !existing.borrowed) {
      if ((existing.kind === "dir") !== (node.kind === "dir"))
        throw new FsError(node.kind === "dir" ? "ENOTDIR" : "EISDIR", path);
      this.remove(existing);
    }
    this.#uproot(node);
    node.parent.children.set(node.name, undefined);
    node.parent.mtime = dir.mtime = Date.now();
    node.parent = dir;
    node.name = name;
    dir.children.set(name, node);
    this.#touch(node);
  }

  /** A view that is valid until the file's next change. */
  read(node: Inode, start = 0, length = node.size): Uint8Array<ArrayBuffer> {
    if (node.kind === "dir") throw new FsError("EISDIR", node.path);
    const end = Math.min(start + length, node.size);
    if (start >= end) return new Uint8Array(0);
    if (node.data) return node.data.subarray(start, end);
    if (node.lender) {
      this.readFromSkill.add(node.path.slice(WORKSPACE.length + 1));
      return this.read(node.lender, start, length);
    }
    let window = this.#windows.get(node);
    if (!window || start < window.start || end > window.start + window.bytes.length) {
      const from = node.size <= READ_AHEAD_BYTES ? 0 : start;
      const bytes = (node.source as NonNullable<Inode["source"]>).read(
        from,
        Math.min(Math.max(end, from + READ_AHEAD_BYTES), node.size),
      );
      window = { start: from, bytes };
      if (this.#windows.size >= 64) this.#windows.delete(this.#windows.keys().next().value as Inode);
      this.#windows.set(node, window);
    }
    return window.bytes.subarray(start - window.start, end - window.start);
  }

  write(node: Inode, position: number, bytes: Uint8Array): void {
    this.resize(node, Math.max(node.size, position + bytes.length));
    node.data?.set(bytes, position);
  }

  resize(node: Inode, size: number): void {
    if (node.kind === "dir") throw new FsError("EISDIR", node.path);
    if (!node.dirty) this.#checkWritable(node.path);
    this.#spend(size - (node.borrowed ? 0 : node.size), 0);
    if (!node.data || size > node.data.length) {
      const data = new Uint8Array(
        node.data ? Math.max(size, Math.min(node.data.length * 2, size + 64 * READ_AHEAD_BYTES)) : size,
      );
      data.set(this.read(node, 0, size));
      node.data = data;
    } else if (size < node.size) node.data.fill(0, size, node.size);
    node.size = size;
    node.mtime = Date.now();
    this.#touch(node);
  }

  setAttributes(node: Inode, { permissions, mtime }: { permissions?: number; mtime?: number }): void {
    // Only a file's time and executable bit are stored, so nothing else makes it a change.
    const stored = mtime !== undefined || ((permissions ?? node.permissions) ^ node.permissions) & 0o100;
    if (node.kind === "file" && stored) {
      const before = node.mtime;
      this.resize(node, node.size);
      node.mtime = before;
    }
    node.permissions = permissions ?? node.permissions;
    node.mtime = mtime ?? node.mtime;
  }

  changes(): Map<string, FileChange> {
    const changes = new Map<string, FileChange>();
    for (const path of this.#removed) changes.set(path, { kind: "removed" });
    const visit = (node: Inode, path: string) => {
      if (node.dirty) {
        const { kind, mtime, target } = node;
        const executable = (node.permissions & 0o100) !== 0;
        changes.set(
          path,
          kind === "file"
            ? { kind, data: this.read(node), mtime, executable }
            : kind === "link"
              ? { kind, target }
              : { kind },
        );
      }
      for (const [name, child] of node.children)
        if (child && !child.borrowed) visit(child, joinPath(path, name));
    };
    visit(this.root, "/");
    return changes;
  }

  #walk(start: Inode, path: string, followLast: boolean, hops: number): Inode | undefined {
    let node: Inode | undefined = path.startsWith("/") ? this.root : start;
    const parts = path.split("/").filter(Boolean);
    for (const [index, part] of parts.entries()) {
      if (!node) return undefined;
      if (part === ".") continue;
      node = part === ".." ? node.parent : this.child(node, part);
      if (node?.kind === "link" && (followLast || index < parts.length - 1)) {
        if (hops >= MAX_LINK_HOPS) throw new FsError("ELOOP", path);
        node = this.#walk(node.parent, node.target, true, hops + 1);
      }
    }
    return node;
  }

  #borrow(dir: Inode, name: string): Inode | undefined {
    const { skillDir } = this.#settings;
    const path = joinPath(dir.path, name);
    if (!skillDir || !isWithin(WORKSPACE, dir.path)) return undefined;
    const lenderDir = this.#lenderOf(dir, skillDir);
    const lender = lenderDir?.kind === "dir" ? this.#walk(lenderDir, name, true, 0) : undefined;
    if (!lender || isWithin(WORKSPACE, lender.path) || path === WORKSPACE) return undefined;
    const node = new Inode(
      lender.kind === "dir" ? { kind: "dir" } : { kind: "file" },
      dir,
      name,
      lender.mtime,
    );
    return Object.assign(node, {
      lender,
      borrowed: true,
      size: lender.size,
      permissions: lender.permissions,
    });
  }

  #lenderOf(dir: Inode, skillDir: string): Inode | undefined {
    if (dir.parent === this.root) return this.find(skillDir);
    const above = dir.lender ? undefined : this.#lenderOf(dir.parent, skillDir);
    return dir.lender ?? (above?.kind === "dir" ? this.#walk(above, dir.name, true, 0) : undefined);
  }

  /** Marks a change, and makes the lent folders above it the workspace's own. */
  #touch(node: Inode): void {
    node.dirty = true;
    node.borrowed = false;
    if (node.parent.borrowed) this.#touch(node.parent);
  }

  /** Cuts a tree loose from where it is stored, so that it can move. */
  #uproot(node: Inode): void {
    if (node.kind === "dir") {
      for (const name of this.list(node)) this.#uproot(this.child(node, name) as Inode);
    } else if (node.kind === "file") node.data ??= this.read(node).slice();
    if (!node.borrowed) this.#removed.add(node.path);
    Object.assign(node, { lazy: false, dirty: true, borrowed: false, lender: undefined });
  }

  #checkWritable(path: string): void {
    const area = areaOf(path);
    if (!area) throw new FsError("EACCES", path);
    if (path === area.root) throw new FsError("EBUSY", path);
  }

  #spend(bytes: number, files: number): void {
    const { room, limits } = this.#settings;
    this.#used.bytes += bytes;
    this.#used.files += files;
    if (bytes > 0 && this.#used.bytes > room.bytes) {
      this.#kill(
        `The files would take more than the limit of ${formatBytes(limits.workspaceBytes)}. Write less, or delete some first.`,
      );
    }
    if (files > 0 && this.#used.files > room.files) {
      this.#kill(
        `There would be more than the limit of ${limits.workspaceFiles} files. Write fewer, or delete some first.`,
      );
    }
  }
}
