import { encode } from "../bytes.ts";
import type { Options } from "../options.ts";
import type { Program } from "./call.ts";

type Compare = (a: string, b: string) => number;
/** Compares the lines at two places. */
type Order = (a: number, b: number) => number;

const compare = <T>(a: T, b: T) => (a < b ? -1 : Number(a > b));
const HIGH_UNITS = /[\ud800-\uffff]/;

/** Moves surrogates above all other code units, so that strings compare by code point. */
const byCodePoint = (text: string) =>
  text.replace(/[\ud800-\uffff]/g, (unit) =>
    String.fromCharCode(unit.charCodeAt(0) + (unit < "\ue000" ? 0x2000 : -0x800)),
  );

/** As in the C.UTF-8 locale that scripts are given. */
export const compareText: Compare = (a, b) => compare(byCodePoint(a), byCodePoint(b));

/** A text that sorts as GNU sorts versions: `~` first, then the end, letters and other marks, with numbers by value. */
function versionKey(text: string): string {
  const key = (part: string) =>
    `${part.replace(/(\D*)(\d*)/g, (whole, marks: string, digits: string) => {
      const number = digits.replace(/^0+/, "");
      const ranked = marks.replace(/[^a-z]/gi, (mark) => (mark === "~" ? "\x01" : `~${mark}`));
      return whole && `${ranked}\x02${String.fromCharCode(number.length + 3)}${number}`;
    })}\x02`;
  // An ending such as `.tar.gz` counts only if the rest is equal.
  return `${key(text.replace(/(?<=.)(\.[a-z~][a-z\d~]*)+$/i, ""))}\0${key(text)}`;
}

export const compareVersions: Compare = (a, b) => compare(versionKey(a), versionKey(b));

const MONTHS = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC".split(" ");

function sortValue(flags: string): (text: string) => string | number | bigint {
  if (flags.includes("g"))
    return (text) => (Number.isNaN(Number.parseFloat(text)) ? -Infinity : Number.parseFloat(text));
  if (flags.includes("M")) return (text) => MONTHS.indexOf(text.trimStart().slice(0, 3).toUpperCase());
  if (flags.includes("V")) return versionKey;
  if (/[nh]/.test(flags))
    return (text) => {
      const [, digits = "", unit] = /^\s*(-?\d*\.?\d*)([kKMGTP])?/.exec(text) ?? [];
      if (flags.includes("h") && unit)
        return Number(digits) * 1024 ** ("KMGTP".indexOf(unit.toUpperCase()) + 1) || 0;
      return digits.length > 15 && !digits.includes(".") ? BigInt(digits) : Number(digits) || 0;
    };
  const [isDictionary, folds] = [flags.includes("d"), flags.includes("f")];
  return (text) => {
    const plain = isDictionary ? text.replace(/[^a-z\d \t]/gi, "") : text;
    return byCodePoint(folds ? plain.replace(/[a-z]+/g, (word) => word.toUpperCase()) : plain);
  };
}

function orderBy(spec: string, lines: string[], separator: string | undefined, globalFlags: string): Order {
  const [, first, skip = 1, startFlags = "", last, stop, endFlags = ""] =
    /^([1-9]\d*)(?:\.(\d+))?([bdfghMnrV]*)(?:,(\d+)(?:\.(\d+))?([bdfghMnrV]*))?$/.exec(spec) ?? [];
  if (!first) throw new Error(`invalid key '${spec}'`);
  const flags = startFlags + endFlags || globalFlags;
  const field = /[ \t]*[^ \t]*/y;
  const blanks = /[ \t]*/y;
  const after = (pattern: RegExp, line: string, at: number) => {
    pattern.lastIndex = at;
    return pattern.test(line) ? pattern.lastIndex : line.length;
  };
  const endOf = (line: string, at: number) =>
    separator ? (line.indexOf(separator, at) + 1 || line.length + 1) - 1 : after(field, line, at);
  const startOf = (line: string, number: number, ownFlags: string) => {
    let at = 0;
    for (let passed = 1; passed < number; passed++) at = endOf(line, at) + (separator?.length ?? 0);
    return (startFlags + endFlags ? ownFlags : flags).includes("b") ? after(blanks, line, at) : at;
  };
  const valueFor = sortValue(flags);
  const values = lines.map((line) => {
    const lastStart = last ? startOf(line, Number(last), endFlags) : line.length;
    const end = Number(stop) ? lastStart + Number(stop) : endOf(line, lastStart);
    return valueFor(line.slice(startOf(line, Number(first), startFlags) + Number(skip) - 1, end));
  });
  const sign = flags.includes("r") ? -1 : 1;
  return (a, b) => compare(values[a], values[b]) * sign;
}

function sortLines(lines: string[], { has, get, values }: Options): string[] {
  const flags = [..."bdfghMnrV"].filter(has).join("");
  const hasHighUnits = lines.some((line) => HIGH_UNITS.test(line));
  if (!has("k") && /^r?$/.test(flags) && !hasHighUnits) {
    const sorted = flags ? lines.toSorted().reverse() : lines.toSorted();
    return has("u") ? sorted.filter((line, at) => line !== sorted[at - 1]) : sorted;
  }
  const separator = get("t") === "\\0" ? "\0" : get("t");
  if (separator && [...separator].length > 1) throw new Error(`multi-character tab '${separator}'`);
  const keys = (has("k") ? values("k") : ["1"]).map((spec) => orderBy(spec, lines, separator, flags));
  const byKeys = keys.reduce((first, second) => (a, b) => first(a, b) || second(a, b));
  const lastResort = has("s") || has("u") ? 0 : has("r") ? -1 : 1;
  const byText = hasHighUnits ? compareText : compare;
  const places = lines
    .map((_, at) => at)
    .sort(
      (a, b) => byKeys(a, b) || (lastResort && lastResort * byText(lines[a] as string, lines[b] as string)),
    );
  return places
    .filter((place, at) => !has("u") || at === 0 || byKeys(places[at - 1] as number, place) !== 0)
    .map((place) => lines[place] as string);
}

const OUTPUT_LINES = 4096;

export const sort: Program = (call) => {
  const options = call.options(
    `n|numeric-sort g|general-numeric-sort h|human-numeric-sort V|version-sort M|month-sort r|reverse f|ignore-case
     d|dictionary-order b u|unique s|stable c|C|check z|zero-terminated k|key= t|field-separator= o|output=`,
  );
  const { has, get, operands } = options;
  const end = has("z") ? "\0" : "\n";
  const lines = (operands.length > 0 ? operands : ["-"])
    .flatMap((typed) => [...call.lines(typed, end)])
    .flat();
  const sorted = sortLines(lines, options);
  if (has("c")) return Number(lines.some((line, at) => line !== sorted[at]));
  const write = call.output(get("o"));
  for (let at = 0; at < sorted.length; at += OUTPUT_LINES)
    write(encode(sorted.slice(at, at + OUTPUT_LINES).join(end) + end));
  return 0;
};
