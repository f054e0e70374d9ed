import { joinPath } from "../../../src/files/paths.ts";
import type { Found } from "./layers.ts";

const MESSAGES = {
  EACCES: "permission denied",
  EBUSY: "resource busy",
  EEXIST: "file already exists",
  EINVAL: "invalid argument",
  EISDIR: "illegal operation on a directory",
  ELOOP: "too many levels of symbolic links",
  ENAMETOOLONG: "name too long",
  ENOENT: "no such file or directory",
  ENOTDIR: "not a directory",
  ENOTEMPTY: "directory not empty",
};

/** Worded as Node words it, which is what just-bash looks for. */
export class FsError extends Error {
  readonly code: keyof typeof MESSAGES;
  readonly path: string;

  constructor(code: keyof typeof MESSAGES, path: string) {
    super(`${code}: ${MESSAGES[code]}, '${path}'`);
    this.code = code;
    this.path = path;
  }
}

const TYPE_BITS = { dir: 0o040000, file: 0o100000, link: 0o120000 };

/** A file, folder or link that the command has come across. */
export class Inode {
  static #count = 0;
  /** Above the numbers of Emscripten's own nodes. */
  readonly id = 100_000 + Inode.#count++;
  readonly kind: Found["kind"];
  parent: Inode;
  name: string;
  permissions: number;
  mtime: number;
  size = 0;
  target = "";
  /** The stored bytes; `data` takes over at the first write. */
  source: Extract<Found, { kind: "file" }> | undefined;
  data: Uint8Array<ArrayBuffer> | undefined;
  /** The children met so far; `undefined` for a name known to be absent. */
  readonly children = new Map<string, Inode | undefined>();
  /** True while the layers may hold children that are not in `children`. */
  lazy = false;
  /** True if it differs from what is stored. */
  dirty = false;
  /** The active skill's file or folder that this one shows in the workspace. */
  lender: Inode | undefined;
  /** True until the command writes to a lent file or folder, which makes it the workspace's own. */
  borrowed = false;

  constructor(found: Found | { kind: "file" | "dir" }, parent: Inode | undefined, name: string, now: number) {
    this.kind = found.kind;
    this.parent = parent ?? this;
    this.name = name;
    this.mtime = now;
    this.permissions = found.kind === "file" ? 0o644 : 0o755;
    if (found.kind === "link") this.target = found.target;
    if ("read" in found) {
      this.source = found;
      this.size = found.size;
      this.mtime = found.mtime ?? now;
      if (found.executable) this.permissions = 0o755;
    }
  }

  get mode(): number {
    return TYPE_BITS[this.kind] | this.permissions;
  }

  get path(): string {
    return this.parent === this ? "/" : joinPath(this.parent.path, this.name);
  }
}
