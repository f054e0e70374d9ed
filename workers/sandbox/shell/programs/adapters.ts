/** Puts common options into words that just-bash's own commands understand. */

import { bundledResult } from "../bundled.ts";
import { decode } from "../bytes.ts";
import type { Program } from "./call.ts";
import { Pattern, translate } from "./regex.ts";

const SAMPLE_BYTES = 1024 * 1024;
const TEXT_NAMES: Record<string, string> = {
  "us-ascii": "ASCII",
  "utf-8": "Unicode text, UTF-8",
  "iso-8859-1": "ISO-8859",
};

function charsetOf(bytes: Uint8Array): string {
  const mark = { 65534: "utf-16le", 65279: "utf-16be" }[((bytes[0] ?? 0) << 8) | (bytes[1] ?? 0)];
  if (mark || bytes.length === 0 || bytes.includes(0)) return mark ?? "binary";
  if (bytes.every((byte) => byte < 128)) return "us-ascii";
  // A sample may end inside a character.
  const text = decode(bytes).replace(bytes.length === SAMPLE_BYTES ? /.{0,3}$/su : "", "");
  return text.isWellFormed() ? "utf-8" : "iso-8859-1";
}

/** just-bash's `:` reads its pattern as JavaScript does. */
export const expr: Program = (call) => {
  const { args } = call;
  const [text = "", pattern] =
    args[0] === "match" ? args.slice(1) : args[1] === ":" ? [args[0], args[2]] : [];
  if (pattern === undefined || args.length !== 3) {
    if (args.includes(":") || args.includes("match"))
      throw new Error("a match must be the whole expression here");
    return call.runBundled();
  }
  const compiled = new Pattern(`^(?:${translate(pattern, "basic")})`);
  const match = compiled.find(text);
  const result = compiled.groupCount > 0 ? (match?.[1] ?? "") : String([...(match?.[0] ?? "")].length);
  return call.say(result) || Number(/^0?$/.test(result));
};

/** just-bash's goes by a text file's ending, and calls all text ASCII. */
export const file: Program = async (call) => {
  const { has, operands } = call.options("b|brief i|mime mime-type mime-encoding L|dereference");
  return call.each(operands, async (typed) => {
    const isFile = call.files.find(call.path(typed))?.kind === "file";
    const bytes = isFile ? call.input(typed).take(SAMPLE_BYTES) : undefined;
    const describe = async (flags: string) =>
      (await bundledResult(call.shell, "file", [flags, typed])).stdout.trim();
    const charset = bytes ? charsetOf(bytes) : "binary";
    const [type = ""] = (await describe("-bi")).split(";");
    let text = (await describe("-b")).replace(/ASCII|UTF-8 Unicode/, TEXT_NAMES[charset] ?? "$&");
    if (has("mime-type") || has("mime-encoding")) text = has("mime-type") ? type : charset;
    if (has("i")) text = `${type}; charset=${charset}`;
    call.say(has("b") ? text : `${typed}: ${text}`);
  });
};

/** There is one user, so a mode changes nothing. */
export const mkdir: Program = (call) => {
  const { all, operands } = call.options("p|parents v|verbose m|mode=");
  return call.runBundled([...all.flatMap(([option]) => (option === "m" ? [] : `-${option}`)), ...operands]);
};
