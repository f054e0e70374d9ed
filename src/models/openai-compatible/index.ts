import { OpenAICompatibleChatLanguageModel } from "@ai-sdk/openai-compatible";
import type { LanguageModelV3 } from "@ai-sdk/provider";
import type { Endpoint } from "../remote/endpoint.ts";

export function connect({ baseURL, fetch }: Endpoint, model: string): LanguageModelV3 {
  return new OpenAICompatibleChatLanguageModel(model, {
    // The SDK files Gemini's thought signatures under the provider's name, and sends back only "google"'s.
    provider: /gemini/i.test(model) ? "google.chat" : "openaiCompatible.chat",
    url: ({ path }) => baseURL + path,
    headers: () => ({}),
    fetch,
    includeUsage: true,
  });
}
