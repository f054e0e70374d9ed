/** What a file descriptor leads to. */
import { Pipe, type Write } from "../process.ts";
import { decode, encode } from "./bytes.ts";

/** Counts the times that an endless source was read to its end, which it does not really have. */
export const endless = { cuts: 0 };

/** Input that several commands read in turn, each from where the last one stopped. */
export class Input {
  /** Unknown for what the shell itself was given. `cut` is a pipe that an endless source ran into. */
  readonly source: "file" | "pipe" | "cut" | undefined;
  readonly #load: () => Uint8Array;
  #bytes: Uint8Array | undefined;
  #text: string | undefined;

  constructor(load: () => Uint8Array = () => new Uint8Array(), source?: Input["source"]) {
    this.#load = load;
    this.source = source;
  }

  /** All that is left, without using it up. */
  peek(): Uint8Array {
    this.#bytes ??= this.#load();
    return this.#bytes;
  }

  /** Up to `count` bytes; none at the end. */
  read(count: number): Uint8Array {
    const bytes = this.peek();
    this.#bytes = bytes.subarray(count);
    this.#text = undefined;
    return bytes.subarray(0, count);
  }

  /** All that is left, or `count` bytes, which an endless source must be able to give. */
  take(count?: number): Uint8Array {
    if (this.source === "cut" && count === undefined) endless.cuts++;
    else if (this.source === "cut" && Number(count) > this.peek().length)
      throw new Error(
        "an endless source gives only 1 MB to a pipe here. Use seq, or head -c on /dev/zero or /dev/urandom itself",
      );
    return this.read(count ?? Number.POSITIVE_INFINITY);
  }

  /** All that is left. It is decoded once, so that reading line by line takes linear time. */
  peekText(): string {
    this.#text ??= decode(this.peek());
    return this.#text;
  }

  skipText(length: number): void {
    const text = this.peekText();
    this.read(length === text.length ? Number.POSITIVE_INFINITY : encode(text.slice(0, length)).length);
    this.#text = text.slice(length);
  }
}

export interface Stream {
  input?: Input;
  write?: Write;
}

export type Descriptors = ReadonlyMap<number, Stream>;

/** A pipe is a whole buffer, so an endless source gives this much unless it is asked for a count. */
export const ENDLESS_BYTES = 1024 * 1024;

class EndlessInput extends Input {
  readonly #fill: (piece: Uint8Array<ArrayBuffer>) => void;

  constructor(fill: (piece: Uint8Array<ArrayBuffer>) => void) {
    super(() => this.take(), "cut");
    this.#fill = fill;
  }

  override take(count?: number): Uint8Array {
    if (count === undefined) endless.cuts++;
    const pipe = new Pipe();
    for (let left = count ?? ENDLESS_BYTES; left > 0; left -= 65536) {
      const piece = new Uint8Array(Math.min(left, 65536));
      this.#fill(piece);
      pipe.write(piece);
    }
    return pipe.bytes;
  }
}

const discard: Write = () => {};

export function deviceAt(path: string, descriptors: Descriptors): Stream | undefined {
  if (!path.startsWith("/dev/")) return undefined;
  const name = path.slice("/dev/".length);
  if (name === "null") return { input: new Input(), write: discard };
  if (name === "zero") return { input: new EndlessInput(() => {}), write: discard };
  if (/^u?random$/.test(name)) return { input: new EndlessInput((piece) => crypto.getRandomValues(piece)) };
  return descriptors.get(
    name.startsWith("fd/") ? Number(name.slice(3)) : ["stdin", "stdout", "stderr"].indexOf(name),
  );
}
