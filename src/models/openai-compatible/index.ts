import { OpenAICompatibleChatLanguageModel } from "@ai-sdk/openai-compatible";
import type { Endpoint } from "../remote/endpoint.ts";
import type { Connection } from "../remote/sdk-model.ts";

export function connect({ baseURL, fetch, preset }: Endpoint, model: string): Connection {
  return new OpenAICompatibleChatLanguageModel(model, {
    // The SDK files Gemini's thought signatures under the provider's name, and sends back only "google"'s.
    provider: /gemini/i.test(model) ? "google.chat" : "openaiCompatible.chat",
    url: ({ path }) => baseURL + path,
    headers: () => ({}),
    fetch,
    includeUsage: true,
    transformRequestBody({ max_tokens, ...body }) {
      // OpenAI's reasoning models refuse `max_tokens`, which is all that most other servers know.
      const cap = preset?.id === "openai" || preset?.id === "azure" ? "max_completion_tokens" : "max_tokens";
      // Claude caches a prompt only when asked.
      const claude = preset?.id === "openrouter" && model.includes("anthropic/");
      return { ...body, [cap]: max_tokens, ...(claude && { cache_control: { type: "ephemeral" } }) };
    },
  });
}
