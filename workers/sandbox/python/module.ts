/** The parts of Emscripten's and Pyodide's internals that we use. The Pyodide version is pinned. */
import type { PyodideAPI } from "pyodide";

export interface FsNode {
  id: number;
  name: string;
  mode: number;
  parent: FsNode;
  mount: unknown;
}

export interface FsStream<Node = FsNode> {
  node: Node;
  flags: number;
  position: number;
  seekable: boolean;
}

export interface EmscriptenFs {
  root: FsNode;
  currentPath: string;
  streams: (FsStream | null)[];
  ErrnoError: new (errno: number) => object;
  lookupNode(parent: FsNode, name: string): FsNode;
  lookupPath(path: string, options?: object): unknown;
  mayCreate(dir: FsNode, name: string): number;
  hashAddNode(node: FsNode): void;
  mkdirTree(path: string): void;
  makedev(major: number, minor: number): number;
  registerDevice(device: number, operations: object): void;
  mkdev(path: string, device: number): void;
  open(path: string, flags: number): FsStream;
  create(path: string, mode: number): FsNode & { stream_ops: { llseek: unknown } };
}

export interface SnapshotConfig {
  hiwireKeys: unknown[];
  immortalKeys: string[];
}

export interface PyodideModule {
  FS: EmscriptenFs;
  HEAPU8: Uint8Array;
  ENV: Record<string, string>;
  ERRNO_CODES: Record<string, number>;
  memory: WebAssembly.Memory;
  jspiSupported: boolean;
  mmapAlloc(length: number): number;
  _sbrk(increment: number): number;
  growMemory(size: number): number;
  /** Where to fetch a shared library that is not in the file system. */
  locateFile?(name: string): string;
  /** The next three come from build/sandbox/pyodide-patches.ts. */
  heapLimit: number;
  heapRefused?: boolean;
  prepareLinking(): void;
  API: {
    finalizeBootstrap(snapshot?: SnapshotConfig): PyodideAPI;
    serializeHiwireState(): SnapshotConfig;
    on_fatal?: (error: Error & { status?: number }) => void;
  };
}
