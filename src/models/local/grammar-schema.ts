import { fieldsOf, flattener, listOf, type Schema, typesOf } from "../schema.ts";

/** xgrammar writes names and constants into its grammar without escaping them. */
const isPlain = (value: unknown) =>
  typeof value === "string" ? !/["\\\p{Cc}\p{Cs}]/u.test(value) : typeof value !== "object" || value === null;

/**
 * Reduces any JSON Schema to what grammar engines compile faithfully: types, properties, items, enums and
 * unions. Bounds, patterns and formats are dropped, so the arguments must still be validated.
 */
export function grammarSchema(root: unknown): Schema {
  const flatten = flattener(root);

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

    const types = typesOf(schema).map((type): Schema => {
      if (type === "object") return reduceObject(schema, within);
      return type === "array"
        ? { type, items: reduce(schema.prefixItems ? {} : schema.items, within) }
        : { type };
    });
    return types.length > 1 ? { anyOf: types } : (types[0] ?? {});
  }

  return reduce({ type: "object", ...fieldsOf(root) }, new Set(["#"]));
}
