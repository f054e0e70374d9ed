/**
 * Reads a command line that does nothing but run one program. Trust hangs on this, so anything unusual
 * is "not simple", and what runs is rebuilt from the words found here, never the original text.
 */
import { quoteCommand } from "../core/exec.ts";

interface Word {
  text: string;
  /** The word for the shell, if it holds a pattern that the shell must expand. */
  pattern?: string;
}

export interface SimpleCommand {
  words: Word[];
  /** Without a target, the operator joins two streams, as `2>&1` does. */
  redirects: { operator: string; target?: string }[];
  hereDocument?: string;
}

const SPACE = /(?:[ \t]|\\\n)+/y;
const COMMENT_OR_END = /(?:#[^\n]*)?\s*$/y;
const JOIN = /(?:2>&1|1?>&2)(?=\s|$)/y;
const REDIRECT = /(?:[12&]?>>?|<)(?![<>&(|])/y;
const HERE_DOCUMENT = /<<[ \t]*(['"]?)(\w+)\1[ \t]*\n/y;
const VARIABLE = /\$(?:(\w+)|\{(\w+)\})/y;
const SINGLE_QUOTED = /'([^']*)'/y;
const ESCAPED = /\\(.)/sy;
const BARE = /[^\s;&|<>()`$'"\\{}*?[\]]+/y;
const WILDCARD = /[*?]/y;
const QUOTE = /"/y;
const INSIDE_QUOTES = /([^"\\`$]+|\$(?=[\s"]))|\\([$`"\\])|(\\[^\n])|\\\n/y;
const TILDE = /~(?=\/|\s|$)/y;

class Reader {
  #at = 0;
  readonly #line: string;
  readonly #variables: ReadonlyMap<string, string>;

  constructor(line: string, variables: ReadonlyMap<string, string>) {
    this.#line = line;
    this.#variables = variables;
  }

  take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#at;
    const match = pattern.exec(this.#line);
    if (match) this.#at = pattern.lastIndex;
    return match;
  }

  get rest(): string {
    return this.#line.slice(this.#at);
  }

  word(): Word | undefined {
    const start = this.#at;
    let text = this.take(TILDE) ? (this.#variables.get("HOME") ?? "~") : "";
    let pattern = text;
    let wild = false;
    for (;;) {
      const wildcard = this.take(WILDCARD)?.[0];
      const part = wildcard ?? this.#literal();
      if (part === undefined) break;
      wild ||= wildcard !== undefined;
      text += part;
      pattern += wildcard ?? quoteCommand([part]);
    }
    const ended = /^(?:[\s<>]|$)/.test(this.#line.slice(this.#at, this.#at + 1));
    // A number that touches a redirect is a file descriptor.
    const descriptor = /^\d+[<>]$/.test(this.#line.slice(start, this.#at + 1));
    return this.#at > start && ended && !descriptor ? { text, ...(wild && { pattern }) } : undefined;
  }

  #literal(): string | undefined {
    const escaped = this.take(ESCAPED)?.[1];
    if (escaped !== undefined) return escaped === "\n" ? "" : escaped;
    return this.take(BARE)?.[0] ?? this.take(SINGLE_QUOTED)?.[1] ?? this.#variable() ?? this.#doubleQuoted();
  }

  #variable(): string | undefined {
    const start = this.#at;
    const match = this.take(VARIABLE);
    const value = match ? this.#variables.get(match[1] ?? match[2] ?? "") : undefined;
    if (value === undefined) this.#at = start;
    return value;
  }

  #doubleQuoted(): string | undefined {
    const start = this.#at;
    if (!this.take(QUOTE)) return undefined;
    let text = "";
    while (!this.take(QUOTE)) {
      const match = this.take(INSIDE_QUOTES);
      const part = match ? (match[1] ?? match[2] ?? match[3] ?? "") : this.#variable();
      if (part === undefined) {
        this.#at = start;
        return undefined;
      }
      text += part;
    }
    return text;
  }
}

function readHereDocument(rest: string, delimiter: string, quoted: boolean): string | undefined {
  const lines = rest.trimEnd().split("\n");
  if (lines.indexOf(delimiter) !== lines.length - 1) return undefined;
  const body = lines
    .slice(0, -1)
    .map((line) => `${line}\n`)
    .join("");
  return quoted || !/[$`\\]/.test(body) ? body : undefined;
}

/** Expands only the `variables` given; any other makes the line not simple. */
export function parseSimpleCommand(
  line: string,
  variables: ReadonlyMap<string, string>,
): SimpleCommand | undefined {
  const reader = new Reader(line.trimStart(), variables);
  const command: SimpleCommand = { words: [], redirects: [] };
  for (reader.take(SPACE); !reader.take(COMMENT_OR_END); reader.take(SPACE)) {
    const here = reader.take(HERE_DOCUMENT);
    if (here) {
      command.hereDocument = readHereDocument(reader.rest, here[2] as string, here[1] !== "");
      if (command.hereDocument === undefined) return undefined;
      break;
    }
    const join = reader.take(JOIN)?.[0];
    if (join) {
      command.redirects.push({ operator: join });
      continue;
    }
    const operator = reader.take(REDIRECT)?.[0];
    if (operator) reader.take(SPACE);
    const word = reader.rest.startsWith("#") ? undefined : reader.word();
    if (!word || (operator && word.pattern)) return undefined;
    if (operator) command.redirects.push({ operator, target: word.text });
    else command.words.push(word);
  }
  const program = command.words[0];
  return program && !program.pattern && !/^!$|=/.test(program.text) ? command : undefined;
}

/** The program and its arguments, or a line for the shell where patterns or redirects need one. */
export function rebuild({ words, redirects }: SimpleCommand): string[] | string {
  if (redirects.length === 0 && !words.some(({ pattern }) => pattern)) return words.map(({ text }) => text);
  return [
    ...words.map(({ text, pattern }) => pattern ?? quoteCommand([text])),
    ...redirects.map(({ operator, target }) =>
      target === undefined ? operator : `${operator} ${quoteCommand([target])}`,
    ),
  ].join(" ");
}
