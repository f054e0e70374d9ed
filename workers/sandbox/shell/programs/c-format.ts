/** The conversions of C's printf, for the shell's printf, awk, seq, stat and find. */

/** Its groups are the flags, the width, the precision and the letter. */
export const CONVERSION = /%([-+ 0#']*)(\d+|\*)?(?:\.(\*|\d*))?[lhL]*(.?)/gs;

export interface Conversion {
  flags: string;
  /** A negative one pads on the right. */
  width: number;
  precision: number | undefined;
  letter: string;
}

/** From the groups of `CONVERSION`. `star` gives the value of each `*`. */
export function conversionOf(
  [, flags = "", width, precision, letter = ""]: (string | undefined)[],
  star = () => 0,
): Conversion {
  const count = (typed: string) => (typed === "*" ? star() : Number(typed));
  return {
    flags,
    width: count(width ?? ""),
    precision: precision === undefined ? undefined : count(precision),
    letter,
  };
}

export function formatText(text: string, { flags, width, precision }: Conversion): string {
  const characters = precision === undefined && !width ? [text] : [...text].slice(0, precision);
  const gap = " ".repeat(width && Math.max(Math.abs(width) - characters.length, 0));
  return flags.includes("-") || width < 0 ? characters.join("") + gap : gap + characters.join("");
}

/** Rounds half to even, as C does. */
function fixed(number: number, digits: number): string {
  if (number >= 1e21) return BigInt(number) + (digits ? ".".padEnd(digits + 1, "0") : "");
  const isTie = Number.isInteger(number * 2 ** (digits + 1)) && !Number.isInteger(number * 2 ** digits);
  const down = isTie ? number.toFixed(digits + 1).replace(/\.?5$/, "") : "";
  return /[02468]$/.test(down) ? down : number.toFixed(digits);
}

const exponential = (number: number, digits: number) =>
  number.toExponential(digits).replace(/([-+])(\d)$/, "$10$2");

function fraction(number: number, letter: string, precision = 6): string {
  if (letter === "f") return fixed(number, precision);
  if (letter === "e") return exponential(number, precision);
  const significant = precision || 1;
  const scientific = exponential(number, significant - 1);
  const power = Number(scientific.split("e")[1]);
  const text = power < -4 || power >= significant ? scientific : fixed(number, significant - 1 - power);
  return text.includes(".") ? text.replace(/\.?0*(?=e|$)/, "") : text;
}

export function formatNumber(value: number | bigint, conversion: Conversion): string {
  const { flags, width, precision } = conversion;
  const letter = conversion.letter.toLowerCase();
  let isNegative = value < 0;
  let prefix = "";
  let digits: string;
  if (!Number.isFinite(Number(value))) digits = Number.isNaN(value) ? "nan" : "inf";
  else if ("efg".includes(letter)) digits = fraction(Math.abs(Number(value)), letter, precision);
  else {
    let whole = typeof value === "bigint" ? value : BigInt(Math.trunc(value));
    if (whole < 0n && "xou".includes(letter)) whole = BigInt.asUintN(64, whole);
    isNegative = whole < 0n;
    const radix = letter === "x" ? 16 : letter === "o" ? 8 : 10;
    digits = (isNegative ? -whole : whole).toString(radix).padStart(precision ?? 0, "0");
    if (flags.includes("#") && whole && radix !== 10) prefix = radix === 16 ? "0x" : "0";
  }
  prefix = (isNegative ? "-" : (/[+ ]/.exec(flags)?.[0] ?? "")) + prefix;
  const text = prefix + digits.padStart(/^[^-]*0[^-]*$/.test(flags) ? width - prefix.length : 0, "0");
  return formatText(letter === conversion.letter ? text : text.toUpperCase(), {
    ...conversion,
    precision: undefined,
  });
}

/** Fills in a format of `stat` or `find`, whose fields are named by `key`. */
export function formatFields(format: string, fields: Record<string, string | number>, key = "."): string {
  return format.replace(new RegExp(`%([-0]*)(\\d+)?(?:\\.(\\d+))?(${key})`, "g"), (...groups) => {
    const conversion = conversionOf(groups);
    const value = conversion.letter === "%" ? "%" : fields[conversion.letter];
    if (value === undefined) throw new Error(`the format ${groups[0]} is not supported here`);
    return typeof value === "number"
      ? formatNumber(value, { ...conversion, letter: "d" })
      : formatText(value, conversion);
  });
}
