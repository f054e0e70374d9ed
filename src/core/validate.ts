import type { JSONSchema7 } from "@ai-sdk/provider";
import { type Schema, Validator } from "@cfworker/json-schema";
import { SkilltabError } from "./errors.ts";
import { isRecord } from "./signature.ts";
import type { ToolSpec } from "./tool.ts";

const MOST_PROBLEMS_NAMED = 5;

/** Mends the slips that have one reading: `"30"` for 30, 30 for `"30"`, `"true"` for true. */
function mended(value: unknown, schema: JSONSchema7 | boolean | undefined): unknown {
  if (typeof schema !== "object") return value;
  const { type } = schema;
  if (type === "string" && typeof value === "number") return String(value);
  if (typeof value !== "string") return value;
  if ((type === "number" || type === "integer") && /^-?\d+(\.\d+)?$/.test(value)) return Number(value);
  return type === "boolean" && /^(true|false)$/.test(value) ? value === "true" : value;
}

/** A copy of `input` that fits the schema, or else an error that names the fields at fault. */
export function validInput(
  { name, inputSchema }: Pick<ToolSpec, "name" | "inputSchema">,
  input: unknown,
): Record<string, unknown> {
  const refuse = (problems: string) =>
    new SkilltabError("bad-arguments", `Invalid arguments for ${name}: ${problems}`);
  if (!isRecord(input)) throw refuse("they are not one complete JSON object.");
  const entries = Object.entries(structuredClone(input)).filter(([, value]) => value !== undefined);
  if (!problemsOf(inputSchema, Object.fromEntries(entries))) return Object.fromEntries(entries);
  // Many models write null for an argument that they mean to leave out.
  const given = Object.fromEntries(
    entries.flatMap(([key, value]) =>
      value === null ? [] : [[key, mended(value, inputSchema.properties?.[key])]],
    ),
  );
  const problems = problemsOf(inputSchema, given);
  if (problems) throw refuse(problems);
  return given;
}

/** Sentences that name the fields at fault, or nothing if `value` fits. */
export function problemsOf(schema: JSONSchema7, value: unknown): string | undefined {
  // The validator writes into the schema.
  const { errors } = new Validator(structuredClone(schema) as Schema, "2020-12", false).validate(value);
  const problems = errors.flatMap(({ keyword, instanceLocation, error }) => {
    const where = decodeURI(instanceLocation.slice(2));
    // These only say that something further in is wrong.
    if (["properties", "items", "additionalProperties", "$ref"].includes(keyword)) return [];
    if (keyword !== "false") return where ? `"${where}": ${error}` : error;
    return Object.hasOwn(schema.properties ?? {}, where) ? [] : `There is no argument "${where}".`;
  });
  return problems.slice(0, MOST_PROBLEMS_NAMED).join(" ") || errors[0]?.error;
}
