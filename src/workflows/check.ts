/** Finds, before anything runs, the names that mean nothing and the values that cannot fit where they go. */
import type { JSONSchema7 } from "@ai-sdk/provider";
import { isRecord } from "../core/signature.ts";
import { STRING, someNames } from "../tools/toolkit.ts";
import { conform, typesOf } from "../tools/typed.ts";
import type { Action, Actions } from "./actions.ts";
import { referencesIn } from "./condition.ts";
import { type Step, type Use, usesIn, usesOfWork, type Work, type Workflow } from "./parse.ts";
import type { Path, Source } from "./source.ts";
import { follow, isReference, loneReference, partsOf, type Reference } from "./template.ts";

const ANY: JSONSchema7 = {};

const schemaIn = (schema: unknown): JSONSchema7 => (isRecord(schema) ? schema : ANY);

/** Whether some value of `given` fits `wanted`. Text may hold a numeral, so only the run can tell. */
function canFit(given: JSONSchema7, wanted: JSONSchema7, isDeclared: boolean): boolean {
  const [from, to] = [typesOf(given), typesOf(wanted)];
  if (from.length === 0 || to.length === 0) return true;
  const isNumber = (type: string) => type === "integer" || type === "number";
  return from.some((type) => {
    if (type === "array" && to.includes(type))
      return canFit(schemaIn(given.items), schemaIn(wanted.items), isDeclared);
    return to.includes(type) || ((isNumber(type) || (type === "string" && !isDeclared)) && to.some(isNumber));
  });
}

function describe(schema: JSONSchema7): string {
  const items = typesOf(schemaIn(schema.items)).join(" or ");
  return `${typesOf(schema).join(" or ")}${items && ` of ${items}`}`;
}

class Checker {
  readonly actions = new Map<Work, Action>();
  readonly #source: Source;
  readonly #finder: Actions;
  readonly #trigger: unknown;
  readonly #names: Map<string, JSONSchema7>;
  readonly #allOutputs: Set<string | undefined>;

  constructor({ source, parameters, steps }: Workflow, finder: Actions, trigger: unknown) {
    this.#source = source;
    this.#finder = finder;
    this.#trigger = parameters ? undefined : trigger;
    this.#names = new Map(Object.entries({ trigger: parameters ?? ANY, site_url: STRING }));
    this.#allOutputs = new Set(steps.map(({ output }) => output));
  }

  step(step: Step): void {
    const { path, condition, forEach, fallback, output } = step;
    const none = new Map<string, JSONSchema7>();
    for (const reference of referencesIn(condition ?? [])) this.#use({ reference, path }, none, false);
    const locals = new Map<string, JSONSchema7>();
    if (forEach !== undefined) {
      const place = [...path, "for_each"];
      const uses = usesIn(this.#source, forEach, place);
      const isKnown = uses.map((use) => this.#use(use, none, !condition)).every(Boolean);
      if (isKnown) this.#fit(forEach, { type: "array" }, place, none, "for_each");
      const lone = typeof forEach === "string" && isKnown && uses[0];
      locals.set(step.itemName, schemaIn(lone ? this.#schemaOf(lone.reference, none).items : ANY));
      locals.set("index", { type: "integer" });
    }
    const main = this.#work(step, locals, !condition);
    const spare = fallback ? this.#work(fallback, new Map(locals).set("error", STRING), false) : main;
    if (!output) return;
    const one = JSON.stringify(main) === JSON.stringify(spare) ? main : ANY;
    const mayKeepEarlier = this.#names.has(output) && (condition || step.continues);
    this.#names.set(
      output,
      mayKeepEarlier ? ANY : forEach === undefined ? one : { type: "array", items: one },
    );
  }

  /** Gives the schema of its output. */
  #work(work: Work, locals: Map<string, JSONSchema7>, isCertain: boolean): JSONSchema7 {
    const source = this.#source;
    const problems = source.diagnostics.length;
    const uses = usesOfWork(source, work);
    if (source.diagnostics.length > problems) return ANY;
    const isKnown = uses.map((use) => this.#use(use, locals, isCertain)).every(Boolean);
    const place = [...work.path, work.kind];
    const action = source.attempt(place, () => this.#finder.of(work));
    if (!action) return ANY;
    this.actions.set(work, action);
    if (action.warning) source.report(place, "scripts-unused", action.warning, { severity: "warning" });
    if (action.inputSchema && isKnown)
      this.#fit(work.input ?? {}, action.inputSchema, [...work.path, "input"], locals, work.target);
    return action.outputSchema ?? ANY;
  }

  #use({ reference, path }: Use, locals: Map<string, JSONSchema7>, isCertain: boolean): boolean {
    const { root, keys, written } = reference;
    try {
      this.#schemaOf(reference, locals);
      if (root === "trigger" && isCertain && this.#trigger && follow(this.#trigger, keys) === undefined) {
        throw new Error(
          `the trigger has no "${keys.join(".")}". It has: ${someNames(Object.keys(this.#trigger))}.`,
        );
      }
      return true;
    } catch (error) {
      const message = `In ${written}, ${(error as Error).message}`;
      this.#source.report(path, "unknown-name", message, { needle: written });
      return false;
    }
  }

  #schemaOf({ root, keys }: Reference, locals: Map<string, JSONSchema7>): JSONSchema7 {
    let schema = locals.get(root) ?? this.#names.get(root);
    if (!schema && this.#allOutputs.has(root))
      throw new Error(`"${root}" is used before the step that makes it.`);
    if (!schema)
      throw new Error(
        `"${root}" is unknown. Known here: ${someNames([...locals.keys(), ...this.#names.keys()])}.`,
      );
    for (const key of keys) {
      const types = typesOf(schema);
      const field = follow(schema.properties, [key]);
      const isOpen: boolean =
        Boolean(schema.additionalProperties) || Object.keys(schema.properties ?? {}).length === 0;
      if (field !== undefined) schema = schemaIn(field);
      else if (key === "length" && (types.includes("array") || types.includes("string")))
        schema = { type: "integer" };
      else if (/^\d+$/.test(key) && types.includes("array")) schema = schemaIn(schema.items);
      else if (isOpen && (types.length === 0 || types.includes("object"))) schema = ANY;
      else if (!isOpen)
        throw new Error(
          `there is no field "${key}". There are: ${someNames(Object.keys(schema.properties ?? {}))}.`,
        );
      else throw new Error(`there is no field "${key}": the value is of type ${describe(schema)}.`);
    }
    return schema;
  }

  #fit(
    value: unknown,
    wanted: JSONSchema7,
    path: Path,
    locals: Map<string, JSONSchema7>,
    label: string,
  ): void {
    const source = this.#source;
    const report = (message: string, at = path) => source.report(at, "type-mismatch", message);
    if (isRecord(value) && wanted.properties) {
      for (const name of wanted.required ?? []) {
        if (!Object.hasOwn(value, name)) report(`${label} needs "${name}".`);
      }
      for (const [name, field] of Object.entries(value)) {
        const schema = follow(wanted.properties, [name]);
        if (schema === undefined && wanted.additionalProperties === false) {
          report(
            `${label} has no parameter "${name}". It has: ${someNames(Object.keys(wanted.properties))}.`,
            [...path, name],
          );
        }
        if (field !== null)
          this.#fit(field, schemaIn(schema), [...path, name], locals, `"${name}" of ${label}`);
      }
      return;
    }
    const parts = typeof value === "string" ? source.attempt(path, () => partsOf(value)) : [];
    if (Array.isArray(value) && typesOf(wanted).includes("array")) {
      for (const [at, item] of value.entries())
        this.#fit(item, schemaIn(wanted.items), [...path, String(at)], locals, `an item of ${label}`);
    } else if (parts?.some(isReference)) {
      const lone = loneReference(parts);
      const given = lone ? this.#schemaOf(lone, locals) : STRING;
      // A command's or the model's text has no declared type.
      if (canFit(given, wanted, given !== STRING)) return;
      const hint =
        given === STRING && lone
          ? ' To read text as data, add "parse: json" or "parse: lines" to its step.'
          : "";
      report(
        `${label} must be of type ${describe(wanted)}, but ${value} is of type ${describe(given)}.${hint}`,
      );
    } else if (parts) {
      // Only the type: other rules may refer to parts of the schema that are not here.
      const { type, enum: choices, minimum, maximum } = wanted;
      const rules = JSON.parse(JSON.stringify({ type, enum: choices, minimum, maximum }));
      source.attempt(path, () => conform(value, rules, "input", label));
    }
  }
}

/** Reports into `workflow.source`. Without a `trigger`, any field of an undeclared one passes. */
export function checkWorkflow(workflow: Workflow, finder: Actions, trigger?: unknown): Map<Work, Action> {
  const checker = new Checker(workflow, finder, trigger);
  for (const step of workflow.steps) checker.step(step);
  return checker.actions;
}
