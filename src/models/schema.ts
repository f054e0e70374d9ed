export type Schema = Record<string, unknown>;

/** References can repeat a schema without end, or double it at each level. */
const MAX_REFERENCES = 200;
const TYPES = ["object", "array", "string", "integer", "number", "boolean", "null"];

export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const fieldsOf = (value: unknown): Schema =>
  typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Schema) : {};

/** The types that a schema names or implies. None means any. */
export function typesOf({ type, properties, items }: Schema): string[] {
  const named = [type ?? (properties ? "object" : items ? "array" : [])].flat();
  return TYPES.filter((known) => named.includes(known));
}

function merge(schemas: Schema[]): Schema {
  const merged: Schema = Object.assign({}, ...schemas);
  if (merged.properties)
    merged.properties = Object.assign({}, ...schemas.map(({ properties }) => fieldsOf(properties)));
  merged.required = schemas.flatMap(({ required }) => listOf(required));
  return merged;
}

/**
 * Gives a function that folds `$ref` and `allOf` into a part of `root`. `within` gains each reference followed,
 * and one that is already there, or leads nowhere, allows anything.
 */
export function flattener(root: unknown) {
  let references = 0;
  return function flatten(value: unknown, within: Set<string>): Schema {
    const { $ref, allOf, ...own } = fieldsOf(value);
    const parts = listOf(allOf).map((part) => flatten(part, within));
    const isLocal = typeof $ref === "string" && $ref.startsWith("#");
    if (isLocal && !within.has($ref) && ++references <= MAX_REFERENCES) {
      within.add($ref);
      const target = $ref
        .split("/")
        .slice(1)
        .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"))
        .reduce((node, step) => (node as Schema | undefined)?.[step], root);
      parts.push(flatten(target, within));
    }
    return parts.length > 0 ? merge([...parts, own]) : own;
  };
}
