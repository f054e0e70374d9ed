/** Reads a script for GNU sed. */
import { BRACKET, Pattern, type Syntax, translate } from "./regex.ts";

export type Address = Pattern | { line: number; step?: number } | { more: number } | "last";

export interface Instruction {
  name: string;
  from?: Address;
  to?: Address;
  negated: boolean;
  /** A label, a file, an exit code, text to add, or a replacement. */
  text: string;
  pattern?: Pattern;
  flags?: string;
  /** For `{`, the place of its `}`. */
  end?: number;
}

const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r" };

export const unescaped = (text: string): string =>
  text.replace(/\\(x[\da-f]{2}|.)/gis, (_, name: string) =>
    name.length > 1 ? String.fromCharCode(Number(`0${name}`)) : (ESCAPES[name] ?? name),
  );

export function parseScript(script: string, syntax: Syntax): Instruction[] {
  if (/(?<!\\)\\(o[0-7]{3}|d\d{3})/.test(script)) throw new Error("write a character's code as \\xHH here");
  let rest = script;
  let lastSource = "";
  let lastFlags = "";
  const take = (pattern: RegExp): string | undefined => {
    const match = new RegExp(`^(?:${pattern.source})`, "u").exec(rest);
    rest = rest.slice(match?.[0].length ?? 0);
    return match ? (match[1] ?? match[0]) : undefined;
  };
  const until = (delimiter: string, isPattern: boolean): string => {
    let text = "";
    while (!rest.startsWith(delimiter)) {
      const part = (isPattern ? take(BRACKET) : undefined) ?? take(/\\?[\s\S]/);
      if (part === undefined) throw new Error(`missing ${delimiter} in ${script}`);
      const isDelimiter = isPattern && part === `\\${delimiter}`;
      text += isDelimiter ? `[${delimiter}]` : part;
    }
    rest = rest.slice(delimiter.length);
    return text;
  };
  const compile = (typed: string, flags: string) => {
    lastSource = typed ? translate(typed, syntax, true) : lastSource;
    lastFlags = typed || /[im]/i.test(flags) ? flags : lastFlags;
    return new Pattern(lastSource, `s${/i/i.test(lastFlags) ? "i" : ""}${/m/i.test(lastFlags) ? "m" : ""}`);
  };
  const address = (): Address | undefined => {
    if (take(/\$/)) return "last";
    const more = take(/\+(\d+)/);
    if (more) return { more: Number(more) };
    const line = take(/\d+/);
    if (line) return { line: Number(line), step: Number(take(/~(\d+)/) ?? 0) };
    const delimiter = take(/\/|\\(.)/);
    return delimiter ? compile(until(delimiter, true), take(/[IM]*/) ?? "") : undefined;
  };

  const instructions: Instruction[] = [];
  const blocks: Instruction[] = [];
  for (take(/(?:[\s;]|#.*)*/); rest; take(/(?:[\s;]|#.*)*/)) {
    const from = address();
    const to = take(/\s*,\s*/) ? address() : undefined;
    const negated = Boolean(take(/\s*(!?)\s*/));
    const name = take(/[{}=:abcdDgGhHinNpPqQrstTwxyz]/);
    if (!name) throw new Error(`unknown command: \`${rest[0] ?? ""}'`);
    const instruction: Instruction = { name, from, to, negated, text: "" };
    if (name === "s" || name === "y") {
      const delimiter = take(/./) ?? "/";
      const typed = until(delimiter, name === "s");
      instruction.text = until(delimiter, false);
      instruction.flags = name === "s" ? take(/[gpiImM\d]*/) : unescaped(typed);
      if (name === "s") instruction.pattern = compile(typed, instruction.flags ?? "");
      for (const [reference, group] of instruction.text.matchAll(/\\(.)/g))
        if (Number(group) > Number(instruction.pattern?.groupCount))
          throw new Error(`invalid reference ${reference} on \`s' command's RHS`);
    } else if ("aic".includes(name))
      instruction.text = unescaped(take(/[ \t]*(?:\\\n?)?((?:\\[\s\S]|[^\n])*)/) ?? "");
    else if ("rw".includes(name)) instruction.text = take(/[ \t]*(.*)/) ?? "";
    else if (":btTqQ".includes(name)) instruction.text = take(/[ \t]*([^\s;}]*)/) ?? "";
    else if (name === "{") blocks.push(instruction);
    else if (name === "}") {
      const block = blocks.pop();
      if (!block) throw new Error("unexpected `}'");
      block.end = instructions.length;
    }
    if (!"{:".includes(name) && !/^[ \t]*([;\n}#]|$)/.test(rest))
      throw new Error(`extra characters after \`${name}'`);
    instructions.push(instruction);
  }
  if (blocks.length > 0) throw new Error("unmatched `{'");
  return instructions;
}
