import {
  APICallError,
  type LanguageModelV2StreamPart,
  type LanguageModelV3,
  type LanguageModelV3StreamPart,
} from "@ai-sdk/provider";
import { abortable } from "../../core/abort.ts";
import { messageOf } from "../../core/errors.ts";
import type { Limits } from "../../core/limits.ts";
import { type Model, ModelError, type ModelPart, type ModelRequest } from "../../core/model.ts";
import { watched } from "../../core/stall.ts";
import type { SdkLanguageModel } from "../config.ts";
import { cutError, type Peer, quote, refusalError } from "./failures.ts";
import { tidyPrompt } from "./tidy-prompt.ts";

/** For text and function tools, the specifications differ only in `finish`, where v4 follows v3. */
type SdkPart = LanguageModelV2StreamPart | LanguageModelV3StreamPart;

export type Connection = Pick<LanguageModelV3, "doStream">;

/** An AI SDK model does not state its window. */
const ASSUMED_CONTEXT_TOKENS = 128_000;

function finishOf(
  { finishReason, usage, providerMetadata }: Extract<SdkPart, { type: "finish" }>,
  peer: Peer,
): ModelPart {
  let { unified, raw } =
    typeof finishReason === "string"
      ? { unified: finishReason, raw: finishReason as string | undefined }
      : finishReason;
  if (JSON.stringify(providerMetadata?.google?.promptFeedback)?.includes('"blockReason":"'))
    unified = "content-filter";
  // Providers make up a finish with no reason when the stream simply stops.
  if (unified === "unknown" || (unified === "other" && raw === undefined)) throw cutError(peer);
  if (unified === "error")
    throw new ModelError(
      "model-bad-response",
      `${peer.name} could not finish its reply (${quote(raw ?? "error", peer)}). Try again.`,
      { retryable: true },
    );
  const { inputTokens: input, outputTokens: output } = usage ?? {};
  const inputTokens = typeof input === "object" ? input.total : input;
  const cachedInputTokens =
    typeof input === "object"
      ? input.cacheRead
      : (usage as { cachedInputTokens?: number } | undefined)?.cachedInputTokens;
  return {
    type: "finish",
    reason: unified,
    usage: {
      inputTokens,
      cachedInputTokens,
      prefilledTokens: inputTokens && inputTokens - (cachedInputTokens ?? 0),
      outputTokens: typeof output === "object" ? output.total : output,
    },
  };
}

function contentOf(part: SdkPart): ModelPart | undefined {
  switch (part.type) {
    case "text-start":
    case "text-delta":
    case "text-end":
    case "reasoning-start":
    case "reasoning-delta":
    case "reasoning-end": {
      const { id, providerMetadata } = part;
      const text = "delta" in part ? part.delta : "";
      if (!text && !providerMetadata) return;
      return { type: part.type.startsWith("text") ? "text" : "reasoning", text, id, providerMetadata };
    }
    case "tool-call": {
      const { toolCallId: id, toolName: name, input, providerMetadata } = part;
      if (!part.providerExecuted)
        return { type: "tool-call", id, name, input: input.trim() || "{}", providerMetadata };
    }
  }
}

function failureOf(error: unknown, peer: Peer, streaming: boolean): ModelError {
  if (error instanceof ModelError) return error;
  if (APICallError.isInstance(error)) {
    const { statusCode: status, responseHeaders: headers, responseBody, message } = error;
    if (status === undefined || status < 300) return cutError(peer);
    return refusalError({ status, headers, body: responseBody || message }, peer);
  }
  if (!(error instanceof Error)) {
    // An error event, as the provider sent it.
    const code = (error as { code?: unknown } | undefined)?.code;
    return refusalError(
      { status: typeof code === "number" ? code : undefined, body: JSON.stringify(error) ?? "" },
      peer,
    );
  }
  const detail = quote(messageOf(error), peer);
  if (/^AI_(TypeValidation|JSONParse)Error$/.test(error.name))
    return new ModelError(
      "model-bad-response",
      `${peer.name} sent something that is not part of a reply. Check the provider and the base URL. (${detail})`,
      { retryable: true },
    );
  return streaming ? cutError(peer) : new ModelError("model-failed", `${peer.name} failed: ${detail}`);
}

function toolOptions({ tools, callable = tools, toolChoice = "auto" }: Omit<ModelRequest, "prompt">) {
  // A history with calls in it needs tools declared, even when none may be called.
  const [declared, type] = callable.length > 0 ? [callable, toolChoice] : [tools, "none" as const];
  return declared.length > 0 && { tools: declared, ...(type !== "auto" && { toolChoice: { type } }) };
}

/** A model that the host page built, whose key we never see. */
export function hostModel(source: SdkLanguageModel, limits: Limits): Model {
  const peer = { name: source.provider, model: source.modelId, secrets: [] };
  return sdkModel(source as LanguageModelV3, limits, { peer, contextTokens: ASSUMED_CONTEXT_TOKENS });
}

export function sdkModel(
  source: Connection,
  limits: Limits,
  { peer, contextTokens }: { peer: Peer; contextTokens: number },
): Model {
  const lifetime = new AbortController();

  async function* stream({
    prompt,
    maxOutputTokens,
    signal: stop,
    ...offer
  }: ModelRequest): AsyncGenerator<ModelPart> {
    const request = new AbortController();
    const signal = AbortSignal.any([request.signal, lifetime.signal, ...(stop ? [stop] : [])]);
    const heard = <T>(work: PromiseLike<T>) =>
      watched(abortable(work, signal), limits.modelSilenceMs, () =>
        request.abort(
          new ModelError(
            "model-silent",
            `${peer.name} sent nothing for ${limits.modelSilenceMs / 1000} seconds. Try again, or raise limits.modelSilenceMs for a slow model.`,
            { retryable: true },
          ),
        ),
      );
    let reader: ReadableStreamDefaultReader<SdkPart> | undefined;
    try {
      signal.throwIfAborted();
      const response = await heard(
        source.doStream({
          prompt: tidyPrompt(prompt),
          ...toolOptions(offer),
          maxOutputTokens,
          abortSignal: signal,
          // Pings and argument fragments are signs of life.
          includeRawChunks: true,
        }),
      );
      reader = response.stream.getReader();
      // A call waits for the reply's end, so that one from a broken reply never runs.
      const held: ModelPart[] = [];
      for (;;) {
        const { done, value } = await heard(reader.read());
        if (done) throw cutError(peer);
        if (value.type === "error") throw value.error;
        if (value.type === "finish") return yield* [...held, finishOf(value, peer)];
        const part = contentOf(value);
        if (!part) continue;
        if (held.length > 0 || part.type === "tool-call") held.push(part);
        else yield part;
      }
    } catch (error) {
      signal.throwIfAborted();
      throw failureOf(error, peer, reader !== undefined);
    } finally {
      // A stream that has failed refuses to be cancelled, with the failure already reported.
      void Promise.allSettled([reader?.cancel()]);
      request.abort();
    }
  }

  return { contextTokens, stream, prepare: async () => {}, dispose: async () => lifetime.abort() };
}
