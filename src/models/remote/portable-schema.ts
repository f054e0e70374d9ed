import { fieldsOf, flattener, listOf, type Schema, typesOf } from "../schema.ts";

/** The keywords that are passed on for each type, if their value is of this kind. */
const BOUNDS: Record<string, Record<string, string>> = {
  string: { minLength: "number", maxLength: "number", pattern: "string" },
  number: { minimum: "number", maximum: "number", exclusiveMinimum: "number", exclusiveMaximum: "number" },
  array: { minItems: "number", maxItems: "number" },
};

const isOfType = (value: unknown, type: string) =>
  type === "integer" ? Number.isInteger(value) : typeof value === type && type !== "object";

const branchesOf = ({ anyOf, oneOf }: Schema) => listOf(anyOf ?? oneOf);

/**
 * Rewrites a tool's JSON Schema in the part of the language that every provider takes, since one that is refused
 * fails the whole request. It may allow more than the original, which the arguments are validated against.
 */
export function portableSchema(root: unknown): Schema {
  const flatten = flattener(root);

  function objectOf(schema: Schema, within: Set<string>): Schema {
    const declared = fieldsOf(schema.properties);
    const required = [...new Set(listOf(schema.required).map(String))];
    const names = [...new Set([...Object.keys(declared), ...required])];
    const extra = schema.patternProperties ? undefined : schema.additionalProperties;
    return {
      properties: Object.fromEntries(names.map((name) => [name, reduce(declared[name], within)])),
      ...(required.length > 0 && { required }),
      ...(extra !== undefined && {
        additionalProperties: typeof extra === "boolean" ? extra : reduce(extra, within),
      }),
    };
  }

  function ofType(type: string, schema: Schema, choices: unknown[], within: Set<string>): Schema {
    const bounds = Object.entries(BOUNDS[type === "integer" ? "number" : type] ?? {});
    const fitting = choices.filter((choice) => isOfType(choice, type));
    return {
      type,
      ...(fitting.length > 0 && { enum: fitting }),
      ...Object.fromEntries(
        bounds.flatMap(([key, kind]) => (typeof schema[key] === kind ? [[key, schema[key]]] : [])),
      ),
      ...(type === "object" && objectOf(schema, within)),
      ...(type === "array" && { items: reduce(schema.prefixItems ? {} : schema.items, within) }),
    };
  }

  function reduce(value: unknown, outer: Set<string>): Schema {
    const within = new Set(outer);
    const { anyOf, oneOf, description, format, default: fallback, ...schema } = flatten(value, within);
    // Gemini knows few formats, and refuses the others.
    const words = [description, typeof format === "string" && `(${format})`].filter(
      (it) => typeof it === "string",
    );
    const notes = {
      ...(words.length > 0 && { description: words.join(" ") }),
      ...(fallback !== undefined && { default: fallback }),
    };
    const choices = "const" in schema ? [schema.const] : listOf(schema.enum);
    const named = typesOf(schema);
    const chosen = choices.map((it) => (it === null ? "null" : Array.isArray(it) ? "array" : typeof it));
    const branches = branchesOf({ anyOf, oneOf });
    const options =
      branches.length > 0
        ? branches.map((branch) => reduce({ allOf: [schema, branch] }, within))
        : (named.length > 0 ? named : typesOf({ type: chosen })).map((type) =>
            ofType(type, schema, choices, within),
          );
    return { ...(options.length > 1 ? { anyOf: options } : options[0]), ...notes };
  }

  const within = new Set(["#"]);
  const schema = flatten(root, within);
  // No provider takes a union at the top, so each branch's properties become optional ones.
  const branches = branchesOf(schema).map((branch) => fieldsOf(flatten(branch, new Set(within)).properties));
  const properties = { ...fieldsOf(schema.properties) };
  for (const name of new Set(branches.flatMap(Object.keys))) {
    const anyOf = branches.flatMap((branch) => (Object.hasOwn(branch, name) ? [branch[name]] : []));
    if (!Object.hasOwn(properties, name)) Object.assign(properties, { [name]: { anyOf } });
  }
  return { type: "object", ...objectOf({ ...schema, properties }, within) };
}
