/** Turns the patterns of grep, sed and awk into JavaScript's. */
export type Syntax = "basic" | "extended" | "perl" | "fixed" | "awk";

const WORD_CHARACTERS = "\\p{L}\\p{N}_";
export const WORD = `[${WORD_CHARACTERS}]`;
const WORD_START = `(?<!${WORD})(?=${WORD})`;
const WORD_END = `(?<=${WORD})(?!${WORD})`;
const WORD_EDGE = `(?:${WORD_START}|${WORD_END})`;

const CLASSES: Record<string, string> = {
  alnum: "\\p{L}\\p{N}",
  alpha: "\\p{L}",
  blank: " \\t",
  cntrl: "\\p{Cc}",
  digit: "0-9",
  graph: "\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}",
  lower: "\\p{Ll}",
  print: "\\P{C}",
  punct: "\\p{P}\\p{S}",
  space: "\\s",
  upper: "\\p{Lu}",
  xdigit: "0-9A-Fa-f",
};

const GNU_ESCAPES: Record<string, string> = {
  "<": WORD_START,
  ">": WORD_END,
  b: WORD_EDGE,
  w: WORD,
  W: `[^${WORD_CHARACTERS}]`,
  "`": "^",
  "'": "$",
};

/** `\K` becomes an empty group by this name: the match counts from there. */
export const KEEP = "keep";
const PERL_ESCAPES: Record<string, string> = {
  K: `(?<${KEEP}>)`,
  A: "^",
  z: "$",
  Z: "$",
  h: "[ \\t]",
  e: "\\x1b",
};

/** A bracket expression, in which a backslash is an ordinary character. */
export const BRACKET = /\[\^?\]?(?:\[:\w+:\]|[^\]])*\]/u;
const POSIX_TOKEN = new RegExp(
  `${BRACKET.source}|\\\\?\\{\\d*,?\\d*\\\\?\\}|\\\\x[\\da-fA-F]{2}|\\\\?.`,
  "gsu",
);
const AWK_TOKEN = new RegExp(`\\[\\^?\\]?(?:\\[:\\w+:\\]|\\\\.|[^\\]])*\\]|${POSIX_TOKEN.source}`, "gsu");
const PERL_TOKEN = /\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|\{\d+,?\d*\}|\\[xpP]\{\w+\}|\\?./gsu;

const literal = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

function perlEscape(token: string): string {
  const name = token.slice(1);
  if (name.startsWith("x{")) return `\\u${name.slice(1)}`;
  if (/^[pP]\{[A-Z][a-z]{2,}/.test(name)) return token.replace("{", "{Script=");
  return PERL_ESCAPES[name] ?? (/^[^\w]$/.test(name) ? `\\u{${name.charCodeAt(0).toString(16)}}` : token);
}

function bracket(token: string, syntax: Syntax, inSed: boolean): string {
  const escapes = syntax === "perl" || syntax === "awk";
  const parts = escapes
    ? /\[:(\w+):\]|\\[xpP]\{\w+\}|\\.|[[\]]/gs
    : /\[:(\w+):\]|\\(?:[ntr\\]|x\w\w)?|[[\]]/g;
  const inside = token.slice(1, -1).replace(parts, (part, name?: string) => {
    if (name) return CLASSES[name] ?? part;
    if (escapes && part.length > 1) return perlEscape(part);
    return inSed && part.length > 1 ? part : literal(part);
  });
  return `[${inside}]`;
}

function posixToken(token: string, basic: boolean, atStart: boolean, next: string | undefined): string {
  const escaped = token.startsWith("\\");
  const plain = escaped ? token.slice(1) : token;
  if (/^\{.+/.test(plain) && escaped === basic && /\d/.test(plain))
    return plain.replace("\\", "").replace("{,", "{0,");
  if (/^[()|+?]$/.test(plain) && escaped === basic)
    return atStart && /[+?]/.test(plain) ? literal(plain) : plain;
  if (escaped)
    return (
      GNU_ESCAPES[plain] ??
      (/^([1-9sSBntrfv]|x..)$/.test(plain) ? token : literal(plain.replace(/\\(?=})/, "")))
    );
  if (token === "*") return atStart ? "\\*" : token;
  if (token === "^") return basic && !atStart ? "\\^" : token;
  if (token === "$") return basic && next !== undefined && !/^\\[)|]$/.test(next) ? "\\$" : token;
  if (token === "[") throw new Error("unmatched [");
  return token === "." ? token : literal(token);
}

/** In POSIX, a second repeat applies to the first: `.*?` is as greedy as `.*`. */
function mergeRepeats(tokens: string[]): string[] {
  const merged: string[] = [];
  for (const token of tokens) {
    const last = merged.at(-1) ?? "";
    if (!/^[*+?]$/.test(token) || !/^[*+?{]/.test(last)) merged.push(token);
    else if (last.startsWith("{")) throw new Error(`${last}${token} is not supported here`);
    else if (token !== last) merged[merged.length - 1] = "*";
  }
  return merged;
}

/** The source of a pattern for the flags `su`. In sed, `\n` and `\t` keep their meaning inside brackets. */
export function translate(pattern: string, syntax: Syntax, inSed = false): string {
  if (syntax === "fixed") return literal(pattern);
  const tokens: string[] =
    pattern.match(syntax === "perl" ? PERL_TOKEN : syntax === "awk" ? AWK_TOKEN : POSIX_TOKEN) ?? [];
  let previous = "(";
  const parts = tokens.map((token, index) => {
    if (/^\[./s.test(token)) previous = bracket(token, syntax, inSed);
    else if (syntax === "awk" && token === "\\y") previous = WORD_EDGE;
    else if (syntax !== "perl")
      previous = posixToken(token, syntax === "basic", /^[(|^]$/.test(previous), tokens[index + 1]);
    else previous = token.startsWith("\\") ? perlEscape(token) : token.replace(/^[{}\]]$/, "\\$&");
    return previous;
  });
  return (syntax === "perl" ? parts : mergeRepeats(parts)).join("");
}

/** A translated pattern that matches as POSIX does: the longest alternative wins, where in JavaScript the first would. */
export class Pattern {
  readonly #regex: RegExp;
  readonly #hasChoice: boolean;
  /** The same pattern for matches that end after at least so many characters. */
  readonly #longer = new Map<number, RegExp>();

  constructor(source: string, flags = "s", firstWins = false) {
    this.#regex = new RegExp(source, `gu${flags}`);
    const plain = source.replaceAll(WORD_EDGE, "").replace(/\\./g, "");
    // Trying every way through a repeated group can take exponential time.
    this.#hasChoice = !firstWins && plain.includes("|") && !/\|.*\)[*+{]/s.test(plain);
  }

  get groupCount(): number {
    return (new RegExp(`${this.#regex.source}|`, "u").exec("")?.length ?? 1) - 1;
  }

  test(text: string): boolean {
    this.#regex.lastIndex = 0;
    return this.#regex.test(text);
  }

  /** The first match that starts at `from` or later. */
  find(text: string, from = 0): RegExpExecArray | undefined {
    this.#regex.lastIndex = from;
    const match = this.#regex.exec(text) ?? undefined;
    return match && this.#hasChoice ? this.#longest(text, match) : match;
  }

  /** The match after `previous`. Unlike in JavaScript, no empty one follows right after another. */
  next(text: string, previous: RegExpExecArray): RegExpExecArray | undefined {
    const end = previous.index + previous[0].length;
    const match = this.find(text, end);
    if (!match || match[0] || match.index > end) return match;
    return end < text.length
      ? this.find(text, end + ((text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1))
      : undefined;
  }

  all(text: string): RegExpExecArray[] {
    const matches = [];
    for (let match = this.find(text); match; match = this.next(text, match)) matches.push(match);
    return matches;
  }

  #longest(text: string, first: RegExpExecArray): RegExpExecArray {
    const { index } = first;
    // What comes just before stays, for `^` and word edges.
    const before = text.slice(Math.max(index - 2, 0), index);
    const rest = text.slice(index - before.length);
    for (let match = first; ; ) {
      const least = [...(before + match[0])].length + 1;
      const { source, flags } = this.#regex;
      const regex = this.#longer.get(least) ?? new RegExp(`(?:${source})(?<=[^]{${least}})`, `${flags}y`);
      this.#longer.set(least, regex);
      regex.lastIndex = before.length;
      const longer = regex.exec(rest);
      if (!longer) return Object.assign(match, { index });
      match = longer;
    }
  }
}
