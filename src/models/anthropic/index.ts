import { createAnthropic } from "@ai-sdk/anthropic";
import type { LanguageModelV3Prompt } from "@ai-sdk/provider";
import type { Endpoint } from "../remote/endpoint.ts";
import type { Connection } from "../remote/sdk-model.ts";

/** Anthropic refuses call ids such as `functions.bash:0`, which another provider may have left in the history. */
function withPlainIds(prompt: LanguageModelV3Prompt): LanguageModelV3Prompt {
  return prompt.map((message) => {
    if (message.role === "system") return message;
    const content = message.content.map((part) =>
      "toolCallId" in part ? { ...part, toolCallId: part.toolCallId.replace(/[^\w-]/g, "_") } : part,
    );
    return { ...message, content } as typeof message;
  });
}

export function connect({ baseURL, fetch }: Endpoint, model: string): Connection {
  const claude = createAnthropic({ baseURL, fetch, apiKey: "set by the endpoint" })(model);
  return { doStream: (options) => claude.doStream({ ...options, prompt: withPlainIds(options.prompt) }) };
}
