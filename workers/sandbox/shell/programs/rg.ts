/** The real ripgrep, a WASI program, on the command's files. */
import { ConsoleStdout, Fd, WASI, wasi } from "@bjorn3/browser_wasi_shim";
import { isWithin } from "../../../../src/files/paths.ts";
import type { Inode } from "../../fs/inode.ts";
import { asBytes } from "../bytes.ts";
import { environmentOf } from "../launch.ts";
import type { Input } from "../streams.ts";
import type { Call, Program } from "./call.ts";
import { compiled } from "./compiled.ts";

const TYPES = {
  file: wasi.FILETYPE_REGULAR_FILE,
  dir: wasi.FILETYPE_DIRECTORY,
  link: wasi.FILETYPE_SYMBOLIC_LINK,
};

/** The options whose value may be the next word. */
const AWAITS_VALUE = new RegExp(
  `^(-[^-ABCEMTdefgjmrt]*[ABCEMTdefgjmrt]|--(regexp|file|pre|pre-glob|(dfa|regex)-size-limit|encoding|engine|threads|
  max-(count|depth|filesize|columns)|i?glob|ignore-file|type(-not|-add|-clear)?|(after-|before-)?context|colors?|
  (context|field-context|field-match|path)-separator|hostname-bin|hyperlink-format|replace|sortr?|generate))$`.replace(
    /\s/g,
    "",
  ),
);

function pathsIn(args: string[]): string[] {
  const operands: string[] = [];
  let needsPattern = true;
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] as string;
    if (arg === "--") return [...operands, ...args.slice(at + 1)].slice(Number(needsPattern));
    if (/^(-[^-ABCEMTdgjmrt]*[ef]|--(regexp|file|files|type-list)(=|$))/.test(arg)) needsPattern = false;
    if (AWAITS_VALUE.test(arg)) at++;
    else if (!/^-./.test(arg)) operands.push(arg);
  }
  return operands.slice(Number(needsPattern));
}

function statOf(node: Inode | undefined): { ret: number; filestat: wasi.Filestat } {
  const filestat = new wasi.Filestat(
    BigInt(node?.id ?? 0),
    TYPES[node?.kind ?? "file"],
    BigInt(node?.size ?? 0),
  );
  filestat.mtim = BigInt(Math.floor(node?.mtime ?? 0)) * 1_000_000n;
  return { ret: 0, filestat };
}

/** An open file or folder. */
class Opened extends Fd {
  readonly #call: Call;
  readonly #path: string;
  #input: Input | undefined;
  #entries: Inode[] | undefined;

  constructor(call: Call, path: string) {
    super();
    this.#call = call;
    this.#path = path;
  }

  override fd_close(): number {
    this.#input = this.#entries = undefined;
    return 0;
  }

  override fd_filestat_get() {
    return statOf(this.#call.files.find(this.#path));
  }

  override fd_fdstat_get() {
    return { ret: 0, fdstat: new wasi.Fdstat(this.fd_filestat_get().filestat.filetype, 0) };
  }

  override fd_read(size: number) {
    if (!this.#input && this.#call.files.find(this.#path)?.kind === "dir")
      return { ret: wasi.ERRNO_ISDIR, data: new Uint8Array() };
    this.#input ??= this.#call.input(this.#path);
    return { ret: 0, data: this.#input.read(size) };
  }

  override fd_readdir_single(cookie: bigint) {
    this.#entries ??= this.#call.files.entries(this.#path);
    const node = this.#entries[Number(cookie)];
    const dirent = node ? new wasi.Dirent(cookie + 1n, BigInt(node.id), node.name, TYPES[node.kind]) : null;
    return { ret: 0, dirent };
  }
}

/** WASI has no working folder: `a` and `/a` both arrive as `a`, and only the arguments tell which was meant. */
class Root extends Opened {
  readonly #call: Call;
  readonly #absolute: string[];

  constructor(call: Call, paths: string[]) {
    super(call, "/");
    this.#call = call;
    const values = call.args.flatMap((arg, at) =>
      /^(-f|--file|--ignore-file)$/.test(arg)
        ? (call.args[at + 1] ?? [])
        : (/^--[a-z-]*file=(.*)/.exec(arg)?.[1] ?? []),
    );
    this.#absolute = [...paths, ...values].filter((path) => path.startsWith("/"));
  }

  override fd_prestat_get() {
    return { ret: 0, prestat: wasi.Prestat.dir("/") };
  }

  override path_filestat_get(followsLinks: number, typed: string) {
    const path = this.#resolve(typed);
    const node = this.#call.files.find(path, followsLinks !== 0);
    return node || this.#call.files.isDevice(path) ? statOf(node) : { ret: wasi.ERRNO_NOENT, filestat: null };
  }

  override path_open(_: number, typed: string) {
    const { ret } = this.path_filestat_get(1, typed);
    return { ret, fd_obj: new Opened(this.#call, this.#resolve(typed)) };
  }

  override path_readlink(typed: string) {
    const node = this.#call.files.find(this.#resolve(typed), false);
    if (node?.kind === "link") return { ret: 0, data: node.target };
    return { ret: node ? wasi.ERRNO_INVAL : wasi.ERRNO_NOENT, data: null };
  }

  #resolve(typed: string): string {
    const path = this.#call.path(`/${typed}`);
    return this.#absolute.some((root) => isWithin(this.#call.path(root), path) && root !== "/")
      ? path
      : this.#call.path(typed);
  }
}

export const rg: Program = async (call) => {
  const paths = pathsIn(call.args);
  if (paths.some((typed) => /^\/+$/.test(typed))) throw new Error("name a folder other than /");
  const input = call.input();
  // Under WASI it cannot tell whether its input is a pipe.
  const readsInput =
    paths.length === 0 &&
    !call.args.includes("--files") &&
    (input.source !== undefined || input.peek().length > 0);
  const args = ["rg", ...call.args, ...(readsInput ? ["-"] : [])];
  const system = new WASI(
    args,
    Object.entries(environmentOf(call.shell)).map((pair) => pair.join("=")),
    [
      new Opened(call, "/dev/stdin"),
      ...[1, 2].map((descriptor) =>
        Object.assign(new ConsoleStdout(call.shell.output(descriptor)), {
          fd_fdstat_get: () => ({ ret: 0, fdstat: new wasi.Fdstat(TYPES.file, 0) }),
        }),
      ),
      new Root(call, paths),
    ],
    { debug: false },
  );
  // The shim would reserve one byte for each character of the arguments.
  const sizes = new WASI(args.map(asBytes), [], [], { debug: false });
  const imports = { ...system.wasiImport, args_sizes_get: sizes.wasiImport.args_sizes_get as () => number };
  const instance = await WebAssembly.instantiate(await compiled(call, "rg"), {
    wasi_snapshot_preview1: imports,
  });
  const program = instance as unknown as Parameters<WASI["start"]>[0];
  sizes.inst = program;
  return system.start(program);
};
