import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import type { ReadableStream } from "node:stream/web";
import { DEFAULT_LIMITS } from "../../../src/core/limits.ts";
import type { Model } from "../../../src/core/model.ts";
import {
  type LlamaChunk,
  llamaError,
  llamaRequest,
  llamaSteps,
} from "../../../src/models/gguf/llama-chat.ts";
import { type Complete, DEFAULT_CONTEXT_TOKENS } from "../../../src/models/local/engine.ts";
import { EngineModel } from "../../../src/models/local/engine-model.ts";

async function* chunksOf(url: string, body: object): AsyncGenerator<LlamaChunk> {
  const request = new AbortController();
  const response = await fetch(new URL("v1/chat/completions", url), {
    method: "POST",
    body: JSON.stringify(body),
    signal: request.signal,
  });
  if (!response.ok) throw new Error(await response.text());
  try {
    for await (const line of createInterface(
      Readable.fromWeb(response.body as ReadableStream).on("error", () => {}),
    )) {
      if (!line.startsWith("data: {")) continue;
      const chunk = JSON.parse(line.slice("data: ".length));
      if (chunk.error) throw new Error(chunk.error.message);
      yield chunk;
    }
  } finally {
    request.abort();
  }
}

/**
 * The gguf provider's prompt, grammar and parser, over a native `llama-server -np 1 -b 256 --skip-chat-parsing`.
 * `grammar: false` leaves the model free to write anything.
 */
export function llamaServerModel(
  url: string,
  { contextTokens = DEFAULT_CONTEXT_TOKENS, grammar = true, temperature = 0, limits = DEFAULT_LIMITS } = {},
): Model {
  const complete: Complete = (request) =>
    llamaSteps(
      chunksOf(url, llamaRequest(grammar ? request : { ...request, calls: undefined }, temperature)),
    );
  return new EngineModel(
    { contextTokens, load: async () => complete, replyError: (error) => llamaError(error, contextTokens) },
    limits,
  );
}
