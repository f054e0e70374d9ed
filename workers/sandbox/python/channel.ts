import type { Kernel } from "../kernel.ts";
import type { Pipe } from "../process.ts";

/** A pipe that is read while it is still being written. Writing never waits. */
export class Channel {
  /** How many descriptors hold each end. */
  readers = 0;
  writers = 0;
  /** Called after each change. */
  readonly listeners = new Set<() => void>();
  readonly #kernel: Kernel;
  #buffer: Pipe;
  #at = 0;

  constructor(kernel: Kernel) {
    this.#kernel = kernel;
    this.#buffer = kernel.pipe();
  }

  /** True if a read would give data, or the end. */
  get readable(): boolean {
    return this.writers === 0 || this.#at < this.#buffer.bytes.length;
  }

  read(length = Infinity): Uint8Array {
    const data = this.#buffer.bytes.subarray(this.#at, this.#at + length);
    this.#at += data.length;
    if (this.#at === this.#buffer.bytes.length) {
      this.#buffer = this.#kernel.pipe();
      this.#at = 0;
    }
    return data;
  }

  write(data: Uint8Array): void {
    this.#buffer.write(data);
    this.#changed();
  }

  hold(end: "readers" | "writers", change: 1 | -1): void {
    this[end] += change;
    this.#changed();
  }

  #changed(): void {
    for (const listener of this.listeners) listener();
  }
}
