import { CALL_END, callBegin } from "../local/chat-format.ts";
import type { CallRule } from "../local/engine.ts";
import { grammarSchema } from "../local/grammar-schema.ts";
import { ANSWER_GRAMMAR, PROSE_RULES } from "../local/prose-grammar.ts";

/** What `grammarSchema` leaves. */
interface Schema {
  type?: string;
  enum?: unknown[];
  anyOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
}

/** A small model that may repeat a call tends to do so until it runs out of tokens. */
const MAX_CALLS = 4;

const JSON_RULES = String.raw`value ::= object | array | string | number | boolean | null
object ::= "{" (string colon value (comma string colon value)*)? "}"
array ::= "[" (value (comma value)*)? "]"
string ::= "\"" ([^"\\\x00-\x1f] | "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4}))* "\""
integer ::= "-"? ("0" | [1-9] [0-9]{0,17})
number ::= integer ("." [0-9]{1,17})? ([eE] [+-]? [0-9]{1,3})?
boolean ::= "true" | "false"
null ::= "null"
colon ::= ":" " "?
comma ::= "," " "?`;

const literal = (text: string) => JSON.stringify(text);
const either = (choices: string[]) => `(${choices.join(" | ")})`;

/** A GBNF grammar for llama.cpp. Its own, made from `tools`, allows endless prose before a required call. */
export function toolGrammar({ tools, choice }: CallRule): string {
  if (choice === "none") return ANSWER_GRAMMAR;
  const names = new Map<string, string>();

  function rule(body: string): string {
    if (!names.has(body)) names.set(body, `r${names.size}`);
    return names.get(body) as string;
  }

  /** Properties come in their declared order, and the others after them. */
  function objectOf({ properties = {}, required = [], additionalProperties: extra }: Schema): string {
    // What may still follow: `rest` once a property has been written, `first` before that.
    let rest = "";
    let first = "";
    if (extra) {
      const pair = rule(`string colon ${expressionOf(extra === true ? {} : extra)}`);
      rest = `(comma ${pair})*`;
      first = `(${pair} ${rest})?`;
    }
    for (const [name, schema] of Object.entries(properties).reverse()) {
      const pair = rule(`${literal(JSON.stringify(name))} colon ${expressionOf(schema)}`);
      const needed = required.includes(name);
      first = rule(needed ? `${pair} ${rest}` : first ? `${pair} ${rest} | ${first}` : `${pair}?`);
      rest = rule(`(comma ${pair})${needed ? "" : "?"} ${rest}`);
    }
    return rule(`"{" ${first} "}"`);
  }

  function expressionOf(schema: Schema): string {
    if (schema.enum) return rule(either(schema.enum.map((value) => literal(JSON.stringify(value)))));
    if (schema.anyOf) return rule(either(schema.anyOf.map(expressionOf)));
    if (schema.type === "object") return objectOf(schema);
    if (schema.type !== "array") return schema.type ?? "value";
    const item = expressionOf(schema.items ?? {});
    return rule(`"[" (${item} (comma ${item})*)? "]"`);
  }

  const calls = tools.map(
    ({ name, inputSchema }) => `${literal(callBegin(name))} ${expressionOf(grammarSchema(inputSchema))}`,
  );
  return [
    choice === "required"
      ? "root ::= call"
      : `root ::= prose (call ("\\n" call){0,${MAX_CALLS - 1}})?\n${PROSE_RULES}`,
    `call ::= ${either(calls)} ${literal(CALL_END)}`,
    ...[...names].map(([body, name]) => `${name} ::= ${body}`),
    JSON_RULES,
  ].join("\n");
}
