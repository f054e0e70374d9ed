/** The real jq. Each run gets a new instance, as it would get a new process. */
import createJq, { type JqRuntime } from "virtual:jq-runtime";
import { formatBytes } from "../../../../src/core/limits.ts";
import { encode } from "../bytes.ts";
import { environmentOf } from "../launch.ts";
import type { Call, Program } from "./call.ts";
import { compiled } from "./compiled.ts";

/** Both are fixed in this build of jq. Its arguments lie on its stack. */
const HEAP_BYTES = 256 * 1024 * 1024;
const ARGUMENT_BYTES = 512 * 1024;
const ENOENT = 44;
const ABORTED = 134;

const bytesAt = (heap: Int8Array, offset: number, length: number) =>
  new Uint8Array(heap.buffer, offset, length);

function connect(call: Call, { FS }: JqRuntime): void {
  for (const [descriptor, stream] of FS.streams.entries()) {
    stream.stream_ops = {
      read(_, heap, offset, length) {
        const data = call.input().read(length);
        bytesAt(heap, offset, length).set(data);
        return data.length;
      },
      write(_, heap, offset, length) {
        call.shell.output(descriptor)(bytesAt(heap, offset, length));
        return length;
      },
    };
  }
  // jq only reads files, so each one that it asks for is shown to it under a name of its own.
  const { open, stat } = FS;
  FS.currentPath = call.shell.state.cwd;
  let count = 0;
  const show = (typed: string) => {
    const path = call.path(typed);
    const kind = call.files.find(path)?.kind;
    if (kind === "dir") return "/";
    if (!kind && !call.files.isDevice(path)) throw new FS.ErrnoError(ENOENT);
    const contents = call.files.read(path);
    const name = `/${count++}`;
    Object.assign(FS.create(name), { contents, usedBytes: contents.length });
    return name;
  };
  FS.open = (typed, flags) => open(show(typed), flags);
  FS.stat = (typed) => stat(show(typed));
}

export const jq: Program = async (call) => {
  if (encode(call.args.join("    ")).length > ARGUMENT_BYTES)
    throw new Error(
      `the arguments take more than ${formatBytes(ARGUMENT_BYTES)}; use --rawfile or --slurpfile`,
    );
  const module = await compiled(call, "jq");
  const runtime = await createJq({
    ENV: environmentOf(call.shell),
    instantiateWasm: (imports, done) => done(new WebAssembly.Instance(module, imports)),
  });
  connect(call, runtime);
  try {
    return runtime.callMain([...call.args]);
  } catch (error) {
    if (!(error instanceof WebAssembly.RuntimeError || error instanceof RangeError)) throw error;
    call.warn(`ran out of stack, or of its ${formatBytes(HEAP_BYTES)} of memory. Use --stream or Python`);
    return ABORTED;
  }
};
