import { z } from "zod/mini";
import { ModelError } from "../../core/model.ts";
import type { RemoteEndpoint } from "../config.ts";
import { Endpoint } from "./endpoint.ts";

/** Both default to a short first page; 1,000 is the most that they allow. */
const WHOLE_LIST = { "openai-compatible": "", anthropic: "?limit=1000", google: "?pageSize=1000" };
const NOT_CHAT = /embed|whisper|\btts\b|dall-e|gpt-image|moderation|transcribe|realtime|rerank|^sora/i;

const entries = z.array(z.object({ id: z.string(), supported_parameters: z.nullish(z.array(z.string())) }));
const listing = z.union([
  entries,
  z.object({ data: z.nullable(entries) }),
  z.object({
    models: z.array(z.object({ name: z.string(), supportedGenerationMethods: z.array(z.string()) })),
  }),
]);

function namesIn(list: z.infer<typeof listing>): string[] {
  if ("models" in list)
    return list.models
      .filter((model) => model.supportedGenerationMethods.includes("generateContent"))
      .map(({ name }) => name.replace(/^models\//, ""));
  return ("data" in list ? (list.data ?? []) : list)
    .filter((model) => model.supported_parameters?.includes("tools") ?? true)
    .map(({ id }) => id);
}

export async function listModels(config: RemoteEndpoint, signal?: AbortSignal): Promise<string[]> {
  const endpoint = new Endpoint(config);
  const response = await endpoint.fetch(`${endpoint.baseURL}/models${WHOLE_LIST[config.provider]}`, {
    signal,
  });
  const list = listing.safeParse(await response.json().catch(() => signal?.throwIfAborted()));
  if (!list.success)
    throw new ModelError(
      "model-bad-response",
      `${endpoint.peer.name} sent no list of models. Check the base URL, or type the model's name.`,
    );
  return [...new Set(namesIn(list.data))].filter((name) => !NOT_CHAT.test(name)).sort();
}
