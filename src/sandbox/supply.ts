import { abortable } from "../core/abort.ts";
import type { FrameMode } from "./frame.ts";
import { type SandboxWorker, WorkerPool } from "./pool.ts";
import type { ProgramName } from "./protocol.ts";
import { fetchAsset } from "./runtime-files.ts";

/** Workers and their programs, from a frame that is replaced if it crashed or never started. */
export class WorkerSupply {
  readonly #mode: () => FrameMode | undefined;
  readonly #lifetime: AbortSignal;
  readonly #programs = new Map<ProgramName, Promise<Blob>>();
  #pool: Promise<WorkerPool> | undefined;

  constructor(mode: () => FrameMode | undefined, lifetime: AbortSignal) {
    this.#mode = mode;
    this.#lifetime = lifetime;
    lifetime.addEventListener("abort", () => {
      void Promise.allSettled([this.#pool?.then((pool) => pool.close("The agent was disposed."))]);
    });
  }

  open(): Promise<WorkerPool> {
    const open = () => {
      this.#lifetime.throwIfAborted();
      return WorkerPool.open(this.#mode(), this.loadProgram);
    };
    this.#pool = this.#pool?.then((pool) => (pool.dead ? open() : pool), open) ?? open();
    return this.#pool;
  }

  readonly take = (signal: AbortSignal): Promise<SandboxWorker> => {
    const taking = this.#takeLive();
    return abortable(taking, signal).catch((error) => {
      void Promise.allSettled([taking.then((unused) => unused.kill())]);
      throw error;
    });
  };

  readonly loadProgram = (name: ProgramName): Promise<Blob> => {
    const load = () => fetchAsset(name);
    const program = this.#programs.get(name)?.catch(load) ?? load();
    this.#programs.set(name, program);
    return program;
  };

  /** A spare that died while it waited is no fault of this command, which gets another. */
  async #takeLive(): Promise<SandboxWorker> {
    const worker = await (await this.open()).take();
    if (!worker.failure) return worker;
    worker.kill();
    return (await this.open()).take();
  }
}
