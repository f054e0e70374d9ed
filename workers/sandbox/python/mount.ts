/** Makes the command's file system the root of one Python. Its own /dev, /proc and /lib stay. */
import type { FileSystem } from "../fs/file-system.ts";
import { FsError, type Inode } from "../fs/inode.ts";
import type { FsNode, FsStream, PyodideModule } from "./module.ts";
import { USER_ID, view } from "./stdio.ts";

const PRIVATE_FOLDERS = ["dev", "proc", "lib"];
const S_IFMT = 0o170000;
const S_IFDIR = 0o040000;
const S_IFREG = 0o100000;
const SEEK_CUR = 1;
const SEEK_END = 2;

type Node = FsNode & { inode: Inode };
type Stream = FsStream<Node>;

export function mountFileSystem(module: PyodideModule, fs: FileSystem, cwd: string): void {
  const { FS, ERRNO_CODES } = module;
  const nodes = new Map<Inode, Node>();
  const ownRoot = FS.root;
  const errno = (code: string) => new FS.ErrnoError(ERRNO_CODES[code] as number);
  const existing = (dir: Node, name: string): Inode => {
    const inode = fs.child(dir.inode, name);
    if (!inode) throw errno("ENOENT");
    return inode;
  };
  /** Emscripten knows only its own errors, and takes any other for a crash. */
  const translating = <T extends Record<string, (...args: never[]) => unknown>>(operations: T): T => {
    const entries = Object.entries(operations).map(([name, operation]) => [
      name,
      (...args: never[]) => {
        try {
          return operation(...args);
        } catch (error) {
          throw error instanceof FsError ? errno(error.code) : error;
        }
      },
    ]);
    return Object.fromEntries(entries);
  };

  const node_ops = translating({
    lookup: (dir: Node, name: string) => nodeOf(existing(dir, name)),
    getattr({ inode }: Node) {
      const time = new Date(inode.mtime);
      const size =
        inode.kind === "dir" ? 4096 : inode.kind === "link" ? new Blob([inode.target]).size : inode.size;
      const { id: ino, mode } = inode;
      return {
        dev: 1,
        ino,
        mode,
        nlink: 1,
        uid: USER_ID,
        gid: USER_ID,
        rdev: 0,
        size,
        atime: time,
        mtime: time,
        ctime: time,
        blksize: 4096,
        blocks: Math.ceil(size / 512),
      };
    },
    setattr({ inode }: Node, { mode, size, mtime }: { mode?: number; size?: number; mtime?: number | null }) {
      if (size !== undefined) fs.resize(inode, size);
      fs.setAttributes(inode, {
        permissions: mode === undefined ? undefined : mode & 0o777 & ~0o022,
        mtime: mtime ?? undefined,
      });
    },
    mknod(dir: Node, name: string, mode: number) {
      const type = mode & S_IFMT;
      if (type !== S_IFDIR && type !== S_IFREG) throw errno("EPERM");
      return nodeOf(fs.create(dir.inode, name, type === S_IFDIR ? "dir" : "file"));
    },
    symlink: (dir: Node, name: string, target: string) => nodeOf(fs.create(dir.inode, name, "link", target)),
    readlink({ inode }: Node) {
      if (inode.kind !== "link") throw errno("EINVAL");
      return inode.target;
    },
    rename: (node: Node, dir: Node, name: string) => fs.rename(node.inode, dir.inode, name),
    unlink: (dir: Node, name: string) => fs.remove(existing(dir, name)),
    rmdir: (dir: Node, name: string) => fs.remove(existing(dir, name)),
    readdir: ({ inode }: Node) => [
      ".",
      "..",
      ...fs.list(inode),
      ...(inode === fs.root ? PRIVATE_FOLDERS : []),
    ],
  });

  const stream_ops = translating({
    read({ node }: Stream, buffer: Int8Array, offset: number, length: number, position: number) {
      const data = fs.read(node.inode, position, length);
      view(buffer, offset, data.length).set(data);
      return data.length;
    },
    write({ node }: Stream, buffer: Int8Array, offset: number, length: number, position: number) {
      fs.write(node.inode, position, view(buffer, offset, length));
      return length;
    },
    llseek(stream: Stream, offset: number, whence: number) {
      const position =
        offset + (whence === SEEK_CUR ? stream.position : whence === SEEK_END ? stream.node.inode.size : 0);
      if (position < 0) throw errno("EINVAL");
      return position;
    },
    mmap({ node }: Stream, length: number, position: number) {
      const ptr = module.mmapAlloc(length);
      if (!ptr) throw errno("ENOMEM");
      module.HEAPU8.set(fs.read(node.inode, position, length), ptr);
      return { ptr, allocated: true };
    },
    msync({ node }: Stream, buffer: Uint8Array, position: number, length: number) {
      fs.write(node.inode, position, buffer.subarray(0, length));
      return 0;
    },
  });

  // Other programs change the tree too, so a node copies nothing from its inode.
  class MountedNode implements Node {
    readonly mount = mount;
    readonly node_ops = node_ops;
    readonly stream_ops = stream_ops;
    readonly inode: Inode;
    constructor(inode: Inode) {
      this.inode = inode;
    }
    get id(): number {
      return this.inode.id;
    }
    get name(): string {
      return this.inode.name;
    }
    get mode(): number {
      return this.inode.mode;
    }
    get parent(): Node {
      return nodeOf(this.inode.parent);
    }
    set parent(_: FsNode) {}
  }
  const mount = { mountpoint: "/", mounts: [], opts: {}, type: {} };
  function nodeOf(inode: Inode): Node {
    let node = nodes.get(inode);
    if (!node) {
      node = new MountedNode(inode);
      nodes.set(inode, node);
    }
    return node;
  }

  const root = nodeOf(fs.root);
  const { lookupNode, lookupPath, mayCreate, hashAddNode } = FS;
  const kept = new Map(
    PRIVATE_FOLDERS.map((name) => [name, Object.assign(lookupNode(ownRoot, name), { parent: root })]),
  );
  Object.assign(FS, {
    root,
    currentPath: fs.resolve(cwd).path,
    lookupNode(dir: FsNode, name: string) {
      if (!(dir instanceof MountedNode)) return lookupNode(dir, name);
      return (dir === root && kept.get(name)) || node_ops.lookup(dir, name);
    },
    // `rename` files a node under its new name. If another program then renames it, that table's chain can loop.
    hashAddNode: (node: FsNode) => node instanceof MountedNode || hashAddNode(node),
    lookupPath: (path: string, options?: object) =>
      lookupPath(
        path.includes("..") ? fs.redirect(path.startsWith("/") ? path : `${FS.currentPath}/${path}`) : path,
        options,
      ),
    // A name that only the skill has is free in the workspace.
    mayCreate: (dir: FsNode, name: string) =>
      dir instanceof MountedNode && dir.inode.kind === "dir" && fs.child(dir.inode, name)?.borrowed
        ? 0
        : mayCreate(dir, name),
  });
}
