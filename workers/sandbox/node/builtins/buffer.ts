/** The `buffer` library, with base64url, and with UTF-8 left to the browser, which is many times faster at it. */
import type { Runtime } from "../runtime.ts";
import type { Any } from "../types.ts";

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const isUtf8 = (encoding: unknown) => typeof encoding !== "string" || /^(utf-?8)?$/i.test(encoding);

export function createBuffer({ builtins }: Runtime): Any {
  const library = builtins.library("buffer");
  const { Buffer } = library;
  const { from, isEncoding, byteLength } = Buffer;
  const decode = Buffer.prototype.toString;

  Buffer.from = (value: unknown, encoding?: unknown, length?: number) => {
    if (typeof value !== "string") return from(value, encoding, length);
    if (isUtf8(encoding)) return Object.setPrototypeOf(encoder.encode(value), Buffer.prototype);
    return from(value, encoding === "base64url" ? "base64" : encoding);
  };
  Buffer.isEncoding = (encoding: string) => encoding === "base64url" || isEncoding(encoding);
  Buffer.byteLength = (value: unknown, encoding?: string) =>
    typeof value === "string" && isUtf8(encoding)
      ? encoder.encode(value).length
      : encoding === "base64url"
        ? Buffer.from(value, encoding).length
        : byteLength(value, encoding);
  Buffer.prototype.toString = function (this: Uint8Array, encoding?: string, start = 0, end = this.length) {
    if (isUtf8(encoding)) return decoder.decode(this.subarray(Math.max(start, 0), Math.max(end, 0)));
    if (encoding !== "base64url") return decode.call(this, encoding, start, end);
    return decode
      .call(this, "base64", start, end)
      .replaceAll("+", "-")
      .replaceAll("/", "_")
      .replace(/=+$/, "");
  };
  const constants = { MAX_LENGTH: library.kMaxLength, MAX_STRING_LENGTH: 2 ** 29 - 24 };
  return Object.assign(library, {
    Blob,
    File,
    constants,
    atob: atob.bind(globalThis),
    btoa: btoa.bind(globalThis),
  });
}
