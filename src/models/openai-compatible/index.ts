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
    // OpenAI's reasoning models refuse `max_tokens`, which is all that most other servers know.
    ...((preset?.id === "openai" || preset?.id === "azure") && {
      transformRequestBody: ({ max_tokens, ...body }) => ({ ...body, max_completion_tokens: max_tokens }),
    }),
  });
}
