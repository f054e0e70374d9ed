/** Puts values into a command line, each as quoted data. */
import { SkilltabError } from "../core/errors.ts";
import { quoteValue } from "../sandbox/quote-value.ts";
import { isReference, partsOf, type Reference } from "./template.ts";

type Quote = "" | "'" | '"';

/** Past one of these, quotes mean something else or their text is evaluated, and only a shell's parser knows until where. */
const UNFOLLOWED = {
  "": /`|<<(?!<)|\(\(|\[\[|\$['[]|\$\{(?!\w+\})|\w\[(?![^[\]]*\])/y,
  '"': /`|\$[([]|\$\{(?!\w+\})/y,
};
const SKIPPED = { "": /\\.|<<<|(?<=^|[\s;&|()])#.*\n/y, '"': /\\.|\$\((?![^)]*\bcase\b)[\w %+:./-]*\)/y };
const CONTINUED = /\\\n/g;

/** The quote that is open at the end of `line`, or what makes it unsafe to add a value there. */
function quoteAfter(written: string): Quote | { unsafe: string } {
  const line = written.replace(CONTINUED, (pair, at) => (written[at - 1] === "\\" ? pair : ""));
  const matchAt = (pattern: RegExp, at: number) => Object.assign(pattern, { lastIndex: at }).exec(line)?.[0];
  let quote = "" as Quote;
  for (let at = 0; at < line.length; at++) {
    const character = line[at] as string;
    if (quote !== "'") {
      const skipped = matchAt(SKIPPED[quote], at);
      if (skipped) {
        at += skipped.length - 1;
        continue;
      }
      const isLast = at === line.length - 1;
      const isComment = quote === "" && character === "#" && /^$|[\s;&|()]/.test(line.charAt(at - 1));
      const unsafe =
        isComment || (isLast && /[\\$]/.test(character)) ? character : matchAt(UNFOLLOWED[quote], at);
      if (unsafe) return { unsafe };
    }
    if (character === quote) quote = "";
    else if (quote === "" && (character === "'" || character === '"')) quote = character;
  }
  return quote;
}

/** Gives a function that makes the command line. Throws `unsafe-reference` where quoting could not protect a value. */
export function compileCommand(template: string): (textOf: (reference: Reference) => string) => string {
  let before = "";
  const pieces = partsOf(template).map((part) => {
    if (!isReference(part)) {
      before += part;
      return part;
    }
    if (before.trim() === "") {
      throw new SkilltabError(
        "unsafe-reference",
        `${part.written} is data, so it cannot be the command itself.`,
      );
    }
    const quote = quoteAfter(before);
    if (typeof quote === "object") {
      throw new SkilltabError(
        "unsafe-reference",
        `${part.written} cannot be quoted safely after ${quote.unsafe}. Start the command with value=${part.written}; and use "$value", or pass it as stdin.`,
      );
    }
    // All that matters of the line so far.
    before = quote || "''";
    return { reference: part, quote };
  });
  return (textOf) =>
    pieces
      .map((it) => (typeof it === "string" ? it : it.quote + quoteValue(textOf(it.reference)) + it.quote))
      .join("");
}
