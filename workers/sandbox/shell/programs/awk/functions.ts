/** awk's functions that need no more than their arguments. */
import type { Pattern } from "../regex.ts";
import { characters, format, toNumber, toText, UNSET, type Value } from "./format.ts";

type AwkFunction = (...values: Value[]) => Value;

const numeric =
  (apply: (...numbers: number[]) => number): AwkFunction =>
  (...values) =>
    apply(...values.map(toNumber));
const bitwise = (apply: (a: bigint, b: bigint) => bigint) =>
  numeric((...numbers) => Number(numbers.map((number) => BigInt(Math.trunc(number))).reduce(apply)));

function substr(value: Value = UNSET, from: Value = 1, count: Value = Number.POSITIVE_INFINITY): string {
  const start = Math.max(Math.trunc(toNumber(from)), 1) - 1;
  const part = characters(toText(value)).slice(start, start + Math.max(toNumber(count), 0));
  return typeof part === "string" ? part : part.join("");
}

function index(value: Value = UNSET, part: Value = UNSET): number {
  const text = toText(value);
  const at = text.indexOf(toText(part));
  return at < 0 ? 0 : characters(text.slice(0, at)).length + 1;
}

export const FUNCTIONS: Record<string, AwkFunction> = {
  substr,
  index,
  sprintf: (template = "", ...values) => format(toText(template), values),
  tolower: (value = "") => toText(value).toLowerCase(),
  toupper: (value = "") => toText(value).toUpperCase(),
  strtonum: (value = "") => Number(toText(value).replace(/^0(?=[0-7]+$)/, "0o")) || toNumber(value),
  systime: () => Math.floor(Date.now() / 1000),
  fflush: () => 0,
  int: numeric(Math.trunc),
  sqrt: numeric(Math.sqrt),
  exp: numeric(Math.exp),
  log: numeric(Math.log),
  sin: numeric(Math.sin),
  cos: numeric(Math.cos),
  atan2: numeric(Math.atan2),
  and: bitwise((a, b) => a & b),
  or: bitwise((a, b) => a | b),
  xor: bitwise((a, b) => a ^ b),
};

/** `rand` and `srand`, for one run. A seed gives the same numbers each time, though not those of another awk. */
export function randomFunctions(): Record<string, AwkFunction> {
  let seed = 0;
  let state = 0;
  return {
    // Mulberry32.
    rand() {
      state = (state + 0x6d2b79f5) | 0;
      let mixed = Math.imul(state ^ (state >>> 15), state | 1);
      mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
      return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
    },
    srand(next = Math.floor(Date.now() / 1000)) {
      const previous = seed;
      seed = state = Math.trunc(toNumber(next));
      return previous;
    },
  };
}

/** Replaces the match numbered `which`, or all if that is 0. Only `gensub` knows groups. */
export function replace(
  text: string,
  pattern: Pattern,
  replacement: string,
  which: number,
  hasGroups: boolean,
): [result: string, count: number] {
  let [result, copied, seen, count] = ["", 0, 0, 0];
  for (let match = pattern.find(text); match; match = pattern.next(text, match)) {
    if (++seen < which) continue;
    const groups = match;
    result +=
      text.slice(copied, match.index) +
      replacement.replace(hasGroups ? /\\([\\&\d])|&/g : /\\([\\&])|&/g, (_, name = "0") =>
        /\d/.test(name) ? (groups[name] ?? "") : name,
      );
    copied = match.index + match[0].length;
    count++;
    if (which > 0) break;
  }
  return [result + text.slice(copied), count];
}
