import type {
  LanguageModelV3Message,
  LanguageModelV3Prompt,
  LanguageModelV3StreamPart,
  LanguageModelV3StreamResult,
} from "@ai-sdk/provider";

type CallFields = { toolCallId: string; toolName: string };

/** Changes the id or name of each call in a prompt, and of its result alike. */
export function withCalls(
  prompt: LanguageModelV3Prompt,
  change: (call: CallFields) => Partial<CallFields>,
): LanguageModelV3Prompt {
  return prompt.map((message) => {
    if (message.role === "system") return message;
    const content = message.content.map((part) => ("toolName" in part ? { ...part, ...change(part) } : part));
    return { ...message, content } as LanguageModelV3Message;
  });
}

export function withParts(
  { stream }: LanguageModelV3StreamResult,
  change: (part: LanguageModelV3StreamPart) => LanguageModelV3StreamPart,
): LanguageModelV3StreamResult {
  return {
    stream: stream.pipeThrough(new TransformStream({ transform: (part, out) => out.enqueue(change(part)) })),
  };
}
