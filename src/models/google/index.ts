import { createGoogleGenerativeAI } from "@ai-sdk/google";
import type { LanguageModelV3 } from "@ai-sdk/provider";
import type { Endpoint } from "../remote/endpoint.ts";

export function connect({ baseURL, fetch }: Endpoint, model: string): LanguageModelV3 {
  return createGoogleGenerativeAI({ baseURL, fetch, apiKey: "set by the endpoint" })(model);
}
