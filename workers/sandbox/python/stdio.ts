import type { Process } from "../process.ts";
import type { EmscriptenFs, FsStream } from "./module.ts";

export type Stdio = Pick<Process, "stdin" | "stdout" | "stderr">;

const DEVICE_MAJOR = 100;

export function view(buffer: Int8Array | Uint8Array, offset: number, length: number): Uint8Array {
  return new Uint8Array(buffer.buffer, buffer.byteOffset + offset, length);
}

/** Opens descriptors 0 to 2 as pipes to whatever `stdio` holds at the time of each call. */
export function openStandardStreams(FS: EmscriptenFs, stdio: Partial<Stdio>): void {
  let input: Uint8Array | undefined;
  const read = (_: FsStream, buffer: Int8Array, offset: number, length: number) => {
    input ??= stdio.stdin?.() ?? new Uint8Array(0);
    const data = input.subarray(0, length);
    input = input.subarray(data.length);
    view(buffer, offset, data.length).set(data);
    return data.length;
  };
  for (const [descriptor, name] of (["stdin", "stdout", "stderr"] as const).entries()) {
    const device = FS.makedev(DEVICE_MAJOR, descriptor);
    const write = (_: FsStream, buffer: Int8Array, offset: number, length: number) => {
      if (name !== "stdin") stdio[name]?.(view(buffer, offset, length));
      return length;
    };
    const open = (stream: FsStream) => {
      stream.seekable = false;
    };
    FS.registerDevice(device, name === "stdin" ? { open, read } : { open, write });
    FS.mkdev(`/dev/${name}`, device);
    FS.open(`/dev/${name}`, name === "stdin" ? 0 : 1);
  }
}
