import type { JSONSchema7 } from "@ai-sdk/provider";
import type { Script, ScriptParameter } from "../../core/script.ts";
import { objectOf } from "../toolkit.ts";

/** Describes the list of words that a script takes where its source does not show its arguments. */
export const PLAIN_ARGUMENTS = "Command-line arguments";

function schemaOf(parameter: ScriptParameter): JSONSchema7 {
  const { type, choices, list, count, required, description } = parameter;
  const one: JSONSchema7 = { type, ...(choices && { enum: choices }) };
  const length = count ? { minItems: count, maxItems: count } : required && { minItems: 1 };
  return {
    ...(list && type !== "boolean" ? { type: "array", items: one, ...length } : one),
    ...(description && { description }),
    ...(!list && "default" in parameter && { default: parameter.default as string | number }),
  };
}

export function inputSchemaOf(parameters: readonly ScriptParameter[]): JSONSchema7 {
  const required = parameters.filter((parameter) => parameter.required).map(({ name }) => name);
  const properties = Object.fromEntries(parameters.map((parameter) => [parameter.name, schemaOf(parameter)]));
  return { ...objectOf({}, properties), ...(required.length > 0 && { required }) };
}

/** argparse takes a word for an option if it starts with a dash and is not a number. */
const looksLikeOption = (word: string): boolean => /^-(?!\d*\.?\d+$)./s.test(word);

function optionWords({ flag = "", type, list }: ScriptParameter, words: string[]): string[] {
  if (type === "boolean") return words[0] === "true" ? [flag] : [];
  if (list === "together" && words.length !== 1) return words.length > 0 ? [flag, ...words] : [];
  return words.flatMap((word) => (looksLikeOption(word) ? `${flag}=${word}` : [flag, word]));
}

/** The words after the script's path. Positional arguments go first, so that no list option swallows them. */
export function wordsOf(
  { parameters, command }: Pick<Script, "parameters" | "command">,
  values: Record<string, unknown>,
  further?: ScriptParameter,
): string[] {
  const given = ({ name }: ScriptParameter) =>
    Object.hasOwn(values, name) ? [values[name]].flat().map(String) : [];
  return [...command, undefined].flatMap((word, depth) => {
    const here = parameters.filter((parameter) => parameter.depth === depth && parameter !== further);
    const positional = here.filter(({ flag }) => !flag).flatMap(given);
    const options = here.flatMap((parameter) =>
      parameter.flag ? optionWords(parameter, given(parameter)) : [],
    );
    const last = word ?? (further ? given(further) : []);
    return positional.some(looksLikeOption)
      ? [...options, ...[last].flat(), "--", ...positional]
      : [...positional, ...options, ...[last].flat()];
  });
}
