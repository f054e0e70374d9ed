import { coded } from "../errors.ts";
import type { Task } from "../loop.ts";
import type { Runtime } from "../runtime.ts";
import type { Any, Callback } from "../types.ts";
import { PROMISIFY } from "./util.ts";

export function createTimers(runtime: Runtime): Any {
  const { loop } = runtime;
  const numbered = new Map<number, Timeout>();

  class Timeout {
    readonly #fire: () => void;
    readonly #delayMs: number;
    #task: Task;
    #referenced = true;

    constructor(callback: Callback, args: unknown[], delayMs: number, repeats = false) {
      if (typeof callback !== "function")
        throw coded("ERR_INVALID_ARG_TYPE", 'The "callback" argument must be of type function.', TypeError);
      this.#fire = () => {
        if (repeats) this.refresh();
        callback.apply(this, args);
      };
      this.#delayMs = delayMs;
      this.#task = loop.schedule(this.#fire, delayMs);
    }

    refresh(): this {
      this.close();
      this.#task = loop.schedule(this.#fire, this.#delayMs);
      loop.keepAlive(this.#task, this.#referenced);
      return this;
    }

    #reference(referenced: boolean): this {
      this.#referenced = referenced;
      loop.keepAlive(this.#task, referenced);
      return this;
    }

    ref = (): this => this.#reference(true);
    unref = (): this => this.#reference(false);
    hasRef = (): boolean => this.#referenced;
    close = (): void => loop.cancel(this.#task);

    [Symbol.toPrimitive](): number {
      numbered.set(this.#task.id + 1, this);
      return this.#task.id + 1;
    }
  }

  const clamp = (ms: unknown) => (Number(ms) >= 1 && Number(ms) < 2 ** 31 ? Number(ms) : 1);
  const clear = (timer: Any) =>
    void (timer instanceof Timeout ? timer : numbered.get(Number(timer)))?.close();
  const promised = (name: string) => ({
    [PROMISIFY]: (...args: unknown[]) => runtime.builtins.get("timers/promises")[name](...args),
  });
  return {
    setTimeout: Object.assign(
      (callback: Callback, ms?: number, ...args: unknown[]) => new Timeout(callback, args, clamp(ms)),
      promised("setTimeout"),
    ),
    setImmediate: Object.assign(
      (callback: Callback, ...args: unknown[]) => new Timeout(callback, args, 0),
      promised("setImmediate"),
    ),
    setInterval: (callback: Callback, ms?: number, ...args: unknown[]) =>
      new Timeout(callback, args, clamp(ms), true),
    clearTimeout: clear,
    clearInterval: clear,
    clearImmediate: clear,
  };
}

export function createTimerPromises({ builtins }: Runtime): Any {
  const timers = builtins.get("timers");
  const setTimeout = (ms: number, value?: unknown, { signal }: { signal?: AbortSignal } = {}) =>
    new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const timer = timers.setTimeout(resolve, ms, value);
      signal?.addEventListener("abort", () => {
        timer.close();
        reject(signal.reason);
      });
    });
  return {
    setTimeout,
    setImmediate: (value: unknown) => new Promise((resolve) => timers.setImmediate(resolve, value)),
    async *setInterval(ms: number, value: unknown, options: { signal?: AbortSignal }) {
      for (;;) yield await setTimeout(ms, value, options);
    },
  };
}
