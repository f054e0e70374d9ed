/** The constants, errors and result objects of `fs`. */
import type { Inode } from "../../fs/inode.ts";
import { coded } from "../errors.ts";

const [O_WRONLY, O_RDWR, O_CREAT, O_EXCL, O_TRUNC, O_APPEND] = [1, 2, 64, 128, 512, 1024];
const TYPES = {
  S_IFMT: 0o170000,
  S_IFREG: 0o100000,
  S_IFDIR: 0o040000,
  S_IFLNK: 0o120000,
  S_IFIFO: 0o010000,
};

export const CONSTANTS = {
  ...{ F_OK: 0, X_OK: 1, W_OK: 2, R_OK: 4, COPYFILE_EXCL: 1, O_RDONLY: 0, O_NOFOLLOW: 131_072 },
  ...{ O_WRONLY, O_RDWR, O_CREAT, O_EXCL, O_TRUNC, O_APPEND },
  ...TYPES,
};

export function flagsOf(flags: string | number): number {
  if (typeof flags === "number") return flags;
  const base = { r: 0, w: O_CREAT | O_TRUNC, a: O_CREAT | O_APPEND }[flags.replace(/[sx+]/g, "")];
  if (base === undefined)
    throw coded("ERR_INVALID_ARG_VALUE", `The argument 'flags' is invalid. Received '${flags}'`, TypeError);
  return base | (flags.includes("+") ? O_RDWR : base && O_WRONLY) | (flags.includes("x") ? O_EXCL : 0);
}

const ERRORS: Record<string, [errno: number, text: string]> = {
  ENOENT: [-2, "no such file or directory"],
  EBADF: [-9, "bad file descriptor"],
  EACCES: [-13, "permission denied"],
  EBUSY: [-16, "resource busy or locked"],
  EEXIST: [-17, "file already exists"],
  ENOTDIR: [-20, "not a directory"],
  EISDIR: [-21, "illegal operation on a directory"],
  EINVAL: [-22, "invalid argument"],
  ENAMETOOLONG: [-36, "name too long"],
  ENOTEMPTY: [-39, "directory not empty"],
  ELOOP: [-40, "too many symbolic links encountered"],
};

/** Words an error of the file system as Node does, with the paths as the script gave them. */
export function systemError(error: unknown, syscall: string, [path, dest]: string[]): unknown {
  const { code = "" } = error as { code?: string };
  const [errno, text] = ERRORS[code] ?? [];
  if (!text) return error;
  const where = (path === undefined ? "" : ` '${path}'`) + (dest === undefined ? "" : ` -> '${dest}'`);
  const fields = { errno, code, syscall, ...(path !== undefined && { path }), ...(dest && { dest }) };
  return Object.assign(new Error(`${code}: ${text}, ${syscall}${where}`), fields);
}

export interface Snapshot {
  ino: number;
  mode: number;
  size: number;
  mtime: number;
}

/** Without a node, it is a pipe's. */
export function snapshotOf(node: Inode | undefined): Snapshot {
  if (!node) return { ino: 0, mode: TYPES.S_IFIFO | 0o600, size: 0, mtime: 0 };
  return { ino: node.id, mode: node.mode, size: node.kind === "dir" ? 4096 : node.size, mtime: node.mtime };
}

class Typed {
  readonly #type: number;

  constructor(mode: number) {
    this.#type = mode & TYPES.S_IFMT;
  }

  static {
    const { S_IFREG, S_IFDIR, S_IFLNK, S_IFIFO } = TYPES;
    const types = {
      File: S_IFREG,
      Directory: S_IFDIR,
      SymbolicLink: S_IFLNK,
      FIFO: S_IFIFO,
      Socket: -1,
      BlockDevice: -1,
      CharacterDevice: -1,
    };
    for (const [name, type] of Object.entries(types)) {
      const value = function (this: Typed) {
        return this.#type === type;
      };
      Object.defineProperty(Typed.prototype, `is${name}`, { value, writable: true });
    }
  }

  declare isDirectory: () => boolean;
}

export class Stats extends Typed {
  constructor({ ino, mode, size, mtime }: Snapshot, bigint = false) {
    super(mode);
    Object.assign(this, {
      dev: 1,
      mode,
      nlink: 1,
      uid: 1000,
      gid: 1000,
      blksize: 4096,
      ino,
      size,
      blocks: Math.ceil(size / 512),
    });
    for (const time of ["atime", "mtime", "ctime", "birthtime"])
      Object.assign(this, {
        [`${time}Ms`]: mtime,
        [time]: new Date(mtime),
        ...(bigint && { [`${time}Ns`]: mtime * 1e6 }),
      });
    for (const [name, value] of bigint ? Object.entries(this) : [])
      if (typeof value === "number") Reflect.set(this, name, BigInt(Math.floor(value)));
  }
}

export class Dirent extends Typed {
  constructor(name: string, parentPath: string, mode: number) {
    super(mode);
    Object.assign(this, { name, parentPath, path: parentPath });
  }
}
