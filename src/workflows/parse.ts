/** Reads a workflow's shape. What its names mean is left to check.ts. */
import type { JSONSchema7 } from "@ai-sdk/provider";
import { isRecord, parametersOf } from "../core/signature.ts";
import { type Condition, parseCondition, referencesIn } from "./condition.ts";
import { keyOf, type Path, Source } from "./source.ts";
import { IS_NAME, isReference, mapTexts, partsOf, type Reference } from "./template.ts";
import type { StepResult } from "./types.ts";

/** Something to do: a step's own work, or its fallback. */
export interface Work {
  path: Path;
  kind: StepResult["kind"];
  /** The skill's or tool's name, the command or the prompt. */
  target: string;
  /** A command's active skill. */
  skill?: string;
  input?: unknown;
  stdin?: unknown;
  parse?: "json" | "lines";
  timeoutMs?: number;
  maxAttempts: number;
  delayMs: number;
}

export interface Step extends Work {
  name: string;
  condition?: Condition;
  forEach?: unknown;
  itemName: string;
  fallback?: Work;
  continues: boolean;
  output?: string;
}

export interface Workflow {
  source: Source;
  name: string;
  description: string;
  /** Absent if the workflow does not declare its trigger. */
  parameters?: JSONSchema7;
  steps: Step[];
}

/** A reference, with the path of the value that holds it. */
export interface Use {
  reference: Reference;
  path: Path;
}

const BUILT_IN_NAMES = ["trigger", "site_url"];
const KINDS = ["run", "tool", "prompt", "skill"] as const;
const WORK_KEYS = [...KINDS, "name", "description", "input", "stdin", "parse", "timeout", "retry"];
const STEP_KEYS = [...WORK_KEYS, "id", "if", "for_each", "as", "on_failure", "fallback", "output"];
const TOP_KEYS = ["name", "description", "version", "parameters", "steps"];
const SYNONYMS = new Map(Object.entries({ when: "if", condition: "if", foreach: "for_each", with: "input" }));
const MOST_ATTEMPTS = 100;
const MOST_SECONDS = 86_400;

/** The keys of one mapping. What is wrong with one is reported at its line. */
class Fields {
  readonly #source: Source;
  readonly #path: Path;
  readonly #values = new Map<string, { written: string; value: unknown }>();

  constructor(source: Source, path: Path, mapping: Record<string, unknown>, known: string[]) {
    this.#source = source;
    this.#path = path;
    for (const [written, value] of Object.entries(mapping)) {
      const key = SYNONYMS.get(keyOf(written)) ?? keyOf(written);
      const place = [...path, written];
      const twin = this.#values.get(key)?.written;
      if (twin)
        source.report(place, "bad-workflow", `"${written}" and "${twin}" are one key. Keep one of them.`);
      // Left out, it would let the step run.
      if (value === null && key === "if") source.report(place, "bad-condition", `"${written}" is empty.`);
      if (value !== null) this.#values.set(key, { written, value });
      if (known.includes(key)) continue;
      const message = `There is no key "${written}" here. There are: ${known.join(", ")}.`;
      // At the top, a note such as `author` does no harm.
      source.report(place, "unknown-key", message, { severity: path.length > 0 ? "error" : "warning" });
    }
  }

  has(key: string): boolean {
    return this.#values.has(key);
  }

  read<T>(key: string, convert: (value: unknown, path: Path) => T): T | undefined {
    const found = this.#values.get(key);
    const path = [...this.#path, found?.written ?? key];
    return found && this.#source.attempt(path, () => convert(found.value, path));
  }

  text(key: string): string | undefined {
    return this.read(key, (value) =>
      typeof value === "object" ? fail(`"${key}" must be text.`) : String(value),
    );
  }

  name(key: string): string | undefined {
    return this.read(key, (value) => {
      if (BUILT_IN_NAMES.includes(String(value))) fail(`"${value}" is taken. Choose another name.`);
      return typeof value === "string" && IS_NAME.test(value)
        ? value
        : fail(`"${key}" must be a name of letters, digits, _ and -.`);
    });
  }

  milliseconds(key: string, least: number): number | undefined {
    return this.read(key, (value) => {
      const seconds = Number(/^(\d+(?:\.\d+)?) ?(?:s|sec|seconds?)?$/i.exec(String(value))?.[1]);
      if (seconds >= least && seconds <= MOST_SECONDS) return seconds * 1000;
      return fail(`"${key}" must be a number of seconds, from ${least} to ${MOST_SECONDS}.`);
    });
  }
}

/** The folder of the page that runs Skilltab. */
export const siteUrl = (): string => URL.parse(".", globalThis.location?.href)?.href ?? "";

/** The one reference that a default may hold. */
const withSiteUrl = (text: string): string => text.replace(/\{\{ *site_url *\}\}/g, siteUrl);

function fail(message: string): never {
  throw new Error(message);
}

function attemptsOf(value: unknown): number {
  const count = /^\d+$/.test(String(value)) ? Number(value) : 0;
  return count >= 1 && count <= MOST_ATTEMPTS
    ? count
    : fail(`"max_attempts" must be a whole number from 1 to ${MOST_ATTEMPTS}.`);
}

function readWork(source: Source, path: Path, fields: Fields): Work {
  const kinds = KINDS.filter((kind) => fields.has(kind) && !(kind === "skill" && fields.has("run")));
  const [kind] = kinds;
  if (!kind || kinds.length > 1) return fail("A step needs exactly one of: skill, run, tool, prompt.");
  const only = (key: string, isAllowed: boolean, message: string) =>
    fields.read(key, (value) => (isAllowed ? value : fail(message)));
  const retry = fields.read("retry", (value, path) => {
    if (!isRecord(value)) return fail('"retry" must be a mapping, such as { max_attempts: 3, delay: 5 }.');
    const retry = new Fields(source, path, value, ["max_attempts", "delay"]);
    if (!retry.has("max_attempts")) fail('"retry" needs "max_attempts".');
    return { maxAttempts: retry.read("max_attempts", attemptsOf), delayMs: retry.milliseconds("delay", 0) };
  });
  return {
    path,
    kind,
    target: fields.text(kind) ?? "",
    skill: kind === "run" ? fields.text("skill") : undefined,
    input: only(
      "input",
      kind !== "run",
      'A command has no "input". Put {{references}} in the command, or use "stdin".',
    ),
    stdin: only("stdin", kind === "run", 'Only a command has "stdin". Use "input".'),
    parse: fields.read("parse", (value) =>
      value === "json" || value === "lines" ? value : fail('"parse" must be json or lines.'),
    ),
    timeoutMs: fields.milliseconds("timeout", 0.001),
    maxAttempts: retry?.maxAttempts ?? 1,
    delayMs: retry?.delayMs ?? 0,
  };
}

function readStep(source: Source, path: Path, written: unknown): Step {
  if (!isRecord(written)) return fail('A step must be a mapping, such as "- skill: name".');
  const fields = new Fields(source, path, written, STEP_KEYS);
  const work = readWork(source, path, fields);
  const readFallback = (value: unknown, path: Path): Work => {
    if (!isRecord(value)) return fail('A fallback is a step, such as { run: "echo none" }.');
    if (value.fallback && !KINDS.some((kind) => kind in value))
      return readFallback(value.fallback, [...path, "fallback"]);
    return readWork(source, path, new Fields(source, path, value, WORK_KEYS));
  };
  const onFailure = fields.read("on_failure", (value, path) => {
    if (isRecord(value))
      return fields.has("fallback")
        ? fail("A step has one fallback, and this has two.")
        : readFallback(value, path);
    const word = String(value).toLowerCase();
    const isKnown =
      /^(stop|abort|fail|continue)$/.test(word) || (word === "fallback" && fields.has("fallback"));
    return isKnown ? word : fail('"on_failure" must be stop, continue or a fallback step.');
  });
  return {
    ...work,
    name: fields.text("name") ?? fields.text("id") ?? work.target.trim().split("\n", 1)[0] ?? "",
    condition: fields.read("if", (value) => parseCondition(String(value))),
    forEach: fields.read("for_each", (value) => value),
    itemName: fields.name("as") ?? "item",
    fallback:
      fields.read("fallback", readFallback) ?? (typeof onFailure === "object" ? onFailure : undefined),
    continues: onFailure === "continue",
    output: fields.name("output"),
  };
}

/** Never throws: what is wrong is in `source.diagnostics`. */
export function parseWorkflow(text: string, maxBytes: number): Workflow {
  const source = new Source(text, maxBytes);
  const top = new Fields(source, [], isRecord(source.data) ? source.data : {}, TOP_KEYS);
  if (!source.hasErrors && !top.has("steps"))
    source.report([], "no-steps", 'A workflow needs "steps", a list.');
  const steps = top.read("steps", (list, path) => {
    if (!Array.isArray(list) || list.length === 0)
      return fail('"steps" must be a list of at least one step.');
    return list.flatMap((step, at) => {
      const place = [...path, String(at)];
      return source.attempt(place, () => readStep(source, place, step)) ?? [];
    });
  });
  return {
    source,
    name: top.text("name") ?? "",
    description: top.text("description") ?? "",
    parameters: top.read("parameters", (written) => parametersOf(mapTexts(written, withSiteUrl))),
    steps: steps ?? [],
  };
}

/** Reports the references that cannot be read. */
export function usesIn(source: Source, value: unknown, start: Path): Use[] {
  const uses: Use[] = [];
  mapTexts(value, (text, inner) => {
    const path = [...start, ...inner];
    const parts = source.attempt(path, () => partsOf(text)) ?? [];
    for (const reference of parts.filter(isReference)) uses.push({ reference, path });
  });
  return uses;
}

export function usesOfWork(source: Source, { path, kind, target, input, stdin }: Work): Use[] {
  return usesIn(
    source,
    { input, stdin, ...((kind === "run" || kind === "prompt") && { [kind]: target }) },
    path,
  );
}

/** What was declared, or else the fields that the steps name. One that only conditional steps name is optional. */
export function triggerOf({ source, parameters, steps }: Workflow): JSONSchema7 {
  if (parameters) return parameters;
  const fieldsOf = (references: Reference[]) =>
    references.flatMap(({ root, keys }) => (root === "trigger" && keys[0]) || []);
  const named = (step: Step) => {
    const uses = [step, step.fallback ?? []].flat().flatMap((work) => usesOfWork(source, work));
    return fieldsOf([...uses, ...usesIn(source, step.forEach, step.path)].map(({ reference }) => reference));
  };
  const all = steps.flatMap((step) => [...fieldsOf(referencesIn(step.condition ?? [])), ...named(step)]);
  const required = new Set(steps.flatMap((step) => (step.condition ? [] : named(step))));
  return {
    type: "object",
    properties: Object.fromEntries(all.map((name) => [name, {}])),
    required: [...required],
  };
}
