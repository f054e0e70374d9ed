import { createGoogleGenerativeAI } from "@ai-sdk/google";
import type { Endpoint } from "../remote/endpoint.ts";
import type { Connection } from "../remote/sdk-model.ts";

export function connect({ baseURL, fetch }: Endpoint, model: string): Connection {
  return createGoogleGenerativeAI({ baseURL, fetch, apiKey: "set by the endpoint" })(model);
}
