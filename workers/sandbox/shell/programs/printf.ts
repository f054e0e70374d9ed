/** echo, printf and seq. As in bash, an escape may be any byte, and a width counts bytes. */
import { quoteCommand } from "../../../../src/core/exec.ts";
import { bundledResult } from "../bundled.ts";
import { asBytes, decode, fromLatin1 } from "../bytes.ts";
import { parseOptions } from "../options.ts";
import { CONVERSION, conversionOf, formatNumber, formatText } from "./c-format.ts";
import type { Call, Program } from "./call.ts";

const LETTERS: Record<string, string> = {
  ...{ a: "\x07", b: "\b", e: "\x1b", E: "\x1b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" },
  "\\": "\\",
};
const CODES = /x[\da-fA-F]{1,2}|u[\da-fA-F]{1,4}|U[\da-fA-F]{1,8}|./.source;
const ESCAPES = {
  echo: new RegExp(`\\\\(0[0-7]{0,3}|${CODES})`, "g"),
  argument: new RegExp(`\\\\(0[0-7]{0,3}|[0-7]{1,3}|${CODES})`, "g"),
  format: new RegExp(`\\\\([0-7]{1,3}|${CODES})`, "g"),
};

/** The bytes of `text` up to any `\c`, and whether there was one, which ends all output. */
function expand(text: string, place: keyof typeof ESCAPES): [bytes: string, stops: boolean] {
  const kept =
    place === "format"
      ? text
      : (/^(?:[^\\]|\\[^c])*(?=\\c)/.exec(text.includes("\\c") ? text : "")?.[0] ?? text);
  const bytes = asBytes(kept).replace(ESCAPES[place], (whole, name: string) => {
    if (/^[0-7]/.test(name) && (place !== "echo" || name[0] === "0"))
      return String.fromCharCode(Number(`0o${name}`) & 255);
    if (name.length > 1) {
      const character = String.fromCodePoint(Number(`0x${name.slice(1)}`));
      return name[0] === "x" ? character : asBytes(character);
    }
    return LETTERS[name] ?? (place === "format" && `"'?`.includes(name) ? name : whole);
  });
  return [bytes, kept !== text];
}

export const echo: Program = (call) => {
  const { args, shell } = call;
  let start = 0;
  while (/^-[neE]+$/.test(args[start] ?? "")) start++;
  const flags = args.slice(0, start).join("");
  const text = args.slice(start).join(" ") + (flags.includes("n") ? "" : "\n");
  const hasEscapes = /e[^E]*$/.test(flags) || (shell.state.shoptOptions.xpg_echo && !flags.includes("E"));
  if (!hasEscapes) return call.print([text], "");
  call.write(fromLatin1(expand(text, "echo")[0]));
  return 0;
};

const PIECE = new RegExp(`%[-\\d.]*\\([^)]*\\)T|${CONVERSION.source}|[^%]+`, "g");
const INTEGER = /^\s*([-+]?)(0x[\da-f]+|0[0-7]*|\d+)/i;
const FRACTION = /^\s*[-+]?(0x[\da-f]+|(\d+\.?\d*|\.\d+)(e[-+]?\d+)?)/i;

/** As much of `typed` as is a number, and whether that is all of it. */
function numberIn(typed: string, isWhole: boolean): [value: number | bigint, isValid: boolean] {
  if (/^['"]/.test(typed)) return [typed.codePointAt(1) ?? 0, true];
  const [found = "", sign, digits = "0"] = (isWhole ? INTEGER : FRACTION).exec(typed) ?? [];
  const value = isWhole
    ? BigInt(digits.replace(/^0(?=\d)/, "0o")) * (sign === "-" ? -1n : 1n)
    : Number(found);
  return [value, found === typed];
}

async function formatted(call: Call, format: string, values: string[]): Promise<[string, number]> {
  let [output, at, code] = ["", 0, 0];
  const number = (isWhole: boolean) => {
    const typed = values[at++] ?? "";
    const [value, isValid] = numberIn(typed, isWhole);
    if (!isValid) call.warn(`${typed}: invalid number`);
    code ||= Number(!isValid);
    return value;
  };
  const pieces = [...format.matchAll(PIECE)];
  do {
    for (const piece of pieces) {
      const [text] = piece;
      const conversion = conversionOf(piece, () => Number(number(true)));
      const { letter } = conversion;
      if (!text.startsWith("%")) output += expand(text, "format")[0];
      else if (letter === "%") output += "%";
      else if (letter === "s") output += formatText(asBytes(values[at++] ?? ""), conversion);
      else if (letter === "c") output += formatText(asBytes(values[at++] ?? "")[0] ?? "\0", conversion);
      else if (letter === "b") {
        const [bytes, stops] = expand(values[at++] ?? "", "argument");
        output += formatText(bytes, conversion);
        if (stops) return [output, code];
      } else if (letter === "q" && /^\P{C}+$/u.test(values[at] ?? ""))
        output += formatText(
          asBytes(values[at++] ?? "").replace(/[^\w\x80-\xff%+./:=@#~-]|^[#~]/g, "\\$&"),
          conversion,
        );
      else if (letter === "q" || text.endsWith(")T"))
        output += asBytes(
          (await bundledResult(call.shell, "printf", [text, ...values.slice(at, ++at)])).stdout,
        );
      else if (/[diouxXeEfFgG]/.test(letter))
        output += formatNumber(number(!/[efg]/i.test(letter)), conversion);
      else {
        call.warn(`\`${text}': invalid format character`);
        return [output, 1];
      }
    }
  } while (at > 0 && at < values.length);
  return [output, code];
}

export const printf: Program = async (call) => {
  const { get, operands } = call.options("+v=");
  const [format, ...values] = operands;
  if (format === undefined) throw new Error("usage: printf [-v name] format [arguments]");
  const [output, code] = await formatted(call, format, values);
  const name = get("v");
  if (name === undefined) call.write(fromLatin1(output));
  else if (!/^[A-Za-z_]\w*(\[.+\])?$/.test(name)) throw new Error(`\`${name}': not a valid identifier`);
  else {
    const assignment = `${name}=${quoteCommand([decode(fromLatin1(output))])}`;
    await call.shell.run(call.shell.parse(assignment).statements);
  }
  return code;
};

const SEQ_BATCH = 8192;

export const seq: Program = (call) => {
  const negative = call.args.findIndex((arg) => /^-[\d.]/.test(arg));
  const args = negative < 0 || call.args.includes("--") ? call.args : call.args.toSpliced(negative, 0, "--");
  const { has, get, operands } = parseOptions(args, "w|equal-width s|separator= f|format=");
  const bad = operands.find((typed) => !/^\s*[-+]?(\d+\.?\d*|\.\d+)(e\d+)?$/.test(typed));
  if (bad !== undefined) throw new Error(`invalid floating point argument: '${bad}'`);
  if (operands.length < 1 || operands.length > 3) throw new Error("give one to three numbers");
  const [first = "1", step = "1"] = operands.slice(0, -1);
  const precision = Math.max(...[first, step].map((typed) => /\.(\d*)/.exec(typed)?.[1]?.length ?? 0));
  // Counted in units of the last digit, so that no rounding adds up.
  const unit = 10 ** precision;
  const [from = 0, by = 0, to = 0] = [first, step, operands.at(-1)].map((typed) =>
    Number((Number(typed) * unit).toFixed(6)),
  );
  if (by === 0) throw new Error("the increment must not be zero");
  if (Math.max(Math.abs(from), Math.abs(to)) > Number.MAX_SAFE_INTEGER)
    throw new Error("a number is too large");
  const width = has("w")
    ? Math.max(...[from, to].map((value) => (value / unit).toFixed(precision).length))
    : 0;
  const format = get("f") ?? (precision || width ? `%0${width || ""}.${precision}f` : undefined);
  const text = (value: number) =>
    format?.replace(CONVERSION, (...groups) =>
      groups[0] === "%%" ? "%" : formatNumber(value / unit, conversionOf(groups)),
    ) ?? String(value);
  const isInside = (value: number) => (by > 0 ? value <= to : value >= to);
  for (let value = from; isInside(value); ) {
    const batch: string[] = [];
    for (; isInside(value) && batch.length < SEQ_BATCH; value += by) batch.push(text(value));
    call.print([batch.join(get("s") ?? "\n")], isInside(value) ? get("s") : "\n");
  }
  return 0;
};
