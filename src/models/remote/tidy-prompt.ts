import type { LanguageModelV3Message, LanguageModelV3Prompt } from "@ai-sdk/provider";

type Part = Exclude<LanguageModelV3Message["content"], string>[number];

function tidyPart(part: Part): Part[] {
  if (part.type === "text" && !part.text.trim() && !part.providerOptions?.google) return [];
  if (
    part.type === "tool-call" &&
    (typeof part.input !== "object" || !part.input || Array.isArray(part.input))
  )
    return [{ ...part, input: {} }];
  if (part.type === "tool-result" && "value" in part.output && part.output.value === "")
    return [{ ...part, output: { ...part.output, value: "(no output)" } } as Part];
  return [part];
}

/**
 * Removes what one model may write and another provider refuses, on every later turn: blank text, empty
 * messages and results, and arguments that are not an object. A blank part that holds Gemini's signature stays.
 */
export function tidyPrompt(prompt: LanguageModelV3Prompt): LanguageModelV3Prompt {
  return prompt.flatMap((message) => {
    if (message.role === "system") return message.content.trim() ? message : [];
    const content = message.content.flatMap(tidyPart);
    return content.some(({ type }) => type !== "reasoning")
      ? ({ ...message, content } as LanguageModelV3Message)
      : [];
  });
}
