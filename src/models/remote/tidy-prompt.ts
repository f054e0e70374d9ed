import type { LanguageModelV3Message, LanguageModelV3Prompt } from "@ai-sdk/provider";
import { fieldsOf } from "../schema.ts";

type Part = Exclude<LanguageModelV3Message["content"], string>[number];
type Rewrite = (text: string) => string;

/** A copy of a JSON value with each of its strings rewritten, names too. */
export function rewritten<T>(value: T, rewrite: Rewrite): T {
  return JSON.parse(JSON.stringify(value), (_, part) => {
    if (typeof part === "string") return rewrite(part);
    if (part !== fieldsOf(part)) return part;
    return Object.fromEntries(Object.entries(part).map(([name, field]) => [rewrite(name), field]));
  });
}

function tidyPart(part: Part, rewrite: Rewrite): Part[] {
  if (part.type === "text")
    return part.text.trim() || part.providerOptions?.google ? [{ ...part, text: rewrite(part.text) }] : [];
  if (part.type === "reasoning" && !part.providerOptions) return [{ ...part, text: rewrite(part.text) }];
  if (part.type === "tool-call") return [{ ...part, input: rewritten(fieldsOf(part.input), rewrite) }];
  if (part.type !== "tool-result" || !("value" in part.output)) return [part];
  const value = part.output.value === "" ? "(no output)" : rewritten(part.output.value, rewrite);
  return [{ ...part, output: { ...part.output, value } } as Part];
}

/**
 * Removes what one model may write and another provider refuses, on every later turn: blank text, empty
 * messages and results, and arguments that are not an object. A blank part that holds Gemini's signature stays.
 * All text but signed reasoning goes through `rewrite`.
 */
export function tidyPrompt(prompt: LanguageModelV3Prompt, rewrite: Rewrite): LanguageModelV3Prompt {
  return prompt.flatMap((message): LanguageModelV3Message | [] => {
    if (message.role === "system")
      return message.content.trim() ? { ...message, content: rewrite(message.content) } : [];
    const content = message.content.flatMap((part) => tidyPart(part, rewrite));
    return content.some(({ type }) => type !== "reasoning")
      ? ({ ...message, content } as LanguageModelV3Message)
      : [];
  });
}
