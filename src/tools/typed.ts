/** Calls a typed script: checks what goes in, runs `execute(params)` as the skill, and checks what comes out. */
import type { JSONSchema7 } from "@ai-sdk/provider";
import { SkilltabError } from "../core/errors.ts";
import { type ExecOptions, type ExecResult, quoteCommand } from "../core/exec.ts";
import type { Script, ScriptParameter } from "../core/script.ts";
import { isRecord } from "../core/signature.ts";
import type { Skill, TypedScript } from "../core/skill.ts";
import { type Tool, textOf } from "../core/tool.ts";
import { problemsOf } from "../core/validate.ts";
import { TYPED_RUNNER } from "../sandbox/layout.ts";
import { quoteValue } from "../sandbox/quote-value.ts";
import { effectsOf } from "./command-tools.ts";
import type { Workbench } from "./toolkit.ts";

export interface Typed extends TypedScript {
  skill: Skill;
}

export type Shell = Pick<Workbench, "exec" | "mask">;

const NUMERAL = /^\s*[-+]?\d+(\.\d+)?\s*$/;
const SCALARS = ["string", "integer", "number", "boolean"];

/** The script that is the skill itself follows the skill's name, which the library may have given a suffix. */
export function typedOf(skill: Skill): Typed[] {
  return (skill.typed ?? []).map((typed) => ({
    ...typed,
    name: typed.isMain ? skill.name : typed.name,
    skill,
  }));
}

export const typesOf = (schema: JSONSchema7 | boolean | undefined): string[] =>
  typeof schema === "object" ? [schema.type ?? []].flat() : [];

/** Fills in defaults and reads numerals, at any depth. Nothing else is converted. */
function completed(value: unknown, schema: JSONSchema7 | boolean | undefined): unknown {
  if (typeof schema !== "object") return value;
  const types = typesOf(schema);
  if (typeof value === "string") {
    const wantsNumber =
      !types.includes("string") && types.some((type) => type === "integer" || type === "number");
    const isExact = NUMERAL.test(value) && Math.abs(Number(value)) <= Number.MAX_SAFE_INTEGER;
    return wantsNumber && isExact ? Number(value) : value;
  }
  if (Array.isArray(value)) return value.map((item) => completed(item, schema.items as JSONSchema7));
  if (!isRecord(value)) return value;
  const fields = new Map(Object.entries(value));
  for (const [name, field] of Object.entries(schema.properties ?? {})) {
    const given = fields.get(name);
    // Null stands for "left out" where it is no value of its own.
    const isNullable = typesOf(field).length === 0 || typesOf(field).includes("null");
    const isAbsent =
      given === undefined || (given === null && !isNullable && !schema.required?.includes(name));
    const fallback = typeof field === "object" ? (field.default ?? undefined) : undefined;
    fields.set(name, completed(isAbsent ? fallback : given, field));
  }
  return Object.fromEntries([...fields].filter(([, field]) => field !== undefined));
}

/** `value` with its defaults, or else an error that names the fields at fault. */
export function conform(
  value: unknown,
  schema: JSONSchema7 | undefined,
  side: "input" | "result",
  of: string,
): unknown {
  if (!schema) return value;
  const whole = completed(value, schema);
  const problems = problemsOf(schema, whole);
  if (!problems) return whole;
  throw side === "input"
    ? new SkilltabError("bad-arguments", `Invalid arguments for ${of}: ${problems}`)
    : new SkilltabError("bad-result", `The result of ${of} does not fit its "returns": ${problems}`);
}

const commandOf = ({ skill, path }: Typed): string => quoteCommand([TYPED_RUNNER, `${skill.dir}/${path}`]);

/** Why a command failed: programs end their complaints with the cause. */
export function failureOf({ exitCode, stderr }: ExecResult): SkilltabError {
  const cause = stderr.trimEnd().split("\n").at(-1)?.slice(0, 2000);
  const code = { 124: "timeout", 126: "not-approved" }[exitCode] ?? "command-failed";
  return new SkilltabError(code, `${cause || "The command failed."} (exit code ${exitCode})`);
}

/** `onExit` sees the command's result, with the script's log in `stderr`, whether or not the call then throws. */
export async function callTyped(
  shell: Shell,
  typed: Typed,
  input: unknown,
  { onExit, ...options }: ExecOptions & { onExit(result: ExecResult): void },
): Promise<unknown> {
  const { name, skill, inputSchema, outputSchema } = typed;
  const stdin = JSON.stringify(conform(input, inputSchema, "input", name));
  const result = await shell.exec(commandOf(typed), { ...options, skill: skill.name, stdin });
  onExit(result);
  if (result.exitCode !== 0) throw failureOf(result);
  // A secret with a quote or a line break in it is spelled differently in JSON.
  const value = JSON.parse(result.stdout, (_, part) => (typeof part === "string" ? shell.mask(part) : part));
  return conform(value, outputSchema, "result", name);
}

export function typedTool(shell: Shell, typed: Typed): Tool {
  const { name, description, inputSchema } = typed;
  return {
    name,
    description,
    inputSchema,
    async run(input, { signal, onProgress }) {
      let ran: ExecResult | undefined;
      const onExit = (result: ExecResult) => (ran = result);
      const outcome = await callTyped(shell, typed, input, { signal, onProgress, onExit }).then(
        (value) => ({ output: textOf(value) }),
        (error) => {
          if (!ran) throw error;
          return { output: `Error: ${error.message}`, isError: true };
        },
      );
      return { ...outcome, ...(ran && effectsOf(ran)), ...(ran?.stderr && { log: ran.stderr }) };
    },
  };
}

/** For forms and small models. A parameter that is no scalar or list of scalars is written as JSON. */
export function scriptOf(typed: Typed): Script {
  const { name, path, description, inputSchema } = typed;
  const asJson = new Set<string>();
  const parameters = Object.entries(inputSchema.properties ?? {}).map(([name, written]): ScriptParameter => {
    const field = written as JSONSchema7;
    const isList = field.type === "array" && SCALARS.includes(typesOf(field.items as JSONSchema7).join());
    const one = isList ? (field.items as JSONSchema7) : field;
    const type = SCALARS.find((scalar) => typesOf(one).includes(scalar)) as
      | ScriptParameter["type"]
      | undefined;
    if (!type && typesOf(one).length > 0) asJson.add(name);
    return {
      name,
      flag: name,
      type: type ?? "string",
      description: `${field.description ?? ""}${asJson.has(name) ? " (JSON)" : ""}`.trim(),
      required: inputSchema.required?.includes(name) ?? false,
      ...(isList && { list: "together" }),
      choices: one.enum as ScriptParameter["choices"],
      default: field.default,
      depth: 0,
    };
  });
  const commandLine = (values: Record<string, unknown>) => {
    const read = Object.entries(values).map(([key, value]) => [
      key,
      asJson.has(key) && typeof value === "string" ? JSON.parse(value) : value,
    ]);
    const input = conform(Object.fromEntries(read), inputSchema, "input", name);
    return `${commandOf(typed)} ${quoteValue(JSON.stringify(input))}`;
  };
  return { name, path, command: [], description, parameters, inputSchema, commandLine };
}
