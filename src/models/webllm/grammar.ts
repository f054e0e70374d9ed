import { CALL_END, CALL_OPEN, callBegin } from "../local/chat-format.ts";
import type { CallRule } from "../local/engine.ts";
import { grammarSchema } from "../local/grammar-schema.ts";
import { ANSWER_GRAMMAR } from "../local/prose-grammar.ts";

function formatOf({ tools, choice }: CallRule) {
  if (choice === "none") return { type: "grammar", grammar: ANSWER_GRAMMAR };
  const tags = tools.map(({ name, inputSchema }) => ({
    type: "tag",
    begin: callBegin(name),
    content: { type: "json_schema", json_schema: grammarSchema(inputSchema) },
    end: CALL_END,
  }));
  return choice === "required"
    ? { type: "or", elements: tags }
    : { type: "triggered_tags", triggers: [CALL_OPEN], tags };
}

/** An xgrammar structural tag: after `<tool_call>` comes only a well-formed call of one of the tools. */
export const toolGrammar = (rule: CallRule): string =>
  JSON.stringify({ type: "structural_tag", format: formatOf(rule) });
