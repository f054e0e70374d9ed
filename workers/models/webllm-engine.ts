import {
  type ChatCompletionChunk,
  type InitProgressReport,
  type MLCEngine,
  type ModelRecord,
  prebuiltAppConfig,
} from "@mlc-ai/web-llm";
import type { LoadProgress } from "../../src/core/model.ts";
import { DEFAULT_CONTEXT_TOKENS, type ReplyStep } from "../../src/models/local/engine.ts";
import { evict } from "../../src/models/webllm/cache.ts";
import { isCorruption } from "../../src/models/webllm/failures.ts";
import type {
  LoadRequest,
  ModelChoice,
  ReplyRequest,
  WebLlmEngine,
} from "../../src/models/webllm/protocol.ts";

const MB = 1024 * 1024;
/** Qwen's advice for replies without thinking. The models' own defaults are for thinking. */
const QWEN3_OPTIONS = { temperature: 0.7, top_p: 0.8, extra_body: { enable_thinking: false } };

const prebuilt = (id: string) => prebuiltAppConfig.model_list.find(({ model_id }) => model_id === id);

function recordFor({ model, f16, weightsURL, libraryURL }: ModelChoice): ModelRecord | undefined {
  // Few f16 records declare that they need shader-f16; they download in full and then fail.
  const fallback = f16 || weightsURL || libraryURL ? undefined : prebuilt(model.replace(/(q\d)f16/, "$1f32"));
  const known = fallback ?? prebuilt(model);
  const weights = weightsURL ?? known?.model;
  const library = libraryURL ?? known?.model_lib;
  if (!weights || !library) return undefined;
  const required_features =
    !f16 && !fallback && /q\df16/.test(model) ? ["shader-f16"] : known?.required_features;
  return { ...known, model_id: model, model: weights, model_lib: library, required_features };
}

/** WebLLM reports the phase and the bytes only in a sentence. */
function progressOf({ text, progress: fraction }: InitProgressReport): LoadProgress | undefined {
  if (/^(Loading model|Finish)/.test(text)) return { phase: "load", fraction };
  const megabytes = /(\d+)MB fetched/.exec(text)?.[1];
  if (!megabytes || fraction === 0) return undefined;
  const loadedBytes = Number(megabytes) * MB;
  return { phase: "download", fraction, loadedBytes, totalBytes: Math.round(loadedBytes / fraction) };
}

export class Engine implements WebLlmEngine {
  readonly #mlc: MLCEngine;
  #model = "";
  #steps: AsyncGenerator<ReplyStep, ReplyStep | undefined> | undefined;

  constructor(mlc: MLCEngine) {
    this.#mlc = mlc;
  }

  async locate(choice: ModelChoice): Promise<ModelRecord | undefined> {
    return recordFor(choice);
  }

  async load(request: LoadRequest, onProgress: (progress: LoadProgress) => void): Promise<number> {
    const record = recordFor(request);
    // Some models were trained with a smaller window, or are listed with one to save memory.
    const contextTokens =
      request.contextTokens ?? record?.overrides?.context_window_size ?? DEFAULT_CONTEXT_TOKENS;
    let isLoaded = false;
    this.#model = request.model;
    this.#mlc.setAppConfig({ model_list: record ? [record] : [] });
    this.#mlc.setInitProgressCallback((report) => {
      isLoaded ||= report.text.startsWith("Finish");
      const progress = progressOf(report);
      if (progress) onProgress(progress);
    });
    try {
      await this.#mlc.reload(request.model, {
        context_window_size: contextTokens,
        sliding_window_size: -1,
        // Role templates add nothing to a message, but pass it through String.replace, which mangles `$&`.
        conv_config: { role_templates: undefined },
      });
    } catch (error) {
      if (record && isCorruption(error)) await evict(record);
      throw error;
    }
    // `reload` swallows an AbortError, which is how a GPU's buffers report that it is gone.
    if (!isLoaded) throw new Error("The device was lost while loading.");
    return contextTokens;
  }

  async start({ messages, grammar, maxTokens }: ReplyRequest): Promise<void> {
    const chunks = await this.#mlc.chat.completions.create({
      // The system message goes through String.replace whatever the template.
      messages: messages.map(({ role, content }) => ({
        role,
        content: role === "system" ? content.split("$").join("$$") : content,
      })),
      stream: true,
      stream_options: { include_usage: true },
      max_tokens: maxTokens,
      ...(grammar && { response_format: { type: "structural_tag", structural_tag: grammar } }),
      ...(/^Qwen3/i.test(this.#model) && QWEN3_OPTIONS),
    });
    this.#steps = this.#read(chunks);
  }

  async next(): Promise<ReplyStep> {
    const step = (await this.#steps?.next())?.value;
    if (!step) throw new Error("No reply is under way.");
    return step;
  }

  async stop(): Promise<void> {
    await this.#steps?.return(undefined);
  }

  async *#read(chunks: AsyncIterable<ChatCompletionChunk>): AsyncGenerator<ReplyStep, ReplyStep> {
    let truncated = false;
    let counts: ChatCompletionChunk["usage"];
    try {
      for await (const {
        choices: [choice],
        usage,
      } of chunks) {
        if (choice?.delta.content) yield { text: choice.delta.content };
        truncated ||= choice?.finish_reason === "length";
        counts = usage;
      }
    } catch (error) {
      // A failed prefill leaves half a turn in the engine, and every later one would fail on it.
      await this.#mlc.resetChat();
      throw error;
    }
    // Its prompt count leaves out the cached turns, so it is not the prompt's size.
    return {
      truncated,
      usage: { prefilledTokens: counts?.prompt_tokens, outputTokens: counts?.completion_tokens },
    };
  }
}
