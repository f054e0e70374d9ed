import { abortable } from "../../core/abort.ts";
import type { Limits } from "../../core/limits.ts";
import {
  type LoadProgress,
  type Model,
  ModelError,
  type ModelPart,
  type ModelRequest,
  type PrepareOptions,
} from "../../core/model.ts";
import { Queue } from "../../core/queue.ts";
import type { WebLlmConfig } from "../config.ts";
import { formatChat } from "../local/chat-format.ts";
import { ReplyParser } from "../local/reply-parser.ts";
import { VerbatimHistory } from "../local/verbatim-history.ts";
import { watched } from "../watchdog.ts";
import { findGpu, NO_WEBGPU } from "./catalogue.ts";
import { crashError, loadError, replyError } from "./failures.ts";
import { toolGrammar } from "./grammar.ts";
import type { WebLlmEngine } from "./protocol.ts";

/** Starts an engine. Aborting `life` ends it, and the engine aborts `life` if it dies. */
export type StartEngine = (life: AbortController) => WebLlmEngine;

interface Running {
  engine: WebLlmEngine;
  life: AbortController;
}

const DEFAULT_CONTEXT_TOKENS = 4096;

/** One engine, loaded on first use and again after a crash. It serves one request at a time. */
export class WebLlmModel implements Model {
  readonly contextTokens: number;
  readonly #config: WebLlmConfig;
  readonly #limits: Limits;
  readonly #startEngine: StartEngine;
  readonly #queue = new Queue();
  readonly #history = new VerbatimHistory();
  readonly #lifetime = new AbortController();
  readonly #listeners = new Set<PrepareOptions>();
  #running: Running | undefined;

  constructor(config: WebLlmConfig, limits: Limits, startEngine: StartEngine) {
    this.contextTokens = config.contextTokens ?? DEFAULT_CONTEXT_TOKENS;
    this.#config = config;
    this.#limits = limits;
    this.#startEngine = startEngine;
  }

  prepare(options: PrepareOptions = {}): Promise<void> {
    return this.#withEngine({ ...options }, async () => {});
  }

  async *stream(request: ModelRequest): AsyncGenerator<ModelPart> {
    const abandoned = new AbortController();
    const signal = AbortSignal.any([abandoned.signal, ...(request.signal ? [request.signal] : [])]);
    const reader = new ReadableStream<ModelPart>({
      start: (parts) => {
        const emit = (part: ModelPart) => parts.enqueue(part);
        const onProgress = (progress: LoadProgress) => emit({ type: "progress", ...progress });
        this.#withEngine({ signal, onProgress }, (running, stop) =>
          this.#reply(running, request, stop, emit),
        ).then(
          () => parts.close(),
          (error) => parts.error(error),
        );
      },
    }).getReader();
    try {
      for (let read = await reader.read(); !read.done; read = await reader.read()) yield read.value;
    } finally {
      abandoned.abort();
    }
  }

  async dispose(): Promise<void> {
    this.#lifetime.abort();
    this.#running?.life.abort(this.#lifetime.signal.reason);
  }

  /** The caller is released as soon as it aborts; the queue waits until the engine is free. */
  async #withEngine(caller: PrepareOptions, job: (running: Running, signal: AbortSignal) => Promise<void>) {
    const signal = AbortSignal.any([this.#lifetime.signal, ...(caller.signal ? [caller.signal] : [])]);
    this.#listeners.add(caller);
    try {
      await abortable(
        this.#queue.run(async () => job(await this.#load(signal), signal)),
        signal,
      );
    } finally {
      this.#listeners.delete(caller);
    }
  }

  async #load(signal: AbortSignal): Promise<Running> {
    signal.throwIfAborted();
    if (this.#running && !this.#running.life.signal.aborted) return this.#running;
    const { model, weightsURL, libraryURL } = this.#config;
    const gpu = await findGpu();
    if (!gpu) throw new ModelError("model-no-webgpu", NO_WEBGPU);
    const life = new AbortController();
    try {
      const engine = this.#startEngine(life);
      const loading = engine.load(
        { model, weightsURL, libraryURL, contextTokens: this.contextTokens, ...gpu },
        (progress) => {
          if (!life.signal.aborted) for (const { onProgress } of this.#listeners) onProgress?.(progress);
        },
      );
      await abortable(loading, AbortSignal.any([signal, life.signal]));
      this.#running = { engine, life };
      return this.#running;
    } catch (error) {
      // Ending the worker is also what cancels a download.
      life.abort();
      throw loadError(error, model);
    }
  }

  async #reply(
    { engine, life }: Running,
    { prompt, tools }: ModelRequest,
    signal: AbortSignal,
    emit: (part: ModelPart) => void,
  ) {
    // A worker that the browser kills raises no event.
    const answered = <T>(call: Promise<T>) =>
      watched(abortable(call, life.signal), this.#limits.modelSilenceMs, () =>
        life.abort(crashError("it no longer answers")),
      );
    const chat = formatChat(prompt, tools);
    const grammar = tools.length > 0 ? toolGrammar(tools) : undefined;
    const parser = new ReplyParser();
    let verbatim = "";
    try {
      // The grammar allows endless white space, so the cap is what guarantees an end.
      await answered(
        engine.start({
          messages: this.#history.restore(chat),
          grammar,
          maxTokens: Math.ceil(this.contextTokens / 2),
        }),
      );
      while (!signal.aborted) {
        const step = await answered(engine.next());
        if (signal.aborted) break;
        if ("text" in step) {
          verbatim += step.text;
          for (const part of parser.push(step.text)) emit(part);
          continue;
        }
        for (const part of parser.end()) emit(part);
        this.#history.record(chat, { formatted: parser.formatted, verbatim });
        emit({
          type: "finish",
          reason: step.truncated ? "length" : parser.hasCalls ? "tool-calls" : "stop",
          usage: step.usage,
        });
        return;
      }
      await answered(engine.stop());
    } catch (error) {
      const failure = replyError(error, this.contextTokens);
      if (failure.code === "model-crashed") life.abort(failure);
      throw failure;
    }
  }
}
