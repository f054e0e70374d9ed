/** What a file descriptor leads to. */
import { Pipe, type Write } from "../process.ts";
import { decode, encode } from "./bytes.ts";

/** Input that several commands read in turn, each from where the last one stopped. */
export class Input {
  readonly #load: () => Uint8Array;
  #bytes: Uint8Array | undefined;
  #text: string | undefined;

  constructor(load: () => Uint8Array = () => new Uint8Array()) {
    this.#load = load;
  }

  take(count = Number.POSITIVE_INFINITY): Uint8Array {
    const bytes = this.#rest();
    this.#bytes = bytes.subarray(count);
    this.#text = undefined;
    return bytes.subarray(0, count);
  }

  /** All that is left. It is decoded once, so that reading line by line takes linear time. */
  peekText(): string {
    this.#text ??= decode(this.#rest());
    return this.#text;
  }

  skipText(length: number): void {
    const text = this.peekText();
    this.take(length === text.length ? undefined : encode(text.slice(0, length)).length);
    this.#text = text.slice(length);
  }

  #rest(): Uint8Array {
    this.#bytes ??= this.#load();
    return this.#bytes;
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
    super(() => this.take());
    this.#fill = fill;
  }

  override take(count = ENDLESS_BYTES): Uint8Array {
    const pipe = new Pipe();
    for (let left = count; left > 0; left -= 65536) {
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
