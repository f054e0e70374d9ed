/** The synchronous half of `fs`, on the command's file system. The other forms are made from it in fs.ts. */
import { nameOf, parentOf } from "../../../../src/files/paths.ts";
import type { Inode } from "../../fs/inode.ts";
import { coded } from "../errors.ts";
import type { Runtime } from "../runtime.ts";
import type { Any } from "../types.ts";
import { CONSTANTS, Dirent, flagsOf, type Snapshot, Stats, snapshotOf, systemError } from "./fs-values.ts";

const { O_CREAT, O_EXCL, O_TRUNC, O_APPEND, O_WRONLY, O_RDWR, COPYFILE_EXCL, X_OK } = CONSTANTS;
const DEVICES: Record<string, number> = {
  "/dev/stdin": 0,
  "/dev/stdout": 1,
  "/dev/stderr": 2,
  "/dev/null": -1,
};
const NOTHING = new Uint8Array();

/** A file, or one of `DEVICES`. */
interface Descriptor {
  target: Inode | number;
  flags: number;
  position: number;
}

export const optionsOf = (options: Any): Any =>
  typeof options === "string" ? { encoding: options } : (options ?? {});

/** The offset, length and position of a read or a write, given in a row or by name. */
const spanOf = (args: Any[]): Any[] =>
  args[0] && typeof args[0] === "object" ? [args[0].offset, args[0].length, args[0].position] : args;

function fail(code: string): never {
  throw coded(code, code);
}

export function createSyncFs(runtime: Runtime) {
  const { kernel, start } = runtime.life;
  const { fs } = kernel;
  const descriptors = new Map<number, Descriptor>(
    [0, 1, 2].map((fd) => [fd, { target: fd, flags: O_RDWR, position: 0 }]),
  );
  let stdin: Uint8Array | undefined;
  let nextFd = 3;

  function typedPath(path: Any): string {
    if (typeof path === "string") return path;
    if (path instanceof URL) return runtime.builtins.get("url").fileURLToPath(path);
    if (path instanceof Uint8Array) return runtime.present(path, "utf8");
    const message = `The "path" argument must be of type string or an instance of Buffer or URL. Received ${path}`;
    throw coded("ERR_INVALID_ARG_TYPE", message, TypeError);
  }

  /** Not normalised: `..` after a link, and beside the active skill, is the file system's to decide. */
  const absolute = (typed: string) => (typed.startsWith("/") ? typed : `${runtime.cwd}/${typed}`);

  /** One system call. Its result is replayed, so it must not be changed. */
  function call<T>(syscall: string, paths: Any[], work: (...absolute: string[]) => T): T {
    const typed = paths.map(typedPath);
    try {
      return runtime.effect(`${syscall} ${typed}`, () =>
        typed.includes("") ? fail("ENOENT") : work(...typed.map(absolute)),
      );
    } catch (error) {
      throw systemError(error, syscall, typed);
    }
  }

  function create(path: string, kind: Inode["kind"], target?: string): Inode {
    const trimmed = path.replace(/(?<=.)\/+$/, "");
    if (/^\.{0,2}$/.test(nameOf(trimmed))) fail("EEXIST");
    return fs.create(fs.resolve(parentOf(trimmed)), nameOf(trimmed), kind, target);
  }

  function descriptor(fd: number, syscall: string): Descriptor {
    const found = descriptors.get(fd);
    if (!found) throw systemError(coded("EBADF", ""), syscall, []);
    return found;
  }

  function openSync(path: Any, typedFlags: string | number = "r", mode?: number): number {
    const flags = flagsOf(typedFlags);
    const target = call("open", [path], (at) => {
      const device = DEVICES[at];
      if (device !== undefined) return device;
      const existing = fs.find(at);
      if (existing && !existing.borrowed && flags & O_EXCL) fail("EEXIST");
      if (existing?.kind === "dir" && flags & (O_WRONLY | O_RDWR)) fail("EISDIR");
      if (existing && flags & O_TRUNC) fs.resize(existing, 0);
      if (existing) return existing;
      const node = flags & O_CREAT ? create(at, "file") : fail("ENOENT");
      if (typeof mode === "number") fs.setAttributes(node, { permissions: mode & 0o755 });
      return node;
    });
    descriptors.set(nextFd, { target, flags, position: 0 });
    return nextFd++;
  }

  const closeSync = (fd: number) => void (descriptor(fd, "close") && fd > 2 && descriptors.delete(fd));

  function withFile<T>(file: Any, flags: string, mode: number | undefined, use: (fd: number) => T): T {
    if (typeof (file?.fd ?? file) === "number") return use(file.fd ?? file);
    const fd = openSync(file, flags, mode);
    try {
      return use(fd);
    } finally {
      closeSync(fd);
    }
  }

  function read(fd: number, length: number, position?: number | null): Uint8Array {
    const open = descriptor(fd, "read");
    const { target } = open;
    const seeks = position !== undefined && position !== null && position >= 0;
    const from = seeks ? Number(position) : open.position;
    if (target === 0) stdin ??= runtime.effect("stdin", start.stdin);
    const bytes =
      typeof target === "number"
        ? (target === 0 && stdin ? stdin : NOTHING).subarray(from, from + length)
        : call("read", [], () => fs.read(target, from, length).slice());
    if (!seeks) open.position += bytes.length;
    return bytes;
  }

  function write(fd: number, bytes: Uint8Array, position?: number | null): number {
    const open = descriptor(fd, "write");
    const { target, flags } = open;
    if (target === 1 || target === 2) runtime.write(target === 1 ? "stdout" : "stderr", bytes);
    if (typeof target === "number") return bytes.length;
    const end = call("write", [], () => {
      if (!(flags & (O_WRONLY | O_RDWR))) fail("EBADF");
      const at = flags & O_APPEND ? target.size : (position ?? open.position);
      fs.write(target, at, bytes);
      return at + bytes.length;
    });
    if (typeof position !== "number") open.position = end;
    return bytes.length;
  }

  const stat = (syscall: string, follow: boolean) => (path: Any, options?: Any) => {
    const snapshot = call(syscall, [path], (at) => {
      const node = fs.find(at, follow);
      return node ? snapshotOf(node) : options?.throwIfNoEntry === false ? undefined : fail("ENOENT");
    });
    return snapshot && new Stats(snapshot, options?.bigint);
  };

  function writeFileSync(file: Any, data: Any, options?: Any, defaultFlag = "w"): void {
    const { encoding, flag = defaultFlag, mode } = optionsOf(options);
    const bytes = runtime.bytesOf(data, encoding);
    withFile(file, flag, mode, (fd) => write(fd, bytes));
  }

  function removeTree(node: Inode): void {
    if (node.kind === "dir") for (const name of fs.list(node)) removeTree(fs.child(node, name) as Inode);
    fs.remove(node);
  }

  function copyFile(from: Inode, to: string): void {
    const bytes = fs.read(from).slice();
    const copy = fs.find(to) ?? create(to, "file");
    fs.resize(copy, 0);
    fs.write(copy, 0, bytes);
    fs.setAttributes(copy, { permissions: from.permissions });
  }

  const setAttributes = (syscall: string, path: Any, attributes: { permissions?: number; mtime?: number }) =>
    call(syscall, [path], (at) => fs.setAttributes(fs.resolve(at), attributes));

  const realpathSync = (path: Any): string =>
    call("realpath", [path], (at) => {
      const node = fs.resolve(at);
      return at.endsWith("/") && node.kind !== "dir" ? fail("ENOTDIR") : (fs.realFile(at) ?? node.path);
    });

  const sync = {
    openSync,
    closeSync,
    statSync: stat("stat", true),
    lstatSync: stat("lstat", false),
    realpathSync: Object.assign(realpathSync, { native: realpathSync }),
    fstatSync(fd: number) {
      const { target } = descriptor(fd, "fstat");
      return new Stats(call("fstat", [], () => snapshotOf(typeof target === "number" ? undefined : target)));
    },
    existsSync(path: Any) {
      try {
        return Boolean(sync.statSync(path, { throwIfNoEntry: false }));
      } catch {
        runtime.checkRunning();
        return false;
      }
    },
    accessSync: (path: Any, mode = 0) =>
      call(
        "access",
        [path],
        (at) => void (~fs.resolve(at).permissions & 0o100 && mode & X_OK && fail("EACCES")),
      ),
    readFileSync(file: Any, options?: Any) {
      const { encoding, flag = "r" } = optionsOf(options);
      return runtime.present(
        withFile(file, flag, undefined, (fd) => read(fd, Number.POSITIVE_INFINITY)),
        encoding,
      );
    },
    writeFileSync: (file: Any, data: Any, options?: Any) => writeFileSync(file, data, options),
    appendFileSync: (file: Any, data: Any, options?: Any) => writeFileSync(file, data, options, "a"),
    readSync(fd: number, buffer: ArrayBufferView, ...rest: Any[]) {
      const [offset = 0, length, position] = spanOf(rest);
      const into = runtime.bytesOf(buffer).subarray(offset);
      const bytes = read(fd, length ?? into.length, position);
      into.set(bytes);
      return bytes.length;
    },
    writeSync(fd: number, data: Any, ...rest: Any[]) {
      if (typeof data === "string") return write(fd, runtime.bytesOf(data, rest[1]), rest[0]);
      const [offset, length, position] = spanOf(rest);
      const bytes = runtime.bytesOf(data).subarray(offset ?? 0);
      return write(fd, bytes.subarray(0, length ?? bytes.length), position);
    },
    fsyncSync: (fd: number) => void descriptor(fd, "fsync"),
    fdatasyncSync: (fd: number) => void descriptor(fd, "fdatasync"),
    ftruncateSync(fd: number, size = 0) {
      const { target } = descriptor(fd, "ftruncate");
      call("ftruncate", [], () => (typeof target === "number" ? fail("EINVAL") : fs.resize(target, size)));
    },
    truncateSync: (path: Any, size = 0) =>
      withFile(path, "r+", undefined, (fd) => void sync.ftruncateSync(fd, size)),
    readdirSync(path: Any, options?: Any) {
      const { withFileTypes, recursive } = optionsOf(options);
      const entries = call("scandir", [path], (at) => {
        const found: [relative: string, Snapshot][] = [];
        const folders: [string, Inode][] = [["", fs.resolve(at)]];
        for (const [prefix, dir] of folders) {
          for (const name of fs.list(dir)) {
            const node = fs.child(dir, name) as Inode;
            found.push([prefix + name, snapshotOf(node)]);
            if (recursive && node.kind === "dir") folders.push([`${prefix}${name}/`, node]);
          }
        }
        return found;
      });
      const { join } = withFileTypes ? runtime.builtins.get("path") : { join: undefined };
      return entries.map(([relative, { mode }]) =>
        join
          ? new Dirent(
              nameOf(relative),
              relative.includes("/") ? join(typedPath(path), parentOf(relative)) : typedPath(path),
              mode,
            )
          : relative,
      );
    },
    mkdirSync: (path: Any, options?: Any) =>
      call("mkdir", [path], (at) => {
        if (!options?.recursive) return void create(at, "dir");
        let [first, folder]: [string | undefined, string] = [undefined, ""];
        for (const part of at.split("/").filter(Boolean)) {
          folder += `/${part}`;
          const existing = fs.find(folder);
          if (existing?.kind === "dir" && !existing.borrowed) continue;
          const made = create(folder, "dir");
          first ??= made.path;
        }
        return first;
      }),
    mkdtempSync(prefix: string) {
      const path = typedPath(prefix) + Math.random().toString(36).slice(2, 8).padEnd(6, "0");
      sync.mkdirSync(path);
      return path;
    },
    rmSync: (path: Any, options?: Any) =>
      call("rm", [path], (at) => {
        const node = fs.find(at, false) ?? (options?.force ? undefined : fail("ENOENT"));
        if (node?.kind === "dir" && !options?.recursive) fail("EISDIR");
        if (node) removeTree(node);
      }),
    rmdirSync: (path: Any, options?: Any) =>
      call("rmdir", [path], (at) => {
        const node = fs.resolve(at, false);
        if (node.kind !== "dir") fail("ENOTDIR");
        if (options?.recursive) removeTree(node);
        else fs.remove(node);
      }),
    unlinkSync: (path: Any) =>
      call("unlink", [path], (at) => {
        const node = fs.resolve(at, false);
        return node.kind === "dir" ? fail("EISDIR") : fs.remove(node);
      }),
    renameSync: (from: Any, to: Any) =>
      call("rename", [from, to], (source, target = "") => {
        const trimmed = target.replace(/\/+$/, "");
        fs.rename(fs.resolve(source, false), fs.resolve(parentOf(trimmed)), nameOf(trimmed));
      }),
    copyFileSync: (from: Any, to: Any, mode = 0) =>
      call("copyfile", [from, to], (source, target = "") =>
        mode & COPYFILE_EXCL && fs.find(target) ? fail("EEXIST") : copyFile(fs.resolve(source), target),
      ),
    /** There are no hard links, so the second name is a copy. */
    linkSync: (from: Any, to: Any) => void sync.copyFileSync(from, to, COPYFILE_EXCL),
    cpSync(from: Any, to: Any, options: Any = {}) {
      const [source, target] = [typedPath(from), typedPath(to)];
      if (options.filter && !options.filter(source, target)) return;
      const { join, dirname, resolve } = runtime.builtins.get("path");
      const link = !options.dereference && call("lstat", [source], (at) => fs.resolve(at, false).target);
      if (link && !runtime.effect(source, () => fs.find(absolute(source))?.kind === "dir")) {
        sync.rmSync(target, { force: true });
        sync.symlinkSync(options.verbatimSymlinks ? link : resolve(dirname(source), link), target);
      } else if (sync.statSync(source)?.isDirectory()) {
        if (!options.recursive || `${resolve(target)}/`.startsWith(`${resolve(source)}/`))
          throw systemError(coded(options.recursive ? "EINVAL" : "EISDIR", ""), "cp", [source, target]);
        sync.mkdirSync(target, { recursive: true });
        for (const name of sync.readdirSync(source))
          sync.cpSync(join(source, name), join(target, name), options);
      } else if (options.force !== false || options.errorOnExist || !sync.existsSync(target)) {
        sync.mkdirSync(dirname(target), { recursive: true });
        sync.copyFileSync(source, target, options.force === false ? COPYFILE_EXCL : 0);
      }
    },
    symlinkSync: (target: Any, path: Any) =>
      call("symlink", [target, path], (_, at = "") => void create(at, "link", typedPath(target))),
    readlinkSync: (path: Any) =>
      call("readlink", [path], (at) => fs.resolve(at, false).target || fail("EINVAL")),
    chmodSync: (path: Any, mode: number | string) =>
      setAttributes("chmod", path, {
        permissions: (typeof mode === "string" ? Number.parseInt(mode, 8) : mode) & 0o777,
      }),
    utimesSync: (path: Any, _accessed: unknown, modified: number | Date) =>
      setAttributes("utime", path, {
        mtime: modified instanceof Date ? modified.getTime() : modified * 1000,
      }),
  };
  return sync;
}
