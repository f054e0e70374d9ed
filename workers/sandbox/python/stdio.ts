/** Descriptors that are not files: the standard streams and pipes. */
import type { Process } from "../process.ts";
import type { Channel } from "./channel.ts";
import type { EmscriptenFs, FsStream } from "./module.ts";

export interface Stdio extends Pick<Process, "stdin" | "stdout" | "stderr"> {
  /** Takes the place of `stdin` when the parent is still writing. */
  liveInput: Channel | undefined;
}

export interface PipeStream extends FsStream {
  fd: number;
  input?: Channel;
  output?: Channel;
  /** What is left of standard input, if this descriptor reads it. */
  readRest?(): Uint8Array;
}

export interface StreamFs extends EmscriptenFs {
  createStream(stream: object): PipeStream;
  getStreamChecked(descriptor: number): PipeStream;
  dupStream(stream: FsStream): PipeStream;
  close(stream: FsStream): void;
  read(stream: FsStream, buffer: Uint8Array, offset: number, length: number): number;
  write(stream: FsStream, buffer: Uint8Array, offset: number, length: number): number;
  unlink(path: string): void;
}

export const USER_ID = 1000;
const DEVICE_MAJOR = 100;
const FIFO_MODE = 0o010600;
const OPEN = { read: 0, write: 1, both: 2 };
const POLL = { in: 1, out: 4, error: 8 };
const ERRNO = { EAGAIN: 6, EPIPE: 64 };

export function view(buffer: Int8Array | Uint8Array, offset: number, length: number): Uint8Array {
  return new Uint8Array(buffer.buffer, buffer.byteOffset + offset, length);
}

function pipeAttributes(): object {
  const time = new Date();
  const owner = { uid: USER_ID, gid: USER_ID };
  const times = { atime: time, mtime: time, ctime: time };
  return { dev: 0, ino: 0, mode: FIFO_MODE, nlink: 1, rdev: 0, size: 0, blocks: 0, ...owner, ...times };
}

function readInto(target: Uint8Array, channel: Channel, FS: EmscriptenFs): number {
  // A system call cannot wait; `_skilltab/streams.py` does that before it reads.
  if (!channel.readable) throw new FS.ErrnoError(ERRNO.EAGAIN);
  const data = channel.read(target.length);
  target.set(data);
  return data.length;
}

/** Opens descriptors 0 to 2 as pipes to whatever `stdio` holds at the time of each call. */
export function openStandardStreams(FS: EmscriptenFs, stdio: Partial<Stdio>): void {
  let unread: Uint8Array | undefined;
  const take = (length = Infinity) => {
    unread ??= stdio.stdin?.() ?? new Uint8Array(0);
    const data = unread.subarray(0, length);
    unread = unread.subarray(data.length);
    return data;
  };
  const reading = {
    read(_: FsStream, buffer: Int8Array, offset: number, length: number) {
      if (stdio.liveInput) return readInto(view(buffer, offset, length), stdio.liveInput, FS);
      const data = take(length);
      view(buffer, offset, data.length).set(data);
      return data.length;
    },
    poll: () => (stdio.liveInput?.readable === false ? 0 : POLL.in),
  };
  for (const [descriptor, name] of (["stdin", "stdout", "stderr"] as const).entries()) {
    const device = FS.makedev(DEVICE_MAJOR, descriptor);
    const write = (_: FsStream, buffer: Int8Array, offset: number, length: number) => {
      if (name !== "stdin") stdio[name]?.(view(buffer, offset, length));
      return length;
    };
    const open = (stream: PipeStream) => {
      stream.seekable = false;
      if (name === "stdin") stream.readRest = take;
    };
    FS.registerDevice(device, { open, getattr: pipeAttributes, ...(name === "stdin" ? reading : { write }) });
    FS.mkdev(`/dev/${name}`, device);
    FS.open(`/dev/${name}`, name === "stdin" ? OPEN.read : OPEN.write);
  }
  // There is no terminal, and Emscripten's would show a prompt to nobody.
  (FS as StreamFs).unlink("/dev/tty");
}

/** Opens a descriptor that reads `input`, writes `output`, or both. */
export function openPipeEnd(FS: StreamFs, ends: Pick<PipeStream, "input" | "output">): number {
  const { input, output } = ends;
  const hold = (change: 1 | -1) => {
    input?.hold("readers", change);
    output?.hold("writers", change);
  };
  const stream_ops = {
    getattr: pipeAttributes,
    dup: () => hold(1),
    close: () => hold(-1),
    read: (_: FsStream, buffer: Int8Array, offset: number, length: number) =>
      readInto(view(buffer, offset, length), input as Channel, FS),
    write(_: FsStream, buffer: Int8Array, offset: number, length: number) {
      if (!output?.readers) throw new FS.ErrnoError(ERRNO.EPIPE);
      output.write(view(buffer, offset, length));
      return length;
    },
    poll: () => (input?.readable ? POLL.in : 0) | (output ? (output.readers ? POLL.out : POLL.error) : 0),
  };
  hold(1);
  const flags = input && output ? OPEN.both : input ? OPEN.read : OPEN.write;
  const node = { mode: FIFO_MODE, node_ops: {} };
  // /proc/self/fd gives the path as a link's target.
  return FS.createStream({ ...ends, node, path: "pipe:[0]", flags, position: 0, seekable: false, stream_ops })
    .fd;
}
