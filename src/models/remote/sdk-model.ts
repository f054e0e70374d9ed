import {
  APICallError,
  type LanguageModelV2StreamPart,
  type LanguageModelV3,
  type LanguageModelV3CallOptions,
  type LanguageModelV3StreamPart,
} from "@ai-sdk/provider";
import { abortable } from "../../core/abort.ts";
import { messageOf } from "../../core/errors.ts";
import type { Limits } from "../../core/limits.ts";
import { type Model, ModelError, type ModelPart, type ModelRequest } from "../../core/model.ts";
import { watched } from "../../core/stall.ts";
import type { SdkLanguageModel } from "../config.ts";
import { asGiven, asText } from "../special-tokens.ts";
import { AMENDMENTS, type Amendment } from "./amendments.ts";
import { cutError, type Peer, quote, refusalError } from "./failures.ts";
import { portableSchema } from "./portable-schema.ts";
import { rewritten, tidyPrompt } from "./tidy-prompt.ts";

/** For text and function tools, the specifications differ only in `finish`, where v4 follows v3. */
type SdkPart = LanguageModelV2StreamPart | LanguageModelV3StreamPart;

export interface Connection extends Pick<LanguageModelV3, "doStream"> {
  /** Whether its server may take a special token in a message for the real one. */
  readsSpecialTokens?: boolean;
}

/** An AI SDK model does not state its window. */
const ASSUMED_CONTEXT_TOKENS = 128_000;

function finishOf(
  { finishReason, usage, providerMetadata }: Extract<SdkPart, { type: "finish" }>,
  peer: Peer,
): ModelPart & { type: "finish" } {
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

/** The SDKs fill in `{}` for arguments that never came, and a call that was cut there must not run without them. */
function withCutCall(parts: ModelPart[]): ModelPart[] {
  const last = parts.at(-1);
  return last?.type === "tool-call" && last.input === "{}" ? parts.with(-1, { ...last, input: "{" }) : parts;
}

function callOf(
  { prompt, tools, callable = tools, toolChoice = "auto", maxOutputTokens }: ModelRequest,
  rewrite: (text: string) => string,
): LanguageModelV3CallOptions {
  // A history with calls in it needs tools declared, even when none may be called.
  const [declared, type] = callable.length > 0 ? [callable, toolChoice] : [tools, "none" as const];
  const portable = declared.map((tool) => ({ ...tool, inputSchema: portableSchema(tool.inputSchema) }));
  return {
    prompt: tidyPrompt(prompt, rewrite),
    ...(portable.length > 0 && { tools: rewritten(portable, rewrite) }),
    ...(portable.length > 0 && type !== "auto" && { toolChoice: { type } }),
    maxOutputTokens,
    // Pings and argument fragments are signs of life.
    includeRawChunks: true,
  };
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
  const amendments = new Set<Amendment>();
  // Half a character, as cutting a text can leave, is invalid JSON to a provider.
  const rewrite = source.readsSpecialTokens ? asText : (text: string) => text.toWellFormed();

  /** An amendment that this model has needed once stays, so it costs one refused request. */
  async function open(call: LanguageModelV3CallOptions) {
    for (;;) {
      const applied = [...amendments];
      try {
        return await source.doStream(applied.reduce((amended, { amend }) => amend(amended), call));
      } catch (error) {
        const { code, message } = failureOf(error, peer, false);
        const asked = AMENDMENTS.find((it) => !applied.includes(it) && it.refusal.test(message));
        if (code !== "model-bad-request" || !asked) throw error;
        amendments.add(asked);
      }
    }
  }

  async function* stream({ signal: stop, ...asked }: ModelRequest): AsyncGenerator<ModelPart> {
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
      const response = await heard(open({ ...callOf(asked, rewrite), abortSignal: signal }));
      reader = response.stream.getReader();
      // A call waits for the reply's end, so that one from a broken reply never runs.
      const held: ModelPart[] = [];
      for (;;) {
        const { done, value } = await heard(reader.read());
        if (done) throw cutError(peer);
        if (value.type === "error") throw value.error;
        if (value.type === "finish") {
          const finish = finishOf(value, peer);
          return yield* [...(finish.reason === "length" ? withCutCall(held) : held), finish];
        }
        const part = contentOf(value);
        if (!part) continue;
        if (part.type === "tool-call" && source.readsSpecialTokens) part.input = asGiven(part.input);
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
