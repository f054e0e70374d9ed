import { OpenAICompatibleChatLanguageModel } from "@ai-sdk/openai-compatible";
import type { Endpoint } from "../remote/endpoint.ts";
import { withParts } from "../remote/rewrite.ts";
import type { Connection } from "../remote/sdk-model.ts";
import { signatureKeeper, type WireMessage, withSignature } from "./gemini.ts";

export function connect({ baseURL, fetch, preset }: Endpoint, model: string): Connection {
  const isOpenAi = preset?.id === "openai" || preset?.id === "azure";
  const isOpenRouter = preset?.id === "openrouter";
  const isGemini = /gemini/i.test(model);
  const chat = new OpenAICompatibleChatLanguageModel(model, {
    // The SDK files Gemini's thought signatures under the provider's name, and sends back only "google"'s.
    provider: isGemini ? "google.chat" : "openaiCompatible.chat",
    url: ({ path }) => baseURL + path,
    headers: () => ({}),
    fetch,
    includeUsage: true,
    transformRequestBody: ({ max_tokens, messages, ...body }) => ({
      ...body,
      messages: isGemini ? messages.map((it: WireMessage) => withSignature(it, isOpenRouter)) : messages,
      // OpenAI's reasoning models refuse `max_tokens`, which is all that most other servers know.
      [isOpenAi ? "max_completion_tokens" : "max_tokens"]: max_tokens,
      // Claude caches a prompt only when asked.
      ...(isOpenRouter && model.includes("anthropic/") && { cache_control: { type: "ephemeral" } }),
    }),
  });
  return {
    // Servers of open models fill in a chat template, and then tokenize the whole.
    readsSpecialTokens: !isOpenAi,
    async doStream(call) {
      const result = await chat.doStream(call);
      return isGemini && isOpenRouter ? withParts(result, signatureKeeper()) : result;
    },
  };
}
