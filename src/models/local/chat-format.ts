import type {
  LanguageModelV3FunctionTool,
  LanguageModelV3Message,
  LanguageModelV3Prompt,
} from "@ai-sdk/provider";
import { asText } from "../special-tokens.ts";

// Tools in plain text, in the Hermes form that Qwen and SmolLM3 were trained on.

export interface ChatMessage {
  role: "system" | "user" | "assistant";
  content: string;
}

export const CALL_OPEN = "<tool_call>";
export const CALL_CLOSE = "</tool_call>";
export const CALL_END = `}\n${CALL_CLOSE}`;
export const callBegin = (name: string) => `${CALL_OPEN}\n{"name": ${JSON.stringify(name)}, "arguments": `;

function describeTools(tools: LanguageModelV3FunctionTool[]): string {
  const signatures = tools.map(({ name, description, inputSchema: { $schema, ...parameters } }) =>
    asText(JSON.stringify({ type: "function", function: { name, description, parameters } })),
  );
  return `# Tools

You may call one or more functions to assist with the user query.

You are provided with function signatures within <tools></tools> XML tags:
<tools>
${signatures.join("\n")}
</tools>

For each function call, return a json object with function name and arguments within <tool_call></tool_call> XML tags:
<tool_call>
{"name": <function-name>, "arguments": <args-json-object>}
</tool_call>`;
}

export function formatReply(text: string, calls: { name: string; input: unknown }[]): string {
  const blocks = calls.map(
    ({ name, input }) => callBegin(name) + asText(JSON.stringify(input ?? {})) + CALL_END,
  );
  return [asText(text.trim()), ...blocks].filter(Boolean).join("\n");
}

function formatMessage(message: LanguageModelV3Message): ChatMessage {
  switch (message.role) {
    case "system":
      return { role: "system", content: asText(message.content) };
    case "user": {
      const texts = message.content.map((part) =>
        part.type === "text" ? part.text : `[${part.filename ?? "a file"}, which this model cannot view]`,
      );
      return { role: "user", content: asText(texts.join("\n\n")) };
    }
    case "assistant": {
      const text = message.content.map((part) => (part.type === "text" ? part.text : "")).join("");
      const calls = message.content.flatMap((part) =>
        part.type === "tool-call" ? { name: part.toolName, input: part.input } : [],
      );
      return { role: "assistant", content: formatReply(text, calls) };
    }
    case "tool": {
      // Many chat templates have no tool role.
      const results = message.content.flatMap((part) => {
        if (part.type !== "tool-result") return [];
        const value = "value" in part.output ? part.output.value : (part.output.reason ?? "Denied.");
        return `<tool_response>\n${asText(typeof value === "string" ? value : JSON.stringify(value))}\n</tool_response>`;
      });
      return { role: "user", content: results.join("\n") };
    }
  }
}

/** One system message, then turns that alternate, so that each request adds one message to the cached ones. */
export function formatChat(
  prompt: LanguageModelV3Prompt,
  tools: LanguageModelV3FunctionTool[],
): ChatMessage[] {
  const messages = prompt.map(formatMessage);
  if (tools.length > 0) messages.push({ role: "system", content: describeTools(tools) });
  const chat: ChatMessage[] = [];
  for (const message of messages.toSorted(
    (a, b) => Number(b.role === "system") - Number(a.role === "system"),
  )) {
    const last = chat.at(-1);
    if (last?.role === message.role) last.content += `\n\n${message.content}`;
    else chat.push(message);
  }
  return chat;
}
