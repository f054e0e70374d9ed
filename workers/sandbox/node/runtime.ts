/** One attempt at running a Node process. The journal, and so the process, may outlive it. */
import { resolvePath } from "../../../src/files/paths.ts";
import type { Kernel } from "../kernel.ts";
import { type Process, print } from "../process.ts";
import { Builtins } from "./builtins/index.ts";
import { STOPPED, tidyStack } from "./errors.ts";
import { installGlobals } from "./globals.ts";
import type { Journal } from "./journal.ts";
import { Loop, type LoopHost } from "./loop.ts";
import { Modules } from "./modules.ts";
import { Realm, type RealmOwner, rejectionsReported } from "./realm.ts";
import type { Any, BufferClass, Emitter, Streams } from "./types.ts";

/** What all attempts share. */
export interface Life {
  kernel: Kernel;
  start: Process;
  journal: Journal;
  /** Children that are still running, each with the means to stop it. */
  children: Map<Promise<unknown>, AbortController>;
}

const encoder = new TextEncoder();

export class Runtime implements LoopHost, RealmOwner {
  readonly life: Life;
  readonly loop: Loop;
  readonly realm = new Realm(this);
  readonly builtins = new Builtins(this);
  readonly modules = new Modules(this);
  cwd: string;
  /** Set while `TZ` is: the time that the arguments of `new Date` mean. */
  localTime: ((args: unknown[]) => number) | undefined;
  /** Set once the process has ended. */
  exitCode: number | undefined;
  /** True while the entry module's top-level await is open. */
  awaitingMain = false;
  #askedBeforeExit = false;
  #exiting = false;
  #ticks: (() => void)[] = [];
  #ticksScheduled = false;

  constructor(life: Life) {
    this.life = life;
    this.loop = new Loop(life.journal);
    this.cwd = life.start.cwd;
  }

  get process(): Emitter & Record<string, Any> {
    return this.builtins.get("process");
  }

  get Buffer(): BufferClass {
    return this.builtins.get("buffer").Buffer;
  }

  get streams(): Streams {
    return this.builtins.get("stream");
  }

  get stopped(): boolean {
    return this.exitCode !== undefined || this.life.journal.wantsStop;
  }

  async run(main: () => void): Promise<void> {
    const { signal } = this.life.start;
    const terminate = () => this.#end(143);
    if (signal?.aborted) return terminate();
    signal?.addEventListener("abort", terminate);
    this.enter(() => {
      installGlobals(this);
      main();
    });
    await this.loop.run(this);
    // What the abandoned script still throws must not be taken for the next one's.
    this.realm.enter();
    await rejectionsReported();
    this.realm.leave();
    signal?.removeEventListener("abort", terminate);
  }

  /** Anything that reads or changes the world goes through here. */
  effect<T>(key: string, work: () => T): T {
    this.checkRunning();
    return this.life.journal.once(key, work);
  }

  wait<T>(key: string, work: () => Promise<T>): T {
    this.checkRunning();
    this.loop.wake();
    return this.life.journal.wait(key, work);
  }

  checkRunning(): void {
    if (this.stopped) throw STOPPED;
  }

  absolute(path: string): string {
    return resolvePath(this.cwd, path);
  }

  write(stream: "stdout" | "stderr", data: string | Uint8Array): void {
    this.effect(stream, () =>
      this.life.start[stream](typeof data === "string" ? encoder.encode(data) : data),
    );
  }

  bytesOf(data: Any, encoding?: string | null): Uint8Array {
    if (typeof data === "string") return this.Buffer.from(data, encoding ?? "utf8");
    if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
    if (data instanceof ArrayBuffer) return new Uint8Array(data);
    const received = this.builtins.get("util").inspect(data, { depth: -1 });
    const message = `The "data" argument must be of type string or an instance of Buffer, TypedArray, or DataView. Received ${received}`;
    throw Object.assign(new TypeError(message), { code: "ERR_INVALID_ARG_TYPE" });
  }

  /** A Buffer with a copy of `bytes`, or text if an encoding is named. */
  present(bytes: Uint8Array, encoding?: string | null): Any {
    if (!encoding || encoding === "buffer") return this.Buffer.from(bytes);
    return this.Buffer.from(bytes.buffer as ArrayBuffer, bytes.byteOffset, bytes.length).toString(encoding);
  }

  enter(callback: () => void): void {
    if (this.stopped) return;
    this.realm.enter();
    this.#attempt(callback);
    while (this.#ticks.length > 0) for (const tick of this.#ticks.splice(0)) this.#attempt(tick);
  }

  nextTick(tick: () => void): void {
    this.#ticks.push(tick);
    if (this.#ticksScheduled) return;
    this.#ticksScheduled = true;
    queueMicrotask(() => {
      this.#ticksScheduled = false;
      this.enter(() => {});
    });
  }

  hold(promise: Promise<unknown>): void {
    this.loop.hold(promise);
  }

  settle(): Promise<void> {
    return rejectionsReported();
  }

  drained(): void {
    const { process } = this;
    // A listener may find more to do, also after an await; then the loop drains once more.
    const listened = !this.#askedBeforeExit && process.emit("beforeExit", process.exitCode ?? 0);
    this.#askedBeforeExit = listened && this.loop.isEmpty;
    if (listened) return;
    if (this.awaitingMain) this.write("stderr", "Warning: Detected unsettled top-level await\n");
    this.exit(process.exitCode ?? (this.awaitingMain ? 13 : undefined));
  }

  exit(code?: number | string): never {
    this.checkRunning();
    const { process } = this;
    process.exitCode = code ?? process.exitCode;
    if (!this.#exiting) {
      this.#exiting = true;
      this.#attempt(() => process.emit("exit", Number(process.exitCode ?? 0)));
    }
    if (!this.stopped) this.#end(Number(process.exitCode ?? 0) & 255);
    throw STOPPED;
  }

  uncaught(error: unknown, origin: string): void {
    if (this.stopped) return;
    const { process } = this;
    try {
      if (origin === "unhandledRejection" && process.emit(origin, error)) return;
      if (process.emit("uncaughtException", error, origin)) return;
      this.#die(error, 1);
    } catch (second) {
      if (!this.stopped) this.#die(second, 7);
    }
  }

  #die(error: unknown, code: number): void {
    if (error instanceof Error) tidyStack(error);
    const text = typeof error === "string" ? error : this.builtins.get("util").inspect(error);
    print(this.life.start.stderr, `${text}\n`);
    this.#attempt(() => this.exit(code));
  }

  #attempt(callback: () => void): void {
    if (this.stopped) return;
    try {
      callback();
    } catch (error) {
      this.uncaught(error, "uncaughtException");
    }
  }

  #end(code: number): void {
    this.exitCode ??= code;
    this.loop.wake();
  }
}
