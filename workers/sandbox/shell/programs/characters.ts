/** Programs that pick and replace characters. */
import { encode, splitLines } from "../bytes.ts";
import type { Program } from "./call.ts";
import { translate } from "./regex.ts";

const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", f: "\f", v: "\v", a: "\x07", b: "\b" };
const ITEM = /\[:\w+:\]|(\\[0-7]{1,3}|\\?.)(?:-(\\[0-7]{1,3}|\\?.))?/gsu;

const range = (from: number, to: number) =>
  Array.from({ length: to - from + 1 }, (_, at) => String.fromCodePoint(from + at));

function codeOf(typed: string): number {
  if (/^\\[0-7]/.test(typed)) return Number(`0o${typed.slice(1)}`);
  return typed.replace(/^\\(.)/su, (_, name) => ESCAPES[name] ?? name).codePointAt(0) ?? 0;
}

/** As in GNU tr, a class such as `[:alpha:]` holds only ASCII. */
function charactersOf(set: string): string[] {
  return [...set.matchAll(ITEM)].flatMap(([item, from, to]) => {
    if (from !== undefined) return range(codeOf(from), codeOf(to ?? from));
    const pattern = new RegExp(translate(`[${item}]`, "basic"), "u");
    return range(0, 127).filter((character) => pattern.test(character));
  });
}

export const tr: Program = (call) => {
  const { has, operands } = call.options("+c|C|complement d|delete s|squeeze-repeats");
  const [from, to] = operands.map(charactersOf);
  const [complements, deletes, squeezes] = ["c", "d", "s"].map(has);
  if (!from || !(to || deletes || squeezes)) throw new Error("missing operand");
  const places = new Map(from.map((character, at) => [character, at]));
  const isChosen = (character: string) => places.has(character) !== complements;
  let output = "";
  let last = "";
  for (let character of call.text()) {
    if (isChosen(character) && deletes) continue;
    if (isChosen(character) && to) character = to[places.get(character) ?? to.length] ?? to.at(-1) ?? "";
    if (squeezes && character === last && (to ? to.includes(character) : isChosen(character))) continue;
    output += character;
    last = character;
  }
  call.write(encode(output));
  return 0;
};

export const cut: Program = (call) => {
  const { has, get, operands } = call.options(
    "f|fields= c|b|characters|bytes= d|delimiter= s|only-delimited complement output-delimiter=",
  );
  const list = get("f") ?? get("c") ?? "";
  if (!/^\d*-?\d*(,\d*-?\d*)*$/.test(list) || !/\d/.test(list))
    throw new Error("give a list of fields or characters");
  const ranges = list.split(",").map((part) => {
    const [from, to = from] = part.split("-");
    return [Number(from || 1), Number(to || Number.POSITIVE_INFINITY)] as const;
  });
  const complements = has("complement");
  const isChosen = (_: string, at: number) =>
    ranges.some(([from, to]) => at + 1 >= from && at < to) !== complements;
  const delimiter = has("f") ? (get("d") ?? "\t") : undefined;
  const joiner = get("output-delimiter") ?? delimiter ?? "";
  const cutLine = (line: string) => {
    if (delimiter && !line.includes(delimiter)) return has("s") ? [] : line;
    return (delimiter ? line.split(delimiter) : [...line]).filter(isChosen).join(joiner);
  };
  return call.each(operands, (typed) => call.print(splitLines(call.text(typed)).flatMap(cutLine)));
};
