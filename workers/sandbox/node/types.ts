/** The parts of Node's interfaces that this folder uses. @types/node would change the globals of every worker. */
import type { Buffer } from "buffer/index.js";

// biome-ignore lint/suspicious/noExplicitAny: scripts pass anything, and Node's functions are heavily overloaded.
export type Any = any;
export type Callback = (...args: Any[]) => Any;
export type BufferClass = typeof Buffer;

export interface Emitter {
  on(event: string, listener: Callback): this;
  once(event: string, listener: Callback): this;
  removeListener(event: string, listener: Callback): this;
  emit(event: string, ...args: unknown[]): boolean;
  listenerCount(event: string): number;
}

interface Stream extends Emitter {
  push(chunk: unknown): boolean;
  write(chunk: unknown): boolean;
  end(chunk?: unknown): void;
  pause(): void;
  resume(): void;
  destroy(error?: unknown): void;
}

export type Streams = Record<"Readable" | "Writable" | "Transform", new (options?: object) => Stream>;
