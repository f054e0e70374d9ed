export type Write = (data: Uint8Array) => void;

/** What a program starts with. Programs run one at a time, so a pipe is a whole buffer. */
export interface Process {
  argv: string[];
  env: Record<string, string>;
  cwd: string;
  /** All of standard input. Lazy, because the shell counts input as used once it is asked for. */
  stdin(): Uint8Array;
  /** The data is valid only during the call. */
  stdout: Write;
  stderr: Write;
  /** How many programs wait for this one. */
  depth: number;
  /** Aborts when the program is killed. A Python that has one gives way now and then, so that it can be. */
  signal?: AbortSignal;
}

export function print(write: Write, text: string): void {
  write(new TextEncoder().encode(text));
}

/** Collects what a program writes. */
export class Pipe {
  #buffer = new Uint8Array(0);
  #size = 0;
  readonly #onGrow: ((size: number) => void) | undefined;

  constructor(onGrow?: (size: number) => void) {
    this.#onGrow = onGrow;
  }

  readonly write: Write = (data) => {
    const size = this.#size + data.length;
    if (size > this.#buffer.length) {
      this.#onGrow?.(size);
      const larger = new Uint8Array(Math.max(size, this.#buffer.length * 2));
      larger.set(this.bytes);
      this.#buffer = larger;
    }
    this.#buffer.set(data, this.#size);
    this.#size = size;
  };

  get bytes(): Uint8Array<ArrayBuffer> {
    return this.#buffer.subarray(0, this.#size);
  }
}
