import type { LanguageModelV3FunctionTool } from "@ai-sdk/provider";
import { CALL_END, CALL_OPEN, callBegin } from "../local/chat-format.ts";
import { grammarSchema } from "../local/grammar-schema.ts";

/** An xgrammar structural tag: any prose, but after `<tool_call>` only a well-formed call of one of the tools. */
export function toolGrammar(tools: LanguageModelV3FunctionTool[]): string {
  return JSON.stringify({
    type: "structural_tag",
    format: {
      type: "triggered_tags",
      triggers: [CALL_OPEN],
      tags: tools.map(({ name, inputSchema }) => ({
        type: "tag",
        begin: callBegin(name),
        content: { type: "json_schema", json_schema: grammarSchema(inputSchema) },
        end: CALL_END,
      })),
    },
  });
}
