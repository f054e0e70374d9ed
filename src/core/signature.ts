/** Reads `parameters` and `returns`, as people write them, into JSON Schemas. */
import type { JSONSchema7 } from "@ai-sdk/provider";
import { SkilltabError } from "./errors.ts";

export interface Signature {
  inputSchema: JSONSchema7;
  outputSchema?: JSONSchema7;
}

type TypeName = Extract<JSONSchema7["type"], string>;

const SPELLINGS: [TypeName, RegExp][] = [
  ["string", /^(string|str|text)$/i],
  ["integer", /^(integer|int)$/i],
  ["number", /^(number|float)$/i],
  ["boolean", /^(boolean|bool)$/i],
  ["array", /^(array|list)$/i],
  ["object", /^(object|dict)$/i],
  ["null", /^null$/i],
];

const BOUNDS = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"];

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function refuse(where: string, problem: string): never {
  throw new SkilltabError("bad-signature", `${where} ${problem}`);
}

function typeOf(written: unknown, where: string): TypeName {
  const known = SPELLINGS.find(([, pattern]) => pattern.test(String(written)))?.[0];
  const names = SPELLINGS.map(([name]) => name).join(", ");
  return known ?? refuse(where, `has the type ${JSON.stringify(written)}. The types are: ${names}.`);
}

/** YAML 1.1 and its users also write yes and no. */
function flagOf(written: unknown): boolean | undefined {
  const text = typeof written === "object" ? "" : String(written);
  return /^(true|yes|on)$/i.test(text) || (/^(false|no|off)$/i.test(text) ? false : undefined);
}

/** Front matter keeps `1.0` as it was written, and people quote numbers or leave text unquoted. */
function asType(written: unknown, type: JSONSchema7["type"]): unknown {
  if (typeof written === "object") return written;
  if (type === "string") return String(written);
  if (type === "boolean") return flagOf(written) ?? written;
  const isNumeral = /^[-+]?[\d.]+(e[-+]?\d+)?$/i.test(String(written)) && Number.isFinite(Number(written));
  return (type === "integer" || type === "number") && isNumeral ? Number(written) : written;
}

function fieldsOf(fields: Record<string, unknown>, where: string, areRequired: boolean): JSONSchema7 {
  const entries = Object.entries(fields);
  const required = entries.flatMap(([name, field]) => {
    const { required, optional, default: fallback } = isRecord(field) ? field : {};
    if (fallback !== undefined || flagOf(optional)) return [];
    return (flagOf(required) ?? areRequired) ? name : [];
  });
  return {
    properties: Object.fromEntries(
      entries.map(([name, field]) => [name, schemaOf(field, `${where}.${name}`)]),
    ),
    ...(required.length > 0 && { required }),
  };
}

function schemaOf(written: unknown, where: string): JSONSchema7 {
  if (written === null) return {};
  if (typeof written === "string") return schemaOf({ type: written }, where);
  if (!isRecord(written)) return refuse(where, "must be a type, or a mapping such as { type: string }.");
  const { type, properties, items, required, optional: _, ...rest } = written;
  const schema: JSONSchema7 = rest;
  if (type !== undefined && type !== "any")
    schema.type = Array.isArray(type) ? type.map((one) => typeOf(one, where)) : typeOf(type, where);
  for (const key of ["default", "const"]) if (key in rest) rest[key] = asType(rest[key], schema.type);
  for (const key of BOUNDS) if (key in rest) rest[key] = asType(rest[key], "number");
  if (Array.isArray(rest.enum)) rest.enum = rest.enum.map((choice) => asType(choice, schema.type));
  if (isRecord(properties)) Object.assign(schema, fieldsOf(properties, where, false));
  if (items !== undefined) schema.items = schemaOf(items, `${where}.items`);
  if (Array.isArray(required)) schema.required = required.map(String);
  return schema;
}

/** A parameter is required unless it has a default or says that it is not. Throws `bad-signature`. */
export function parametersOf(written: unknown): JSONSchema7 {
  const where = "parameters";
  if (written === undefined || written === null) return { type: "object", properties: {} };
  const isList = Array.isArray(written) && written.every((it) => isRecord(it) && typeof it.name === "string");
  const fields = isList ? Object.fromEntries(written.map(({ name, ...field }) => [name, field])) : written;
  if (!isRecord(fields)) return refuse(where, "must map each name to its type.");
  if (fields.type === "object" && isRecord(fields.properties)) return schemaOf(fields, where);
  return { type: "object", ...fieldsOf(fields, where, true), additionalProperties: false };
}

function returnsOf(written: unknown): JSONSchema7 {
  const isBareFields =
    isRecord(written) &&
    !["type", "properties", "description", "enum", "anyOf", "oneOf"].some(
      (key) => written[key] !== undefined && (key === "properties" || !isRecord(written[key])),
    );
  return schemaOf(isBareFields ? { type: "object", properties: written } : written, "returns");
}

/** Throws `bad-signature`. */
export function signatureOf({ parameters, returns }: Record<string, unknown>): Signature {
  return {
    inputSchema: parametersOf(parameters),
    ...(returns != null && { outputSchema: returnsOf(returns) }),
  };
}
