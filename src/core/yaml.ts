import { type Document, isAlias, isCollection, isNode, isPair, isScalar, Lexer, Parser, visit } from "yaml";

export const MAX_DEPTH = 64;
/** `yaml` walks the whole document for an alias. */
const MOST_ALIASES = 200;
/** In characters, with `NODE_SIZE` more for each node. */
const MOST_EXPANDED_SIZE = 4_000_000;
const NODE_SIZE = 10;

interface Extent {
  size: number;
  depth: number;
}

const NOTHING: Extent = { size: 0, depth: 0 };
const ENDLESS: Extent = { size: Number.POSITIVE_INFINITY, depth: 0 };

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

/** Throws unless the document stays small and shallow with its aliases written out. `yaml`'s own limit misses some. */
function checkAliases(document: Document): void {
  const anchored = new Map<string, Extent>();
  let aliases = 0;
  const measure = (node: unknown): Extent => {
    if (isAlias(node)) return ++aliases > MOST_ALIASES ? ENDLESS : (anchored.get(node.source) ?? NOTHING);
    const anchor = isNode(node) ? node.anchor : undefined;
    if (anchor) anchored.set(anchor, ENDLESS);
    const extent = { size: NODE_SIZE + (isScalar(node) ? String(node.value).length : 0), depth: 0 };
    for (const child of isCollection(node) ? node.items : isPair(node) ? [node.key, node.value] : []) {
      const { size, depth } = measure(child);
      extent.size += size;
      extent.depth = Math.max(extent.depth, depth + Number(isCollection(node)));
    }
    if (anchor && anchored.get(anchor) === ENDLESS) anchored.set(anchor, extent);
    return extent;
  };
  const { size, depth } = measure(document.contents);
  if (aliases > 0 && (size > MOST_EXPANDED_SIZE || depth > MAX_DEPTH))
    throw new Error("The YAML's aliases (*name) repeat too much, or lead in a circle.");
}

/** The document as what JSON can hold, so that it can be stored. Throws on an alias that is unknown or excessive. */
export function dataOf(document: Document): unknown {
  checkAliases(document);
  return JSON.parse(JSON.stringify(document.toJS()));
}

/** Where a key first repeats another of its mapping. `yaml`'s option `uniqueKeys` takes quadratic time. */
export function repeatedKeyAt(document: Document): number | undefined {
  let offset: number | undefined;
  visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>();
      for (const { key } of items) {
        if (!isScalar(key)) continue;
        if (seen.has(key.value)) offset ??= key.range?.[0];
        seen.add(key.value);
      }
    },
  });
  return offset;
}

/** Takes off the Markdown fence around YAML that was copied from a chat. Lines keep their numbers. */
export function unfenced(text: string): string {
  return text.replace(/^```\w*\n(.*\n)```\s*$/s, "\n$1");
}
