/** Chooses and downloads wheels, as the sandbox does when it is online. */
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { SkilltabError } from "../../core/errors.ts";
import { DEFAULT_LIMITS as limits } from "../../core/limits.ts";
import type { Items } from "../../files/archives/listing.ts";
import { listZip } from "../../files/archives/zip.ts";
import type { Wheel } from "../../sandbox/packages/python/catalogue.ts";
import { download, request } from "../download.ts";
import { hashOf } from "../site/seal.ts";
import type { Interpreter } from "./interpreter.ts";
import type { Packing } from "./packing.ts";

const INDEX_TYPES = "application/vnd.pypi.simple.v1+json, text/html;q=0.1";
/** A skill's pin must not replace what the site's own resolver imports. */
const CONSTRAINTS = ["packaging>=24", "resolvelib>=1.1"];

export interface Solution {
  wheels: Wheel[];
  warnings: string[];
}

type Question = { project: string } | { metadataOf: Wheel };

export function fileNameOf({ url }: Wheel): string {
  return decodeURIComponent(url.replace(/[?#].*/, "")).replace(/^.*[/\\]/s, "");
}

export class WheelResolver {
  readonly #python: Interpreter;
  readonly #index: string;
  readonly #packing: Packing;
  readonly #catalogue: Map<string, Wheel>;
  readonly #failures = new Map<string, unknown>();

  constructor(python: Interpreter, catalogue: Map<string, Wheel>, index: string, packing: Packing) {
    this.#python = python;
    this.#catalogue = new Map(catalogue);
    this.#index = index;
    this.#packing = packing;
  }

  /** Every wheel of the solution has been downloaded. Throws a `SkilltabError` if there is none. */
  async solve(requirements: string[]): Promise<Solution> {
    for (;;) {
      this.#packing.signal.throwIfAborted();
      const catalogue = Object.fromEntries(this.#catalogue);
      const problem = { requirements, constraints: CONSTRAINTS, preferred: [], catalogue };
      const result = JSON.parse(this.#python.solve(JSON.stringify(problem)));
      if (result.code) throw new SkilltabError(result.code, result.message);
      if (!result.question) return result;
      if (this.#failures.has(result.question)) throw this.#failures.get(result.question);
      const question: Question = JSON.parse(result.question);
      try {
        this.#python.answer(result.question, JSON.stringify(await this.#answer(question)));
      } catch (error) {
        const isPyodide = "metadataOf" in question && question.metadataOf.source === "pyodide";
        if (isPyodide && error instanceof SkilltabError) this.#leavePyodide(error);
        else this.#failures.set(result.question, error);
      }
    }
  }

  /** The path of the wheel's file. */
  async fetch(wheel: Wheel): Promise<string> {
    const { draft, scratch } = this.#packing;
    if (wheel.source === "site") return join(draft.dir, "packages", wheel.url);
    const path = join(scratch, hashOf(wheel.sha256));
    if (existsSync(path)) return path;
    const previous = draft.previous(`packages/${fileNameOf(wheel)}`);
    if (previous && hashOf(await readFile(previous)) === wheel.sha256) return previous;
    const file = { label: `${wheel.name} ${wheel.version}`, url: wheel.url, hash: wheel.sha256 };
    await download({ ...file, login: this.#index, maxBytes: limits.packageBytes }, path, this.#packing);
    return path;
  }

  async open(wheel: Wheel): Promise<Items> {
    return listZip(new Blob([await readFile(await this.fetch(wheel))]), limits);
  }

  async #answer(question: Question): Promise<unknown> {
    if ("project" in question) {
      const { signal } = this.#packing;
      const page = await request(new URL(`${question.project}/`, this.#index), {
        signal,
        accept: INDEX_TYPES,
      });
      return { url: page.url, type: page.headers.get("content-type") ?? "", text: await page.text() };
    }
    const items = [...(await this.open(question.metadataOf))];
    const [, item] = items.find(([path]) => /^[^/]+\.dist-info\/METADATA$/.test(path)) ?? [];
    return item?.kind === "file" ? new TextDecoder().decode(item.bytes) : "";
  }

  #leavePyodide({ message }: Error): void {
    for (const [name, { source }] of this.#catalogue) if (source === "pyodide") this.#catalogue.delete(name);
    this.#packing.diagnostics.push({
      severity: "warning",
      code: "pyodide-unavailable",
      message: `${message} Pyodide's packages were sought on the index instead.`,
    });
  }
}
