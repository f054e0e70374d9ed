/** `fs` with callbacks, promises and streams. Each call is done at once, and reports in a later turn. */
import { unavailable } from "../errors.ts";
import type { Runtime } from "../runtime.ts";
import type { Any, Callback } from "../types.ts";
import { createSyncFs, optionsOf } from "./fs-sync.ts";
import { CONSTANTS, Dirent, Stats } from "./fs-values.ts";
import { lazily } from "./util.ts";

type SyncFs = ReturnType<typeof createSyncFs>;

const CHUNK_BYTES = 64 * 1024;

/** Makes a function whose last argument is a callback of one that returns or throws. */
export function withCallback({ loop }: Runtime, work: Callback): Callback {
  return (...args) => {
    const done: Callback = typeof args.at(-1) === "function" ? args.pop() : () => {};
    try {
      const value = work(...args);
      loop.schedule(() => done(null, value));
    } catch (error) {
      loop.schedule(() => done(error));
    }
  };
}

/** Node's streams are functions that older libraries call and inherit from, so these cannot be classes. */
function streamClass(runtime: Runtime, sync: SyncFs, name: string): Callback {
  const reads = name === "ReadStream";
  const Base: Any = runtime.streams[reads ? "Readable" : "Writable"];
  function FileStream(this: Any, path: Any, given?: Any) {
    const options = optionsOf(given);
    const {
      flags = reads ? "r" : "w",
      start,
      end = Number.POSITIVE_INFINITY,
      encoding,
      autoClose = true,
    } = options;
    Object.assign(this, { path, fd: options.fd?.fd ?? options.fd, bytesRead: 0, bytesWritten: 0 });
    this.close = (done?: Callback) => (reads ? this.destroy() : this.end(done));
    const construct = withCallback(runtime, () => {
      if (typeof this.fd === "number") return;
      this.fd = sync.openSync(path, flags, options.mode);
      runtime.nextTick(() => ["open", "ready"].map((event) => this.emit(event, this.fd)));
    });
    const readChunk = withCallback(runtime, (size: number) => {
      const at = (start ?? 0) + this.bytesRead;
      const chunk = runtime.Buffer.alloc(Math.max(Math.min(size, end + 1 - at), 0));
      const length = sync.readSync(this.fd, chunk, 0, chunk.length, start === undefined ? null : at);
      this.bytesRead += length;
      return length > 0 ? chunk.subarray(0, length) : null;
    });
    Base.call(this, {
      highWaterMark: options.highWaterMark ?? CHUNK_BYTES,
      [reads ? "encoding" : "defaultEncoding"]: encoding,
      construct,
      read: (size: number) =>
        readChunk(size, (error: unknown, chunk: unknown) => (error ? this.destroy(error) : this.push(chunk))),
      write: (chunk: Uint8Array, _encoding: string, done: Callback) => {
        const at = start === undefined ? null : start + this.bytesWritten;
        this.bytesWritten += sync.writeSync(this.fd, chunk, 0, chunk.length, at);
        done();
      },
      destroy: (error: unknown, done: Callback) => {
        if (autoClose && typeof this.fd === "number") sync.closeSync(this.fd);
        done(error);
      },
    });
  }
  Object.setPrototypeOf(FileStream.prototype, Base.prototype);
  return FileStream;
}

function fileHandle(runtime: Runtime, fs: Any, later: Record<string, Callback>, fd: number): object {
  const on =
    (name: string) =>
    (...args: unknown[]) =>
      later[name]?.(fd, ...args);
  const stream = (name: string) => (options?: object) => fs[name]("", { ...options, fd });
  return {
    fd,
    ...Object.fromEntries(["readFile", "writeFile", "appendFile", "close"].map((name) => [name, on(name)])),
    ...Object.fromEntries(["stat", "truncate", "sync", "datasync"].map((name) => [name, on(`f${name}`)])),
    async read(first?: Any, ...rest: unknown[]) {
      const [buffer, ...args] = ArrayBuffer.isView(first)
        ? [first, ...rest]
        : [first?.buffer ?? runtime.Buffer.alloc(16_384), first];
      return { bytesRead: await on("read")(buffer, ...args), buffer };
    },
    readLines: (options?: object) =>
      runtime.builtins.get("readline").createInterface({ input: stream("createReadStream")(options) }),
    write: async (buffer: unknown, ...args: unknown[]) => ({
      bytesWritten: await on("write")(buffer, ...args),
      buffer,
    }),
    createReadStream: stream("createReadStream"),
    createWriteStream: stream("createWriteStream"),
  };
}

export function createFs(runtime: Runtime): Any {
  const sync = createSyncFs(runtime);
  const fs: Any = { ...sync, constants: CONSTANTS, Stats, Dirent, watch: unavailable("fs.watch") };
  const later: Record<string, Callback> = {};
  for (const [syncName, work] of Object.entries(sync)) {
    const name = syncName.slice(0, -4);
    const callbackForm = withCallback(runtime, work);
    fs[name] = callbackForm;
    later[name] = runtime.builtins.get("util").promisify(callbackForm);
  }
  fs.realpath.native = fs.realpath;
  fs.exists = (path: unknown, done: Callback) => void later.exists?.(path).then(done);
  for (const name of ["read", "write"]) {
    const plain = fs[name];
    fs[name] = (...args: Any[]) =>
      plain(...args.slice(0, -1), (error: unknown, count: number) => args.at(-1)(error, count, args[1]));
  }
  fs.promises = {
    ...later,
    constants: CONSTANTS,
    open: async (...args: unknown[]) => fileHandle(runtime, fs, later, await later.open?.(...args)),
  };
  fs.createReadStream = (path: unknown, options: unknown) => new fs.ReadStream(path, options);
  fs.createWriteStream = (path: unknown, options: unknown) => new fs.WriteStream(path, options);
  return lazily(fs, ["ReadStream", "WriteStream"], (name) => streamClass(runtime, sync, name));
}
