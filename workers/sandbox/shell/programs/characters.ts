/** Programs that pick and replace characters. As in GNU's, a character is a byte. */
import { asBytes, fromLatin1 } from "../bytes.ts";
import type { Program } from "./call.ts";
import { translate } from "./regex.ts";

const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", f: "\f", v: "\v", a: "\x07", b: "\b" };
const CHARACTER = /(\\[0-7]{1,3}|\\?.)/.source;
const ITEM = new RegExp(`\\[:\\w+:\\]|\\[${CHARACTER}\\*(\\d*)\\]|${CHARACTER}(?:-${CHARACTER})?`, "gs");
const ALL_BYTES = Array.from({ length: 256 }, (_, byte) => byte);

function codeOf(typed: string): number {
  if (/^\\[0-7]/.test(typed)) return Number(`0o${typed.slice(1)}`);
  return typed.replace(/^\\(.)/s, (_, name) => ESCAPES[name] ?? name).charCodeAt(0);
}

/** A class such as `[:alpha:]` holds only ASCII. `[x*]` fills the set up to `length`. */
function bytesOf(set: string, length = 0): number[] {
  const expand = (filling: number) =>
    [...asBytes(set).matchAll(ITEM)].flatMap(([item, repeated, count, from, to = from]) => {
      if (repeated) return Array<number>(Number(count) || filling).fill(codeOf(repeated));
      if (from && to) {
        if (codeOf(to) < codeOf(from)) throw new Error(`the range ${item} is in reverse order`);
        return ALL_BYTES.slice(codeOf(from), codeOf(to) + 1);
      }
      const pattern = new RegExp(translate(`[${item}]`, "basic"), "u");
      return ALL_BYTES.filter((byte) => byte < 128 && pattern.test(String.fromCharCode(byte)));
    });
  return expand(Math.max(length - expand(0).length, 0));
}

export const tr: Program = (call) => {
  const { has, operands } = call.options("+c|C|complement d|delete s|squeeze-repeats t|truncate-set1");
  const [first, second, extra] = operands;
  if (first === undefined || (second === undefined && !has("d") && !has("s")))
    throw new Error("missing operand");
  if (extra !== undefined || (second !== undefined && has("d") && !has("s")))
    throw new Error("extra operand");
  const listed = bytesOf(first);
  const from = has("c") ? ALL_BYTES.filter((byte) => !listed.includes(byte)) : listed;
  const to = second === undefined ? undefined : bytesOf(second, from.length);
  if (to?.length === 0 && from.length > 0 && !has("d") && !has("t"))
    throw new Error("the second set is empty");
  /** What each byte becomes; -1 if it is deleted. */
  const table = Int16Array.from(ALL_BYTES);
  for (const [at, byte] of from.entries())
    table[byte] = has("d") ? -1 : (to?.[at] ?? (has("t") ? byte : to?.at(-1)) ?? byte);
  const squeezed = new Uint8Array(256);
  for (const byte of has("s") ? (to ?? from) : []) squeezed[byte] = 1;
  const input = call.input().take();
  const output = new Uint8Array(input.length);
  let length = 0;
  for (let at = 0; at < input.length; at++) {
    const byte = table[input[at] as number] as number;
    if (byte >= 0 && !(squeezed[byte] && output[length - 1] === byte)) output[length++] = byte;
  }
  call.write(output.subarray(0, length));
  return 0;
};

export const cut: Program = (call) => {
  const { has, get, operands } = call.options(
    "f|fields= c|b|characters|bytes= d|delimiter= s|only-delimited complement output-delimiter=",
  );
  const list = get("f") ?? get("c") ?? "";
  if (!/^\d*-?\d*(,\d*-?\d*)*$/.test(list) || !/\d/.test(list) || /\b0+\b/.test(list))
    throw new Error("give a list of fields or characters, numbered from 1");
  const ranges = list.split(",").map((part) => {
    const [from, to = from] = part.split("-");
    return [Number(from || 1), Number(to || Number.POSITIVE_INFINITY)] as const;
  });
  const chosen: boolean[] = [];
  const isChosen = (_: string, at: number) => {
    chosen[at] ??= ranges.some(([from, to]) => at + 1 >= from && at < to) !== has("complement");
    return chosen[at];
  };
  if (!has("f")) {
    if (has("output-delimiter")) throw new Error("--output-delimiter works only with -f here");
    return call.each(operands, (typed) => {
      for (const lines of call.lines(typed))
        call.write(
          fromLatin1(lines.map((line) => `${[...asBytes(line)].filter(isChosen).join("")}\n`).join("")),
        );
    });
  }
  const delimiter = (get("d") ?? "\t") || "\0";
  if ([...delimiter].length > 1) throw new Error("the delimiter must be a single character");
  const joiner = get("output-delimiter") ?? delimiter;
  const cutLine = (line: string) =>
    line.includes(delimiter) ? line.split(delimiter).filter(isChosen).join(joiner) : line;
  return call.each(operands, (typed) => {
    for (const lines of call.lines(typed))
      call.print((has("s") ? lines.filter((line) => line.includes(delimiter)) : lines).map(cutLine));
  });
};
