import { messageOf } from "../../core/errors.ts";
import { ModelError } from "../../core/model.ts";
import { type Completion, crashError, overflowError, type ReplyStep } from "../local/engine.ts";
import { toolGrammar } from "./grammar.ts";

// wllama is llama.cpp's server built for the browser, so both take these requests and send these chunks.

export interface LlamaChunk {
  choices?: { delta?: { content?: string | null }; finish_reason?: string | null }[];
  timings?: { cache_n: number; prompt_n: number; predicted_n: number };
}

export function llamaRequest({ messages, calls, maxTokens }: Completion, temperature: number) {
  return {
    messages,
    ...(calls && { grammar: toolGrammar(calls) }),
    max_tokens: maxTokens,
    temperature,
    stream: true as const,
    cache_prompt: true,
    // A chunk for each batch of the prompt shows that a slow prefill is alive, and lets it be stopped.
    return_progress: true,
    reasoning_format: "none",
    chat_template_kwargs: { enable_thinking: false },
  };
}

export async function* llamaSteps(chunks: AsyncIterable<LlamaChunk>): AsyncGenerator<ReplyStep, void> {
  let reason: string | null | undefined;
  let counts: LlamaChunk["timings"];
  for await (const { choices: [choice] = [], timings } of chunks) {
    reason ??= choice?.finish_reason;
    counts = timings ?? counts;
    yield { text: choice?.delta?.content ?? "" };
  }
  if (!reason) return;
  const usage = counts && {
    inputTokens: counts.cache_n + counts.prompt_n,
    cachedInputTokens: counts.cache_n,
    prefilledTokens: counts.prompt_n,
    outputTokens: counts.predicted_n,
  };
  yield { truncated: reason === "length", usage: usage ?? {} };
}

export function llamaError(error: unknown, contextTokens: number): ModelError {
  if (error instanceof ModelError) return error;
  const detail = messageOf(error);
  // llama.cpp narrows the window to the one that the model was trained with.
  const overflow = /exceeds the available context size(?: \((\d+))?/.exec(detail);
  if (overflow) return overflowError(Math.min(contextTokens, Number(overflow[1] ?? Infinity)));
  if (/grammar|template|jinja/i.test(detail))
    return new ModelError(
      "model-bad-request",
      `The local model cannot take these tools or messages. (${detail})`,
    );
  return crashError(detail);
}
