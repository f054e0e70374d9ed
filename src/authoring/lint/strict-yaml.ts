/** Reads front matter as `skills-ref` does: up to the next "---" wherever it stands, and as StrictYAML. */
import { type Document, isAlias, isMap, isScalar, isSeq, type Node, parseDocument } from "yaml";
import { isTooDeep, repeatedKeyAt } from "../../core/yaml.ts";
import { lineCounter } from "../lines.ts";
import type { Report } from "./subject.ts";

const FENCE = "---";
const UNPRINTABLE = /[^\t\n\x20-\x7e\x85\xa0-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/u;
const QUOTED = /^( *)([\w-]+: +)("(?:[^"\\]|\\.)*"|'(?:[^']|'')*')/gms;
const QUOTE_IT = "Put the value in quotes, or write it as an indented block after >-.";

type Problem = [offset: number, message: string, fix: string];

function* nodesOf(node: unknown): Generator<Node> {
  if (!node) return;
  yield node as Node;
  if (isSeq(node)) for (const item of node.items) yield* nodesOf(item);
  if (isMap(node)) for (const { key, value } of node.items) yield* [...nodesOf(key), ...nodesOf(value)];
}

/** What YAML allows and StrictYAML does not. */
function extension(root: unknown, source: string): Problem | undefined {
  const column = ({ range }: Node) => (range?.[0] ?? 0) - source.lastIndexOf("\n", range?.[0]);
  const quoted: [start: number, end: number][] = [];
  for (const node of nodesOf(root)) {
    const [start = 0, end = 0] = node.range ?? [];
    if (isAlias(node) || node.anchor || node.tag)
      return [start, "A value starts with *, & or !, which YAML does not read as text.", QUOTE_IT];
    if (!isScalar(node) && node.flow)
      return [start, "A value is in [brackets] or {braces}.", "Quote it, or put each item on its own line."];
    const inner = isMap(node) ? node.items.map(({ value }) => value).filter(isMap) : [];
    const odd = inner.find((map) => column(map) !== column(inner[0] as Node));
    if (odd) return [odd.range?.[0] ?? 0, "Two blocks are indented differently.", "Indent them alike."];
    if (isScalar(node) && node.type !== "PLAIN") quoted.push([start, end]);
  }
  const pieces = quoted.map(
    ([start, end], at) => source.slice(quoted[at - 1]?.[1], start) + "x".repeat(end - start),
  );
  const outsideText = pieces.join("") + source.slice(quoted.at(-1)?.[1]);
  const tab = outsideText.replace(/(?<=^| )#.*/gm, (comment) => " ".repeat(comment.length)).indexOf("\t");
  return tab < 0 ? undefined : [tab, "There is a tab outside quotes.", "Use spaces."];
}

function problemOf(document: Document, source: string): Problem | undefined {
  const unprintable = source.search(UNPRINTABLE);
  if (unprintable >= 0) return [unprintable, "There is a control character.", "Delete it."];
  const error = document.errors.find(({ message }) => !message.startsWith("Comments must be separated"));
  if (error) return [error.pos[0], `${error.message}.`, QUOTE_IT];
  const repeated = repeatedKeyAt(document);
  if (repeated !== undefined) return [repeated, "A key is given twice.", "Keep one of the two."];
  return extension(document.contents, source);
}

/** Reports why, if there is none to be had. `text` has LF line ends. */
export function readStrictly(text: string, report: Report): Record<string, unknown> | undefined {
  const refuse = (line: number, message: string, fix: string) =>
    void report("front-matter-invalid", line, message, fix);
  if (text.startsWith("\uFEFF"))
    return refuse(1, "The file starts with a byte-order mark.", "Save it as UTF-8 without a BOM.");
  if (!text.startsWith(FENCE))
    return refuse(1, "The file does not start with front matter.", 'Make its first line "---".');
  const end = text.indexOf(FENCE, FENCE.length);
  if (end < 0) return refuse(1, "The front matter is never closed.", 'Add a line with "---" after it.');

  // StrictYAML lets a quoted value go on in the first column, and a comment touch its closing quote.
  const source = text
    .slice(FENCE.length, end)
    .replace(QUOTED, (_, indent, key, value) => indent + key + value.replaceAll("\n", `\n ${indent}`));
  if (isTooDeep(source)) return refuse(1, "The front matter is nested too deeply.", "Flatten it.");
  const options = { schema: "failsafe", uniqueKeys: false, prettyErrors: false, logLevel: "error" } as const;
  const document = parseDocument(source, options);
  const problem = problemOf(document, source);
  if (problem) {
    const [offset, message, fix] = problem;
    const isCut = text[end - 1] !== "\n";
    return refuse(
      lineCounter(source)(offset),
      `The front matter is not strict YAML. ${message}`,
      isCut ? 'Take the "---" out of the value: it ends the front matter.' : fix,
    );
  }
  if (isMap(document.contents)) return document.toJS();
  return refuse(1, "The front matter has no keys.", 'Write lines of "key: value".');
}
