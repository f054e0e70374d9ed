import { watched } from "../core/stall.ts";
import { type Frame, type FrameMode, openFrame } from "./frame.ts";
import {
  type Boot,
  type FromFrame,
  type ProgramName,
  parseWorkerMessage,
  type ToFrame,
  type ToWorker,
  type WorkerMessage,
} from "./protocol.ts";
import { fetchAsset, loadSnapshot, saveSnapshot } from "./runtime-files.ts";

/** Two, so that commands in a row find a worker while the next one boots. */
const SPARES = 2;
const PING_MS = 1000;
const MISSED_PINGS = 8;
/** For the snapshot and a boot together, on a slow phone. */
const START_MS = 60_000;

type LoadProgram = (name: ProgramName) => Promise<Blob>;

/** A worker that has not yet run skill code. It serves one command. */
export interface SandboxWorker {
  /** Resolves once Python has booted, or the worker has died. */
  booted: Promise<void>;
  /** Resolves once the booted worker has answered, or has died. */
  ping(): Promise<void>;
  /** Why the worker died, if it did. */
  failure?: string;
  onMessage?: (message: WorkerMessage) => void;
  send(message: ToWorker, transfer?: Transferable[]): void;
  kill(): void;
}

/** One frame with its workers. Once `dead`, it is replaced by a new one. */
export class WorkerPool {
  readonly #frame: Frame;
  readonly #loadProgram: LoadProgram;
  readonly #listeners = new Map<number, (message: WorkerMessage) => void>();
  readonly #spares: SandboxWorker[] = [];
  /** What commands have used so far, and so are likely to use again. */
  readonly #usedPrograms = new Set<ProgramName>();
  #nextId = 0;
  /** Settles when the snapshot is in the frame, or cannot be made. */
  #snapshot: Promise<void> | undefined;
  #missedPings = 0;
  #watchdog: ReturnType<typeof setInterval> | undefined;
  dead = false;

  private constructor(frame: Frame, loadProgram: LoadProgram) {
    this.#frame = frame;
    this.#loadProgram = loadProgram;
    frame.port.onmessage = ({ data }: MessageEvent<FromFrame>) => {
      this.#missedPings = 0;
      if (data.type !== "failed") return;
      const reason = `The sandbox crashed: ${data.message}`;
      if (data.id === undefined) this.close(reason);
      else this.#listeners.get(data.id)?.({ type: "killed", reason });
    };
  }

  static async open(mode: FrameMode | undefined, loadProgram: LoadProgram): Promise<WorkerPool> {
    const opening = openFrame(mode);
    const [frame, worker, wasm, stdlib, snapshot] = await Promise.all([
      opening,
      fetchAsset("worker"),
      fetchAsset("wasm"),
      fetchAsset("stdlib"),
      loadSnapshot(),
    ]).catch((error) => {
      void Promise.allSettled([opening.then((opened) => opened.remove())]);
      throw error;
    });
    const pool = new WorkerPool(frame, loadProgram);
    pool.#tell({ type: "runtime", worker, wasm, stdlib });
    if (snapshot) {
      pool.#tell({ type: "snapshot", snapshot });
      pool.#snapshot = Promise.resolve();
    }
    // The first worker has the machine to itself: the first result waits for it.
    const first = pool.#spawn("command");
    pool.#spares.push(first);
    void first.booted.then(() => pool.#refill());
    return pool;
  }

  /** The worker has a `failure` if it, or the whole frame, died before it was ready. */
  take(): Promise<SandboxWorker> {
    return watched(this.#takeAnswering(), START_MS, () => this.close("The sandbox's worker did not start."));
  }

  async #takeAnswering(): Promise<SandboxWorker> {
    this.#watch();
    if (this.#spares.length === 0) await this.#makeSnapshot();
    const worker = this.#spares.shift() ?? this.#spawn("command");
    this.#watch();
    await worker.booted;
    // The system may have ended the frame's process while the spare waited.
    await worker.ping();
    return worker;
  }

  close(reason: string): void {
    this.dead = true;
    clearInterval(this.#watchdog);
    for (const listener of [...this.#listeners.values()]) listener({ type: "killed", reason });
    this.#frame.remove();
  }

  /** Boots spares. Called after a command, so that they take no time from it. */
  async #refill(): Promise<void> {
    await new Promise((resolve) => setTimeout(resolve));
    await this.#makeSnapshot();
    while (!this.dead && this.#spares.length < SPARES) this.#spares.push(this.#spawn("command"));
    for (const spare of this.#spares) spare.send({ type: "expect", programs: [...this.#usedPrograms] });
  }

  /** Without a snapshot, workers still boot, only slower. */
  #makeSnapshot(): Promise<void> {
    this.#snapshot ??= new Promise((resolve) => {
      const maker = this.#spawn("snapshot");
      maker.onMessage = (message) => {
        if (message.type === "snapshot") {
          const snapshot = new Blob([message.snapshot]);
          void saveSnapshot(snapshot);
          this.#tell({ type: "snapshot", snapshot });
        } else if (!this.dead) console.warn("Skilltab could not make its Python snapshot.", maker.failure);
        maker.kill();
        resolve();
      };
    });
    return this.#snapshot;
  }

  #spawn(role: Boot["role"]): SandboxWorker {
    const id = this.#nextId++;
    const { port1: port, port2 } = new MessageChannel();
    let markBooted = () => {};
    let markAnswered = () => {};
    const worker: SandboxWorker = {
      booted: new Promise((resolve) => {
        markBooted = resolve;
      }),
      ping: () =>
        new Promise((resolve) => {
          markAnswered = resolve;
          if (worker.failure) resolve();
          else worker.send({ type: "ping" });
        }),
      send: (message, transfer = []) => port.postMessage(message, transfer),
      kill: () => {
        if (!this.#listeners.delete(id)) return;
        port.close();
        this.#tell({ type: "kill", id });
        if (role === "command") void this.#refill();
      },
    };
    const listener = (message: WorkerMessage) => {
      if (message.type === "killed") worker.failure = message.reason;
      if (message.type === "killed" || message.type === "ready") {
        markBooted();
        markAnswered();
      }
      if (message.type === "request" && message.request.kind === "program")
        this.#usedPrograms.add(message.request.name);
      if (worker.onMessage) worker.onMessage(message);
      else if (message.type === "request" && message.request.kind === "program") {
        // An idle spare asks for programs ahead of time; if that fails, a command that needs one asks again.
        this.#loadProgram(message.request.name).then(
          (value) => worker.send({ type: "reply", id: message.id, value }),
          ({ code, message: text }) =>
            worker.send({ type: "reply", id: message.id, error: { code, message: text } }),
        );
      }
    };
    this.#listeners.set(id, listener);
    port.onmessage = ({ data }) => listener(parseWorkerMessage(data));
    port.onmessageerror = () => listener(parseWorkerMessage(undefined));
    this.#tell({ type: "spawn", id, role }, [port2]);
    if (this.dead) queueMicrotask(() => listener({ type: "killed", reason: "The sandbox has stopped." }));
    return worker;
  }

  /** A frame whose process died, as when JavaScript exhausts its memory, says nothing: only silence shows it. */
  #watch(): void {
    this.#watchdog ??= setInterval(() => {
      const idle = this.#listeners.size <= this.#spares.length;
      if (idle) {
        clearInterval(this.#watchdog);
        this.#watchdog = undefined;
      } else if (this.#missedPings++ < MISSED_PINGS) this.#tell({ type: "ping" });
      else this.close("The sandbox crashed, probably because it ran out of memory.");
    }, PING_MS);
  }

  #tell(message: ToFrame, transfer: Transferable[] = []): void {
    this.#frame.port.postMessage(message, transfer);
  }
}
