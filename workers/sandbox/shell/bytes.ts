/** just-bash keeps bytes in strings, one character for each. */
import { strFromU8, strToU8 } from "fflate";
import { Pipe } from "../process.ts";

export const toLatin1 = (bytes: Uint8Array): string => strFromU8(bytes, true);
export const fromLatin1 = (text: string): Uint8Array => strToU8(text, true);

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true, fatal: true });
const ESCAPED_BYTES = /([\udc80-\udcff]+)/u;

/** A well-formed character of several bytes, or else one high byte. */
const HIGH_BYTES =
  /[\xc2-\xdf][\x80-\xbf]|(?!\xe0[\x80-\x9f]|\xed[\xa0-\xbf])[\xe0-\xef][\x80-\xbf]{2}|(?!\xf0[\x80-\x8f]|\xf4[\x90-\xbf])[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;

/** Bytes that are not UTF-8 are kept as lone surrogates, as in Python, so that `sed -i` loses none. */
export function decode(bytes: Uint8Array): string {
  try {
    return decoder.decode(bytes);
  } catch {
    return toLatin1(bytes).replace(HIGH_BYTES, (found) =>
      found.length > 1
        ? decoder.decode(fromLatin1(found))
        : String.fromCharCode(0xdc00 + found.charCodeAt(0)),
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

/** The text's UTF-8, one character for each byte. */
export const asBytes = (text: string): string => (/[^\0-\x7f]/.test(text) ? toLatin1(encode(text)) : text);

const BATCH_BYTES = 256 * 1024;

/** The text in pieces of whole lines, so that a large file is never one string. */
export function* batches(bytes: Uint8Array, separator = "\n"): Generator<string> {
  for (let start = 0, end = 0; start < bytes.length; start = end) {
    end = bytes.indexOf(separator.charCodeAt(0), start + BATCH_BYTES) + 1 || bytes.length;
    yield decode(bytes.subarray(start, end));
  }
}

export function* linesOf(bytes: Uint8Array, separator = "\n"): Generator<string, undefined> {
  for (const batch of batches(bytes, separator)) yield* splitLines(batch, separator);
}

/** Without the separator that ends the last one. */
export function splitLines(text: string, separator = "\n"): string[] {
  const lines = text.split(separator);
  return lines.at(-1) ? lines : lines.slice(0, -1);
}

/** A script as an editor on Windows may have saved it, with a BOM and CRLF. */
export const scriptText = (bytes: Uint8Array): string =>
  new TextDecoder().decode(bytes).replaceAll("\r\n", "\n");
