/** A workflow's YAML as plain data, with the means to say on which line something is wrong. */
import { type Document, isMap, isNode, isSeq, LineCounter, parseDocument, type Scalar, visit } from "yaml";
import { messageOf, SkilltabError } from "../core/errors.ts";
import { formatBytes } from "../core/limits.ts";
import { dataOf, isTooDeep, MAX_DEPTH, repeatedKeyAt, unfenced } from "../core/yaml.ts";
import { normalText } from "../skills/pack.ts";
import type { WorkflowDiagnostic } from "./types.ts";

/** Of each severity. Finding the line of each one costs as much as the document. */
const MOST_DIAGNOSTICS = 100;
/** With the backslashes before it, which YAML would read as an escape. */
const REFERENCE = /(?<!\\)\\*\{\{[^{}\n]*\}\}/g;
/** A postcode keeps its zero, a phone number its plus, and a long id its digits. */
const NOT_A_NUMBER = /^(0\d|\+\d{7}|\d{16})/;

/** Keys and indexes, from the top of the document. */
export type Path = readonly string[];

export const keyOf = (written: string): string => written.toLowerCase().replace(/[- ]/g, "_");

/** A reference inside quotes may use YAML's escapes, or be written as it would be outside them. */
function unescaped(reference: string, type?: Scalar.Type): string {
  if (type === "QUOTE_SINGLE") return reference.replaceAll("''", "'");
  if (type !== "QUOTE_DOUBLE" || !reference.includes("\\")) return reference;
  const { errors, contents } = parseDocument(`"${reference}"`, { prettyErrors: false });
  return errors.length > 0 ? reference : String(contents);
}

/** The first one only: what follows an error is mostly its echo. */
function flawOf(document: Document): { offset: number; cause: string } | undefined {
  const [error] = [...document.errors, ...document.warnings];
  if (error) return { offset: error.pos[0], cause: error.message };
  const offset = repeatedKeyAt(document);
  let flaw = offset === undefined ? undefined : { offset, cause: "Map keys must be unique" };
  const anchors = new Set<string | undefined>();
  visit(document, {
    Value: (_, { anchor }) => void anchors.add(anchor),
    Alias(_, { source, range }) {
      if (!anchors.has(source))
        flaw ??= { offset: range?.[0] ?? 0, cause: `*${source} names no anchor. Put text in quotes` };
    },
  });
  return flaw;
}

export class Source {
  readonly data: unknown;
  readonly diagnostics: WorkflowDiagnostic[] = [];
  readonly #counts = { error: 0, warning: 0 };
  readonly #counter = new LineCounter();
  #document: Document | undefined;
  #lines: string[] = [];

  constructor(written: string, maxBytes: number) {
    this.data = this.attempt([], () => this.#read(written, maxBytes));
  }

  get hasErrors(): boolean {
    return this.diagnostics.some(({ severity }) => severity === "error");
  }

  /** With `needle`, the first line from there on that holds it. */
  lineOf(path: Path, needle = ""): number {
    let node: unknown = this.#document?.contents;
    let offset = 0;
    for (const key of path) {
      const pair = isMap(node) ? node.items.find((it) => keyOf(String(it.key)) === keyOf(key)) : undefined;
      node = isSeq(node) ? node.items[Number(key)] : pair?.value;
      const start = pair?.key ?? node;
      if (isNode(start)) offset = start.range?.[0] ?? offset;
    }
    const first = Math.max(this.#counter.linePos(offset).line, 1);
    for (let line = first; line <= this.#lines.length; line++)
      if (this.#lines[line - 1]?.includes(needle)) return line;
    return first;
  }

  /** `needle` is a text on the line that is meant. */
  report(
    path: Path,
    code: string,
    text: string,
    { needle, severity = "error" }: { needle?: string; severity?: WorkflowDiagnostic["severity"] } = {},
  ): void {
    if (++this.#counts[severity] <= MOST_DIAGNOSTICS)
      this.#add(this.lineOf(path, needle), code, text, severity);
  }

  /** Reports what `job` throws, at `path`. */
  attempt<T>(path: Path, job: () => T): T | undefined {
    try {
      return job();
    } catch (error) {
      const message = messageOf(error);
      const code = error instanceof SkilltabError ? error.code : "bad-workflow";
      this.report(path, code, message, { needle: /^\{\{.*?\}\}/.exec(message)?.[0] });
      return undefined;
    }
  }

  #add(line: number, code: string, text: string, severity: WorkflowDiagnostic["severity"] = "error"): void {
    this.diagnostics.push({ severity, code, line, message: `Line ${line}: ${text}` });
  }

  #read(written: string, maxBytes: number): unknown {
    if (written.length > maxBytes || new TextEncoder().encode(written).length > maxBytes) {
      throw new SkilltabError(
        "too-large",
        `The workflow is larger than the limit of ${formatBytes(maxBytes)}.`,
      );
    }
    if (written.includes("\0"))
      throw new SkilltabError("not-utf8", "This is not UTF-8 text. Save it again as UTF-8.");
    // Text that was copied from a web page is indented with no-break spaces.
    const text = unfenced(normalText(written)).replace(/^[ \u00a0]+|[:-]\u00a0/gm, (start) =>
      start.replaceAll("\u00a0", " "),
    );
    this.#lines = text.split("\n");
    // To YAML, an unquoted {{name}} is a mapping. So each is a plain word while the document is parsed.
    const references: string[] = [];
    const mark = `ref${crypto.getRandomValues(new Uint32Array(1))[0]}x`;
    const masked = text.replace(REFERENCE, (reference) => `${mark}${references.push(reference) - 1}x`);
    const marks = new RegExp(`${mark}(\\d+)x`, "g");
    const unmask = (part: string, type?: Scalar.Type) =>
      part.replace(marks, (_, at) => unescaped(references[Number(at)] as string, type));
    if (isTooDeep(masked)) throw new Error(`The workflow is nested more than ${MAX_DEPTH} levels deep.`);

    const options = {
      lineCounter: this.#counter,
      merge: true,
      uniqueKeys: false,
      prettyErrors: false,
      logLevel: "silent",
    } as const;
    const document = parseDocument(masked.replace(/\n---\s*$/, "\n"), options);
    const flaw = flawOf(document);
    if (flaw) {
      const { line } = this.#counter.linePos(flaw.offset);
      return this.#add(line, "bad-yaml", `This is not valid YAML: ${unmask(flaw.cause)}.`);
    }
    visit(document, {
      Scalar(_, node) {
        // To YAML, the ! of `if: ! {{done}}` is a tag that means nothing.
        if (node.tag === "!") node.value = `! ${node.value}`;
        if (typeof node.value === "string") node.value = unmask(node.value, node.type);
        else if (typeof node.value === "number" && NOT_A_NUMBER.test(node.source ?? ""))
          node.value = node.source;
      },
    });
    this.#document = document;
    return dataOf(document);
  }
}
