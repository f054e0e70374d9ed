/** just-bash keeps bytes in strings, one character for each. */
import { strFromU8, strToU8 } from "fflate";
import { Pipe } from "../process.ts";

export const toLatin1 = (bytes: Uint8Array): string => strFromU8(bytes, true);
export const fromLatin1 = (text: string): Uint8Array => strToU8(text, true);

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true, fatal: true });
const ESCAPED_BYTES = /([\udc80-\udcff]+)/u;

/** Data that is not UTF-8 keeps its high bytes as lone surrogates, as in Python, so that `sed -i` loses none. */
export function decode(bytes: Uint8Array): string {
  try {
    return decoder.decode(bytes);
  } catch {
    return toLatin1(bytes).replace(/[\x80-\xff]/g, (byte) =>
      String.fromCharCode(0xdc00 + byte.charCodeAt(0)),
    );
  }
}

export function encode(text: string): Uint8Array {
  if (text.isWellFormed()) return encoder.encode(text);
  const pipe = new Pipe();
  for (const [index, part] of text.split(ESCAPED_BYTES).entries())
    pipe.write(index % 2 ? fromLatin1(part) : encoder.encode(part));
  return pipe.bytes;
}

/** Without the separator that ends the last one. */
export function splitLines(text: string, separator = "\n"): string[] {
  const lines = text.split(separator);
  return lines.at(-1) ? lines : lines.slice(0, -1);
}

/** A script as an editor on Windows may have saved it, with a BOM and CRLF. */
export const scriptText = (bytes: Uint8Array): string =>
  new TextDecoder().decode(bytes).replaceAll("\r\n", "\n");
