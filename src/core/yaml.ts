import { Lexer, Parser } from "yaml";

export const MAX_DEPTH = 64;

/** `yaml` builds a document by recursion, and V8 can end the whole process when the stack is nearly full. */
export function isTooDeep(source: string): boolean {
  // Each level takes one of these characters, so most documents need no second pass.
  if (source.split(/[[{:?-]/, MAX_DEPTH).length < MAX_DEPTH) return false;
  const parser = new Parser();
  for (const token of new Lexer().lex(source)) {
    Array.from(parser.next(token));
    if (parser.stack.length > MAX_DEPTH) return true;
  }
  return false;
}
