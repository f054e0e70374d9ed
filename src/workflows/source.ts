/** A workflow's YAML as plain data, with the means to say on which line something is wrong. */
import { type Document, isMap, isNode, isSeq, LineCounter, parseDocument, visit } from "yaml";
import { messageOf, SkilltabError } from "../core/errors.ts";
import { formatBytes } from "../core/limits.ts";
import { isTooDeep, MAX_DEPTH } from "../core/yaml.ts";
import { normalText } from "../skills/pack.ts";
import { BRACES } from "./template.ts";
import type { WorkflowDiagnostic } from "./types.ts";

/** Around YAML that was copied from a chat. */
const FENCE = /^```\w*\n(.*\n)```\s*$/s;

/** Keys and indexes, from the top of the document. */
export type Path = readonly string[];

export const keyOf = (written: string): string => written.toLowerCase().replace(/[- ]/g, "_");

export class Source {
  readonly data: unknown;
  readonly diagnostics: WorkflowDiagnostic[] = [];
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

  report(line: number, code: string, text: string, severity: WorkflowDiagnostic["severity"] = "error"): void {
    this.diagnostics.push({ severity, code, line, message: `Line ${line}: ${text}` });
  }

  /** Reports what `job` throws, at `path`. */
  attempt<T>(path: Path, job: () => T): T | undefined {
    try {
      return job();
    } catch (error) {
      const message = messageOf(error);
      const code = error instanceof SkilltabError ? error.code : "bad-workflow";
      this.report(this.lineOf(path, /^\{\{.*?\}\}/.exec(message)?.[0]), code, message);
      return undefined;
    }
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
    const text = normalText(written)
      .replace(FENCE, "\n$1")
      .replace(/^[ \u00a0]+|[:-]\u00a0/gm, (start) => start.replaceAll("\u00a0", " "));
    this.#lines = text.split("\n");
    // To YAML, an unquoted {{name}} is a mapping. So each is a plain word while the document is parsed.
    const references: string[] = [];
    const mark = `ref${crypto.getRandomValues(new Uint32Array(1))[0]}x`;
    const masked = text.replace(BRACES, (reference) => `${mark}${references.push(reference) - 1}x`);
    const marks = new RegExp(`${mark}(\\d+)x`, "g");
    const unmask = (part: string) => part.replace(marks, (_, at) => references[Number(at)] as string);
    if (isTooDeep(masked)) throw new Error(`The workflow is nested more than ${MAX_DEPTH} levels deep.`);

    const options = {
      lineCounter: this.#counter,
      merge: true,
      prettyErrors: false,
      logLevel: "silent",
    } as const;
    const document = parseDocument(masked.replace(/\n---\s*$/, "\n"), options);
    // What follows the first error is mostly its echo.
    const [error] = [...document.errors, ...document.warnings];
    if (error) {
      const { line } = this.#counter.linePos(error.pos[0]);
      return this.report(line, "bad-yaml", `This is not valid YAML: ${unmask(error.message)}.`);
    }
    visit(document, {
      Scalar(_, node) {
        if (typeof node.value === "string") node.value = unmask(node.value);
        // A postcode keeps its zero, and a long id its digits.
        else if (typeof node.value === "number" && /^(0\d|\d{16})/.test(node.source ?? ""))
          node.value = node.source;
      },
    });
    this.#document = document;
    // A circular alias fails here.
    return JSON.parse(JSON.stringify(document.toJS()));
  }
}
