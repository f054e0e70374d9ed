type Schema = Record<string, unknown>;

const TYPES = ["object", "array", "string", "integer", "number", "boolean", "null"];
/** References can repeat a schema without end, or double it at each level. */
const MAX_REFERENCES = 200;

const isSchema = (value: unknown): value is Schema =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const fieldsOf = (value: unknown): Schema => (isSchema(value) ? value : {});
/** xgrammar writes names and constants into its grammar without escaping them. */
const isPlain = (value: unknown) =>
  typeof value === "string" ? !/["\\\p{Cc}\p{Cs}]/u.test(value) : typeof value !== "object" || value === null;

function merge(schemas: Schema[]): Schema {
  const merged: Schema = Object.assign({}, ...schemas);
  if (merged.properties)
    merged.properties = Object.assign({}, ...schemas.map(({ properties }) => properties));
  merged.required = schemas.flatMap(({ required }) => listOf(required));
  return merged;
}

/**
 * Reduces any JSON Schema to what grammar engines compile faithfully: types, properties, items, enums and
 * unions. Bounds, patterns and formats are dropped, so the arguments must still be validated.
 */
export function grammarSchema(root: unknown): Schema {
  let references = 0;

  /** Folds `$ref` and `allOf` into the schema itself. `within` gains each reference followed. */
  function flatten(value: unknown, within: Set<string>): Schema {
    const { $ref, allOf, ...own } = fieldsOf(value);
    const parts = listOf(allOf).map((part) => flatten(part, within));
    if (
      typeof $ref === "string" &&
      $ref.startsWith("#") &&
      !within.has($ref) &&
      ++references <= MAX_REFERENCES
    ) {
      within.add($ref);
      const steps = $ref
        .split("/")
        .slice(1)
        .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
      parts.push(
        flatten(
          steps.reduce((node, step) => (node as Schema | undefined)?.[step], root),
          within,
        ),
      );
    }
    return parts.length > 0 ? merge([...parts, own]) : own;
  }

  function reduceObject(schema: Schema, within: Set<string>): Schema {
    const required = [...new Set(listOf(schema.required).map(String))];
    const declared = fieldsOf(schema.properties);
    const names = [...new Set([...Object.keys(declared), ...required])];
    if (!names.every(isPlain)) return { type: "object", additionalProperties: true };
    const extra = schema.additionalProperties;
    const open = extra || schema.patternProperties || (!schema.properties && extra !== false);
    return {
      type: "object",
      properties: Object.fromEntries(names.map((name) => [name, reduce(declared[name], within)])),
      required,
      additionalProperties: open ? reduce(extra, within) : false,
    };
  }

  function reduce(value: unknown, outer: Set<string>): Schema {
    const within = new Set(outer);
    const schema = flatten(value, within);
    const choices = "const" in schema ? [schema.const] : listOf(schema.enum);
    if (choices.length > 0 && choices.every(isPlain)) return { enum: choices };
    const { anyOf, oneOf, ...common } = schema;
    const branches = listOf(anyOf ?? oneOf);
    if (branches.length > 0)
      return { anyOf: branches.map((branch) => reduce({ allOf: [common, branch] }, within)) };

    const named = [schema.type ?? (schema.properties ? "object" : schema.items ? "array" : [])].flat();
    const types = TYPES.filter((type) => named.includes(type)).map((type): Schema => {
      if (type === "object") return reduceObject(schema, within);
      return type === "array"
        ? { type, items: reduce(schema.prefixItems ? {} : schema.items, within) }
        : { type };
    });
    return types.length > 1 ? { anyOf: types } : (types[0] ?? {});
  }

  return reduce({ type: "object", ...fieldsOf(root) }, new Set(["#"]));
}
