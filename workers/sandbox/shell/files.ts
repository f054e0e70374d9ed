/** The job's file system in the form that just-bash asks for. */
import type { BufferEncoding, FileContent, FsStat, IFileSystem } from "just-bash/browser";
import { messageOf } from "../../../src/core/errors.ts";
import { nameOf, parentOf, resolvePath } from "../../../src/files/paths.ts";
import type { FileSystem } from "../fs/file-system.ts";
import { FsError, type Inode } from "../fs/inode.ts";
import type { Write } from "../process.ts";
import { decode, encode, fromLatin1, toLatin1 } from "./bytes.ts";
import { Input, type Stream } from "./streams.ts";

type Encoding = BufferEncoding | { encoding?: BufferEncoding | null };

/** What an empty name leads to, as from an unset variable. It is not the working folder, and cannot be made. */
const NOWHERE = "/''";

const REASONS: Record<string, string> = {
  EACCES: "Permission denied",
  EEXIST: "File exists",
  EISDIR: "Is a directory",
  ENOENT: "No such file or directory",
  ENOTDIR: "Not a directory",
};

/** An error in the words of a Unix program. */
export function explain(error: unknown): string {
  const { code = "", path } = error as Partial<FsError>;
  return REASONS[code] ? `${path}: ${REASONS[code]}` : messageOf(error);
}

function isBinary(options: Encoding | undefined): boolean {
  const encoding = typeof options === "string" ? options : options?.encoding;
  return encoding === "binary" || encoding === "latin1";
}

function statOf({ kind, mode, size, mtime, id }: Inode): FsStat {
  return {
    isFile: kind === "file",
    isDirectory: kind === "dir",
    isSymbolicLink: kind === "link",
    mode: mode & 0o7777,
    size,
    mtime: new Date(mtime),
    dev: 1,
    ino: id,
  };
}

export class ShellFiles implements IFileSystem {
  readonly #fs: FileSystem;
  readonly #device: (path: string) => Stream | undefined;

  constructor(fs: FileSystem, device: (path: string) => Stream | undefined) {
    this.#fs = fs;
    this.#device = device;
  }

  /** `..` leaves the folder that a link leads to, as in a kernel. */
  resolvePath(base: string, path: string): string {
    if (path === "") return NOWHERE;
    if (!path.includes("..")) return resolvePath(base, path);
    let result = "/";
    for (const part of this.#fs.redirect(path.startsWith("/") ? path : `${base}/${path}`).split("/"))
      result = resolvePath(part === ".." ? (this.find(result)?.path ?? result) : result, part);
    return result;
  }

  /** Creates the file if need be, and gives a function that adds to its end. */
  openForWriting(path: string, append: boolean): Write {
    const device = this.#device(path);
    if (device?.write) return device.write;
    const link = this.#fs.find(path, false);
    const node = this.#fs.find(path);
    if (!node && link) return this.openForWriting(this.resolvePath(link.parent.path, link.target), append);
    const file = node ?? this.#create(path, "file");
    this.#fs.resize(file, append ? file.size : 0);
    return (data) => this.#fs.write(file, file.size, data);
  }

  openForReading(path: string): Input {
    const device = this.#device(path)?.input;
    if (device) return device;
    const node = this.#fs.resolve(path);
    if (node.kind === "dir") throw new FsError("EISDIR", path);
    // Stored bytes never change, but those that the command has written may.
    return new Input(() => (node.data ? this.#fs.read(node).slice() : this.#fs.read(node)), "file");
  }

  isDevice(path: string): boolean {
    return this.#device(path) !== undefined;
  }

  /** What a folder holds, sorted by name. */
  entries(path: string): Inode[] {
    const dir = this.#fs.resolve(path);
    return this.#fs.list(dir).map((name) => this.#fs.child(dir, name) as Inode);
  }

  /** A view that is valid until the file's next change. */
  read(path: string): Uint8Array {
    return this.#device(path)?.input?.take() ?? this.#fs.read(this.#fs.resolve(path));
  }

  async readFile(path: string, options?: Encoding): Promise<string> {
    return (isBinary(options) ? toLatin1 : decode)(this.read(path));
  }

  async readFileBytes(path: string): ReturnType<NonNullable<IFileSystem["readFileBytes"]>> {
    return toLatin1(this.read(path)) as never;
  }

  async readFileBuffer(path: string): Promise<Uint8Array> {
    return this.read(path).slice();
  }

  async writeFile(path: string, content: FileContent, options?: Encoding): Promise<void> {
    this.#put(path, content, options, false);
  }

  async appendFile(path: string, content: FileContent, options?: Encoding): Promise<void> {
    this.#put(path, content, options, true);
  }

  async exists(path: string): Promise<boolean> {
    return Boolean(this.#device(path) ?? this.find(path));
  }

  async stat(path: string): Promise<FsStat> {
    return this.#stat(path, true);
  }

  async lstat(path: string): Promise<FsStat> {
    return this.#stat(path, false);
  }

  async mkdir(path: string, options?: { recursive?: boolean }): Promise<void> {
    if (options?.recursive) {
      const node = this.#fs.find(path);
      if (node?.kind === "dir" && !node.borrowed) return;
      await this.mkdir(parentOf(path), options);
    }
    this.#create(path, "dir");
  }

  async createExclusive(path: string, options: { mode: number; directory?: boolean }): Promise<void> {
    this.#create(path, options.directory ? "dir" : "file").permissions = options.mode;
  }

  async readdir(path: string): Promise<string[]> {
    return this.#fs.list(this.#fs.resolve(path));
  }

  async readdirWithFileTypes(path: string) {
    return this.entries(path).map((node) => ({ name: node.name, ...statOf(node) }));
  }

  async rm(path: string, options?: { recursive?: boolean; force?: boolean }): Promise<void> {
    const remove = (node: Inode) => {
      if (node.kind === "dir" && options?.recursive)
        for (const name of this.#fs.list(node)) remove(this.#fs.child(node, name) as Inode);
      this.#fs.remove(node);
    };
    if (!options?.force || this.#fs.find(path, false)) remove(this.#fs.resolve(path, false));
  }

  /** One file; the `cp` program walks folders. */
  async cp(from: string, to: string): Promise<void> {
    const isNew = !(await this.exists(to));
    await this.writeFile(to, this.read(from).slice());
    if (isNew) await this.chmod(to, (await this.stat(from)).mode);
  }

  async mv(from: string, to: string): Promise<void> {
    this.#fs.rename(this.#fs.resolve(from, false), this.#fs.resolve(parentOf(to)), nameOf(to));
  }

  /** Listing everything would load every skill's index; just-bash walks folders where it matters. */
  getAllPaths(): string[] {
    return [];
  }

  async chmod(path: string, mode: number): Promise<void> {
    this.#fs.setAttributes(this.#fs.resolve(path), { permissions: mode & 0o7777 });
  }

  async symlink(target: string, path: string): Promise<void> {
    this.#create(path, "link", target);
  }

  /** There are no hard links, so this makes a copy. */
  async link(existing: string, path: string): Promise<void> {
    const source = this.read(existing);
    this.#fs.write(this.#create(path, "file"), 0, source);
  }

  async readlink(path: string): Promise<string> {
    const node = this.#fs.resolve(path, false);
    if (node.kind !== "link") throw new FsError("EINVAL", path);
    return node.target;
  }

  async realpath(path: string): Promise<string> {
    return this.#device(path) ? path : (this.#fs.realFile(path) ?? this.#fs.resolve(path).path);
  }

  async utimes(path: string, _accessed: Date, modified: Date): Promise<void> {
    this.#fs.setAttributes(this.#fs.resolve(path), { mtime: modified.getTime() });
  }

  #put(path: string, content: FileContent, options: Encoding | undefined, append: boolean): void {
    const bytes = typeof content === "string" ? (isBinary(options) ? fromLatin1 : encode)(content) : content;
    this.openForWriting(path, append)(bytes);
  }

  #create(path: string, kind: Inode["kind"], target?: string): Inode {
    return this.#fs.create(this.#fs.resolve(parentOf(path)), nameOf(path), kind, target);
  }

  #stat(path: string, follow: boolean): FsStat {
    if (!this.#device(path)) return statOf(this.#fs.resolve(path, follow));
    return {
      isFile: true,
      isDirectory: false,
      isSymbolicLink: false,
      mode: 0o666,
      size: 0,
      mtime: new Date(),
    };
  }

  /** Nothing, too, if the path runs through a file or a loop of links. */
  find(path: string, followLast = true): Inode | undefined {
    try {
      return this.#fs.find(path, followLast);
    } catch (error) {
      if (error instanceof Error && "code" in error) return undefined;
      throw error;
    }
  }
}
