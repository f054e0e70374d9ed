/** just-bash keeps bytes in strings, one character for each. */
import { strFromU8, strToU8 } from "fflate";

export const toLatin1 = (bytes: Uint8Array): string => strFromU8(bytes, true);
export const fromLatin1 = (text: string): Uint8Array => strToU8(text, true);

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export const encode = (text: string): Uint8Array => encoder.encode(text);
export const decode = (bytes: Uint8Array): string => decoder.decode(bytes);

/** A script as an editor on Windows may have saved it, with a BOM and CRLF. */
export const scriptText = (bytes: Uint8Array): string =>
  new TextDecoder().decode(bytes).replaceAll("\r\n", "\n");
