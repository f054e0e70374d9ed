/** awk's values, and how they become text. */
import { CONVERSION, conversionOf, formatNumber, formatText } from "../c-format.ts";

/** Text that came from input, which compares as a number if it looks like one. An unset variable is the empty one. */
export class Field {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

export type Value = number | string | Field;
export const UNSET = new Field("");

const NUMERIC = /^\s*[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\s*$/i;

export const isNumeric = (value: Value): boolean =>
  typeof value === "number" || value === UNSET || (value instanceof Field && NUMERIC.test(value.text));

const finite = (number: number) => (Number.isFinite(number) ? number : 0);

export const toNumber = (value: Value): number =>
  typeof value === "number" ? value : finite(Number.parseFloat(toText(value)));

export function toText(value: Value, template = "%.6g"): string {
  if (typeof value !== "number") return typeof value === "string" ? value : value.text;
  return Number.isInteger(value)
    ? String(Math.abs(value) < 1e15 ? value : BigInt(value))
    : format(template, [value]);
}

export const isTrue = (value: Value): boolean =>
  isNumeric(value) ? toNumber(value) !== 0 : toText(value) !== "";

const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", a: "\x07", b: "\b", f: "\f", v: "\v" };

export const stringLiteral = (text: string): string =>
  text.replace(/\\([0-7]{1,3}|x[\da-fA-F]{1,2}|[ntrabfv"\\/])/g, (_, name: string) =>
    /^[\dx]/.test(name)
      ? String.fromCharCode(Number(name.replace(/^x?/, (hex) => (hex ? "0x" : "0o"))))
      : (ESCAPES[name] ?? name),
  );

/** Something to index and slice by character, which a string with surrogate pairs is not. */
export const characters = (text: string): string | string[] =>
  /[\ud800-\udbff]/.test(text) ? [...text] : text;

export function format(template: string, values: Value[]): string {
  const next = () => {
    if (values.length === 0)
      throw new Error(`not enough arguments for the format ${JSON.stringify(template)}`);
    return values.shift() as Value;
  };
  return template.replace(CONVERSION, (...groups) => {
    const conversion = conversionOf(groups, () => toNumber(next()));
    const { letter } = conversion;
    if (!/[csdiouxXeEfFgG]/.test(letter)) return letter === "%" ? "%" : groups[0];
    const value = next();
    if (letter === "s") return formatText(toText(value), conversion);
    if (letter !== "c") return formatNumber(toNumber(value), conversion);
    const [character = ""] = isNumeric(value) ? String.fromCodePoint(toNumber(value)) : toText(value);
    return formatText(character, conversion);
  });
}
