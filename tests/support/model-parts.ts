import type { LanguageModelV3FunctionTool, LanguageModelV3Message } from "@ai-sdk/provider";
import type { Model, ModelError, ModelPart } from "../../src/core/model.ts";

export const BASH: LanguageModelV3FunctionTool = {
  type: "function",
  name: "bash",
  description: "Runs a command.",
  inputSchema: { type: "object", properties: { command: { type: "string" } }, required: ["command"] },
};

export const user = (text: string): LanguageModelV3Message => ({
  role: "user",
  content: [{ type: "text", text }],
});

export const ask = (model: Model, signal?: AbortSignal) =>
  model.stream({ prompt: [user("Hello")], tools: [], signal });

export async function collect(stream: AsyncIterable<ModelPart>): Promise<ModelPart[]> {
  const parts = [];
  for await (const part of stream) parts.push(part);
  return parts;
}

export const failureOf = (stream: AsyncIterable<ModelPart>): Promise<ModelError> =>
  collect(stream).then(
    () => Promise.reject(new Error("The reply did not fail.")),
    (error) => error,
  );

export const textOf = (parts: ModelPart[], type: "text" | "reasoning" = "text") =>
  parts.map((part) => (part.type === type ? part.text : "")).join("");

/** A reply as history, followed by the given output for each of its calls. */
export function assistantMessage(parts: ModelPart[], outputs: string[]): LanguageModelV3Message[] {
  const said = (["reasoning", "text"] as const).map((type) => ({
    type,
    text: textOf(parts, type),
    providerOptions: parts.flatMap((part) => (part.type === type && part.providerMetadata) || []).at(-1),
  }));
  const calls = parts.filter((part) => part.type === "tool-call");
  return [
    {
      role: "assistant",
      content: [
        ...said,
        ...calls.map(({ id, name, input, providerMetadata }) => ({
          type: "tool-call" as const,
          toolCallId: id,
          toolName: name,
          input: JSON.parse(input),
          providerOptions: providerMetadata,
        })),
      ],
    },
    {
      role: "tool",
      content: calls.map(({ id, name }, index) => ({
        type: "tool-result",
        toolCallId: id,
        toolName: name,
        output: { type: "text", value: outputs[index] ?? "" },
      })),
    },
  ];
}
