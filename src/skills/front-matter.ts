import matter from "gray-matter";
import { type Document, isAlias, isMap, isNode, isScalar, parseDocument, visit } from "yaml";
import { messageOf } from "../core/errors.ts";
import { formatBytes } from "../core/limits.ts";
import { dataOf, isTooDeep, MAX_DEPTH } from "../core/yaml.ts";
import { Refusal } from "../files/archives/refusal.ts";

const CODE_TAG = /(:|^!)(js|python|ruby)\//;
const STANDARD_TAG = /^tag:yaml\.org,2002:(str|int|float|bool|null|binary|timestamp|map|seq|set)$/;

export interface Fields {
  data: Record<string, unknown>;
  /** Top-level values as they were written, by lower-case key with hyphens: `[file]` is text here, not a list. */
  texts: Map<string, string>;
  /** Keys whose lines were not YAML and were read as plain text. */
  repaired: string[];
}

interface FrontMatter extends Fields {
  bodyStart: number;
}

/** gray-matter calls Node's `Buffer.from` on a string, but takes anything that says it is a buffer as it is. */
class TextAsBuffer {
  static isBuffer = (): boolean => true;
  readonly toString: () => string;

  constructor(text: string) {
    this.toString = () => text;
  }
}

function refuseCode(): never {
  const message = "The front matter is executable code, which is never run. Write it as plain YAML.";
  throw new Refusal("front-matter-executable", message);
}

function invalid(cause: string): Refusal {
  return new Refusal("front-matter-invalid", `The front matter cannot be read: ${cause}`);
}

function parseYaml(source: string): Document {
  if (isTooDeep(source)) throw invalid(`it is nested more than ${MAX_DEPTH} levels deep.`);
  return parseDocument(source, { uniqueKeys: false, merge: true, prettyErrors: false, logLevel: "error" });
}

function isMapping(document: Document): boolean {
  if (document.errors.length > 0 || !isMap(document.contents)) return false;
  // To YAML, *emphasis* is an alias of nothing.
  const anchors = new Set<string | undefined>();
  visit(document, { Value: (_, node) => void anchors.add(node.anchor) });
  // And a leading ! is a tag, which takes the first word with it.
  const isTagged = (node: unknown) =>
    isNode(node) && node.tag && !STANDARD_TAG.test(node.tag) && !CODE_TAG.test(node.tag);
  // And "[Beta]: Does it" is a list, then a second pair with no key.
  const isMissing = (key: unknown) => !key || (isScalar(key) && key.value === null && !key.source);
  return document.contents.items.every(
    ({ key, value }) => !isMissing(key) && (isAlias(value) ? anchors.has(value.source) : !isTagged(value)),
  );
}

function isUnclosed(value: string): boolean {
  const closer = { "[": "]", "{": "}", '"': '"', "'": "'" }[value.charAt(0)];
  return closer !== undefined && !value.includes(closer, 1);
}

/** Quotes the values that are not YAML, most often for a colon in a sentence. */
function repair(source: string, repaired: string[]): string {
  const blocks = source.replace(/^\t+/gm, (tabs) => "  ".repeat(tabs.length)).split(/\n(?=[\w-]+ *[:：])/);
  const mended = blocks.map((block) => {
    const [, key, rest = ""] = /^([\w-]+) *[:：](.*)$/s.exec(block) ?? [];
    if (!key || isMapping(parseYaml(block))) return block;
    const value = rest.trim();
    if (isUnclosed(value)) return block;
    repaired.push(key);
    const isNested = /^ *\n +[\w-]+:/.test(rest);
    if (isNested)
      return block.replace(
        /^( +[\w-]+: +)([^"'[{|>\s].*: .*)$/gm,
        (_, start, text) => start + JSON.stringify(text),
      );
    const text = value.replace(/^[|>][+-]?\n/, "").replace(/^(["'])(.*)\1$/s, "$2");
    return `${key}: ${JSON.stringify(text.split(/\s+/).join(" ").trim())}`;
  });
  return mended.join("\n");
}

function readYaml(written: string, firstLine: number): Fields {
  const repaired: string[] = [];
  let source = written;
  let document = parseYaml(source);
  if (!isMapping(document)) {
    const [error] = document.errors;
    source = repair(written, repaired);
    document = parseYaml(source);
    if (!isMapping(document)) {
      const line = firstLine + written.slice(0, error?.pos[0]).split("\n").length - 1;
      throw invalid(error ? `${error.message} (line ${line}).` : 'it must be lines of "key: value".');
    }
  }
  visit(document, {
    Node(_, node) {
      if (CODE_TAG.test(node.tag ?? "")) refuseCode();
      if (!isScalar(node)) return;
      // A version such as 1.10 is not the number 1.1.
      if (typeof node.value === "number" && String(node.value) !== node.source) node.value = node.source;
      const [comment = ""] = node.comment?.split("\n") ?? [];
      // "Fixes issue #12" does not end in a comment, but "true #note" does.
      const isProse =
        typeof node.value === "string" && (node.value.includes(" ") ? /^\w/ : /^\d/).test(comment);
      if (node.type === "PLAIN" && isProse && source.startsWith(" #", node.range?.[1]))
        node.value = `${node.value} #${comment}`;
    },
  });
  const data = dataOf(document) as Record<string, unknown>;
  const texts = new Map<string, string>();
  for (const { key, value } of isMap(document.contents) ? document.contents.items : []) {
    const parsed = data[String(key)] ?? "";
    const range = typeof parsed === "object" && isNode(value) && value.range;
    const text = range ? source.slice(range[0], range[1]) : String(parsed);
    texts.set(String(key).toLowerCase().replaceAll("_", "-"), text.trim());
  }
  return { data, texts, repaired };
}

/** Reads whole lines of YAML: front matter, or a typed script's file. Throws only a `Refusal`. */
export function readFields(written: string, firstLine: number, maxBytes: number): Fields {
  if (new TextEncoder().encode(written).length > maxBytes) {
    throw new Refusal("too-large", `The front matter is larger than the limit of ${formatBytes(maxBytes)}.`);
  }
  const block = written
    // Text that was copied from a web page has no-break spaces, which YAML does not count as spaces.
    .replaceAll("\u00a0", " ")
    // gray-matter's search for comments takes quadratic time on a long run of blank lines.
    .replace(/\s{200,}/g, (run) => run.slice(Math.max(run.lastIndexOf("\n"), 0)));
  let fields: Fields = { data: {}, texts: new Map(), repaired: [] };
  const yaml = (source: string) => {
    // Its source starts with the end of the opening line.
    fields = readYaml(source, firstLine - 1);
    return fields.data;
  };
  try {
    const fenced = new TextAsBuffer(`---\n${block}---`);
    matter(fenced as unknown as string, { engines: { yaml, javascript: refuseCode } });
  } catch (error) {
    throw error instanceof Refusal ? error : invalid(messageOf(error));
  }
  return fields;
}

/** Reads the front matter of `normalText`, if it has any. Throws only a `Refusal`. */
export function readFrontMatter(text: string, maxBytes: number): FrontMatter | undefined {
  const start = text.search(/\S|$/);
  const opening = /^---(?!-)([^\n]*)(\n|$)/.exec(text.slice(start));
  if (!opening) return undefined;
  const language = (opening[1] ?? "").trim().toLowerCase();
  if (/^(js|javascript|coffee|coffeescript|cson)\b/.test(language)) refuseCode();
  if (!/^(ya?ml|json)?$/.test(language)) throw invalid('its first line must be "---" alone.');

  // gray-matter would accept a block that never closes, and close one at any line that starts with dashes.
  const rest = text.slice(start + opening[0].length);
  const closing = /^(-{3,}|\.{3})[^\S\n]*$/m.exec(rest);
  if (!closing) throw invalid('it has no closing line with "---" alone.');
  const block = rest.slice(0, closing.index);
  if (/^---/m.test(block)) throw invalid('its closing line must be "---" alone.');
  const firstLine = text.slice(0, start).split("\n").length + 1;
  const bodyStart = text.length - rest.length + closing.index + closing[0].length;
  return { ...readFields(block, firstLine, maxBytes), bodyStart };
}
