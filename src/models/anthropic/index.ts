import { createAnthropic } from "@ai-sdk/anthropic";
import type { LanguageModelV3Prompt } from "@ai-sdk/provider";
import type { Endpoint } from "../remote/endpoint.ts";
import { withCalls } from "../remote/rewrite.ts";
import type { Connection } from "../remote/sdk-model.ts";

/** Anthropic refuses call ids such as `functions.bash:0`, which another provider may have left in the history. */
const withPlainIds = (prompt: LanguageModelV3Prompt) =>
  withCalls(prompt, ({ toolCallId }) => ({ toolCallId: toolCallId.replace(/[^\w-]/g, "_") }));

/** Anthropic caches a prompt only up to a mark. The first serves other conversations, the last this one's next call. */
function withCacheMarks(prompt: LanguageModelV3Prompt): LanguageModelV3Prompt {
  const marked = [prompt.findLastIndex(({ role }) => role === "system"), prompt.length - 1];
  return prompt.map((message, index) => {
    if (!marked.includes(index)) return message;
    const anthropic = { ...message.providerOptions?.anthropic, cacheControl: { type: "ephemeral" } };
    return { ...message, providerOptions: { ...message.providerOptions, anthropic } };
  });
}

export function connect({ baseURL, fetch }: Endpoint, model: string): Connection {
  const claude = createAnthropic({ baseURL, fetch, apiKey: "set by the endpoint" })(model);
  return {
    doStream: (options) =>
      claude.doStream({ ...options, prompt: withCacheMarks(withPlainIds(options.prompt)) }),
  };
}
