/** The programs that one Python has started. `_skilltab/children.py` is the other side. */
import { messageOf } from "../../../src/core/errors.ts";
import { interpreterByName } from "../../../src/sandbox/layout.ts";
import type { Kernel } from "../kernel.ts";
import { type Process, print, type Write } from "../process.ts";
import type { Channel } from "./channel.ts";
import type { PipeStream, StreamFs } from "./stdio.ts";

interface Launch extends Pick<Process, "argv" | "env" | "cwd"> {
  /** The parent's descriptors for the child's standard streams. */
  descriptors: [number, number, number];
}

const SIGKILL = 9;
const SIGPIPE = 13;
/** Only Python reads input as it comes. Other programs start at its end, or after this much silence. */
const INPUT_SILENCE_MS = 1000;
/** A worker has address space for about sixty Pythons, so further children wait for their turn. */
const AT_ONCE = 16;
/** How long a finished Python waits for children that it left running. */
const ORPHAN_GRACE_MS = 5000;

/** What only a Python child can use, by its `stdin`, which stays the same through a shebang. */
export const inheritances = new WeakMap<Process["stdin"], { pid: number; liveInput?: Channel }>();

export function newPid(): number {
  return 1000 + Math.floor(Math.random() * 4_000_000);
}

function untilFed(input: Channel): Promise<void> {
  return new Promise((resolve) => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const done = () => {
      input.listeners.delete(check);
      resolve();
    };
    const check = () => {
      clearTimeout(timer);
      if (input.writers === 0) done();
      else timer = setTimeout(done, INPUT_SILENCE_MS);
    };
    input.listeners.add(check);
    check();
  });
}

export class Children {
  /** By pid: the exit code, or minus the signal that ended the child. */
  readonly ended = new Map<number, number>();
  readonly #running = new Map<number, { name: string; end(code: number): void; done: Promise<void> }>();
  readonly #active = new Set<Promise<void>>();
  readonly #held = new Set<PipeStream>();
  readonly #kernel: Kernel;
  readonly #parent: Process;
  readonly #FS: StreamFs;
  readonly #onEnd: () => void;

  constructor(kernel: Kernel, parent: Process, FS: StreamFs, onEnd: () => void) {
    this.#kernel = kernel;
    this.#parent = parent;
    this.#FS = FS;
    this.#onEnd = onEnd;
  }

  start({ descriptors, ...launch }: Launch): number {
    const FS = this.#FS;
    const pid = newPid();
    const streams = descriptors.map((descriptor) => FS.dupStream(FS.getStreamChecked(descriptor)));
    const [input, output, errors] = streams as [PipeStream, PipeStream, PipeStream];
    for (const stream of streams) this.#held.add(stream);
    const life = new AbortController();
    const end = (code: number) => {
      if (life.signal.aborted) return;
      life.abort();
      for (const stream of streams) if (this.#held.delete(stream)) FS.close(stream);
      this.#running.delete(pid);
      this.ended.set(pid, code);
      this.#onEnd();
    };
    const writeTo =
      (stream: PipeStream): Write =>
      (data) => {
        if (life.signal.aborted) return;
        if (stream.output?.readers === 0) end(-SIGPIPE);
        else FS.write(stream, data, 0, data.length);
      };
    let fed: Uint8Array | undefined;
    const child: Process = {
      ...launch,
      stdin: () => (fed ??= life.signal.aborted ? new Uint8Array(0) : this.#readRest(input)),
      stdout: writeTo(output),
      stderr: writeTo(errors),
      depth: this.#parent.depth + 1,
      signal: life.signal,
    };
    const name = launch.argv[0] ?? "";
    const liveInput = input.input ?? (input.readRest && inheritances.get(this.#parent.stdin)?.liveInput);
    const isPython = interpreterByName(name) === "python";
    inheritances.set(child.stdin, { pid, liveInput });
    const run = async () => {
      // The parent is on the stack now, and goes on until it waits.
      await (input.input && !isPython ? untilFed(input.input) : undefined);
      while (this.#active.size >= AT_ONCE) await Promise.race(this.#active);
      if (life.signal.aborted) return;
      this.#active.add(done);
      life.signal.addEventListener("abort", () => this.#active.delete(done));
      try {
        end((await this.#kernel.run(child)) & 255);
      } catch (error) {
        // A crash or a limit ends the whole command, as it does in the first program.
        this.#kernel.page.send({ type: "killed", reason: messageOf(error) });
      }
    };
    void run();
    const done = new Promise<void>((resolve) => life.signal.addEventListener("abort", () => resolve()));
    this.#running.set(pid, { name, end, done });
    return pid;
  }

  kill(pid: number, signal: number): void {
    this.#running.get(pid)?.end(-signal);
  }

  killAll(): void {
    for (const { end } of this.#running.values()) end(-SIGKILL);
  }

  /** After the parent's exit: closes its pipes, and lets the remaining children finish if they soon do. */
  async outlive(): Promise<void> {
    if (this.#running.size === 0) return;
    for (const stream of this.#FS.streams as (PipeStream | null)[])
      if (stream && (stream.input || stream.output) && !this.#held.has(stream)) this.#FS.close(stream);
    const timer = setTimeout(() => {
      const names = [...this.#running.values()].map(({ name }) => name).join(", ");
      print(
        this.#parent.stderr,
        `skilltab: Stopped ${names}: no program can keep running in the background.\n`,
      );
      this.killAll();
    }, ORPHAN_GRACE_MS);
    await Promise.all([...this.#running.values()].map(({ done }) => done));
    clearTimeout(timer);
  }

  #readRest(stream: PipeStream): Uint8Array {
    if (stream.input) return stream.input.read();
    if (stream.readRest) return stream.readRest();
    const all = this.#kernel.pipe();
    const chunk = new Uint8Array(64 * 1024);
    for (;;) {
      const length = this.#FS.read(stream, chunk, 0, chunk.length);
      if (length === 0) return all.bytes;
      all.write(chunk.subarray(0, length));
    }
  }
}
