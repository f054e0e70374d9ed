/** awk's values, and C's printf. */
import { unescaped } from "../sed-script.ts";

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

export const toNumber = (value: Value): number =>
  typeof value === "number" ? value : Number.parseFloat(toText(value)) || 0;

export function toText(value: Value): string {
  if (typeof value !== "number") return typeof value === "string" ? value : value.text;
  return Number.isInteger(value) ? String(BigInt(value)) : format("%.6g", [value]);
}

export const isTrue = (value: Value): boolean =>
  isNumeric(value) ? toNumber(value) !== 0 : toText(value) !== "";

export const stringLiteral = (text: string): string =>
  text.replace(/\\([0-7]{1,3}|[ntr"\\/])/g, (whole, name) =>
    /\d/.test(name) ? String.fromCharCode(Number(`0o${name}`)) : unescaped(whole),
  );

/** Rounds half to even, as C does. */
const fixed = (number: number, digits: number) => {
  const isTie = Number.isInteger(number * 2 ** (digits + 1)) && !Number.isInteger(number * 2 ** digits);
  const down = number.toFixed(digits + 1).replace(/\.?5$/, "");
  return isTie && /[02468]$/.test(down) ? down : number.toFixed(digits);
};

const exponential = (number: number, digits: number) =>
  number.toExponential(digits).replace(/([-+])(\d)$/, "$10$2");

function digitsOf(number: number, conversion: string, precision: number | undefined): string {
  if (!Number.isFinite(number)) return Number.isNaN(number) ? "nan" : "inf";
  if (conversion === "f") return fixed(number, precision ?? 6);
  if (conversion === "e") return exponential(number, precision ?? 6);
  if (conversion !== "g") {
    const radix = conversion === "x" ? 16 : conversion === "o" ? 8 : 10;
    return BigInt(Math.trunc(number))
      .toString(radix)
      .padStart(precision ?? 0, "0");
  }
  const significant = (precision ?? 6) || 1;
  const scientific = exponential(number, significant - 1);
  const power = Number(scientific.split("e")[1]);
  const text = power < -4 || power >= significant ? scientific : fixed(number, significant - 1 - power);
  return text.includes(".") ? text.replace(/\.?0*(?=e|$)/, "") : text;
}

export function format(template: string, values: Value[]): string {
  const next = () => values.shift() ?? UNSET;
  const count = (typed: string) => (typed === "*" ? toNumber(next()) : Number(typed));
  return template.replace(
    /%([-+ 0#']*)(\d*|\*)(?:\.(\d*|\*))?l?([cdiouxXeEfgGs%])/g,
    (_, flags: string, typedWidth: string, typedPrecision: string | undefined, conversion: string) => {
      if (conversion === "%") return "%";
      const width = count(typedWidth);
      const precision = typedPrecision === undefined ? undefined : count(typedPrecision);
      const value = next();
      const isLeft = flags.includes("-") || width < 0;
      let text: string;
      if (conversion === "s") text = toText(value).slice(0, precision);
      else if (conversion === "c")
        text = typeof value === "number" ? String.fromCodePoint(value) : ([...toText(value)][0] ?? "");
      else {
        const number = /[efg]/i.test(conversion) ? toNumber(value) : Math.trunc(toNumber(value));
        const sign = number < 0 ? "-" : (/[+ ]/.exec(flags)?.[0] ?? "");
        const digits = digitsOf(Math.abs(number), conversion.toLowerCase(), precision);
        text = sign + digits.padStart(flags.includes("0") && !isLeft ? width - sign.length : 0, "0");
        if (/[A-Z]/.test(conversion)) text = text.toUpperCase();
      }
      return isLeft ? text.padEnd(Math.abs(width)) : text.padStart(width);
    },
  );
}
