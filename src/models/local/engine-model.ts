import { abortable } from "../../core/abort.ts";
import { type Limits, LONGEST_TIMER_MS } from "../../core/limits.ts";
import type {
  LoadProgress,
  Model,
  ModelPart,
  ModelRequest,
  PrepareOptions,
  ToolChoice,
} from "../../core/model.ts";
import { Queue } from "../../core/queue.ts";
import { watched } from "../../core/stall.ts";
import { formatChat } from "./chat-format.ts";
import { type CallRule, type Complete, crashError, type Engine } from "./engine.ts";
import { ReplyParser } from "./reply-parser.ts";
import { withTimeLeft } from "./time-left.ts";
import { VerbatimHistory } from "./verbatim-history.ts";

interface Running {
  complete: Complete;
  life: AbortController;
}

function callRule(
  described: CallRule["tools"],
  tools: CallRule["tools"],
  choice: ToolChoice,
): CallRule | undefined {
  if (tools.length > 0) return { tools, choice };
  return described.length > 0 ? { tools, choice: "none" } : undefined;
}

/** A model over a local engine, loaded on first use and again after a crash. It serves one request at a time. */
export class EngineModel implements Model {
  readonly #engine: Engine;
  readonly #limits: Limits;
  readonly #queue = new Queue();
  readonly #history = new VerbatimHistory();
  readonly #lifetime = new AbortController();
  readonly #listeners = new Set<PrepareOptions>();
  #running: Running | undefined;

  constructor(engine: Engine, limits: Limits) {
    this.#engine = engine;
    this.#limits = limits;
  }

  get contextTokens(): number {
    return this.#engine.contextTokens;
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
    const life = new AbortController();
    let silence: ReturnType<typeof setTimeout> | undefined;
    const report = withTimeLeft((progress) => {
      clearTimeout(silence);
      if (life.signal.aborted) return;
      // A slow download may report less often than this, so only loading is watched.
      if (progress.phase === "load" && this.#running?.life !== life) {
        const ms = Math.min(this.#limits.modelSilenceMs, LONGEST_TIMER_MS);
        silence = setTimeout(() => life.abort(crashError("it stopped while loading")), ms);
      }
      for (const { onProgress } of this.#listeners) onProgress?.(progress);
    });
    try {
      const complete = await abortable(
        this.#engine.load(life, report),
        AbortSignal.any([signal, life.signal]),
      );
      this.#running = { complete, life };
      return this.#running;
    } catch (error) {
      // This is also what cancels a download.
      life.abort();
      throw error;
    } finally {
      clearTimeout(silence);
    }
  }

  async #reply(
    { complete, life }: Running,
    { prompt, tools, callable = tools, toolChoice = "auto", maxOutputTokens = Infinity }: ModelRequest,
    signal: AbortSignal,
    emit: (part: ModelPart) => void,
  ) {
    // A worker that the browser kills raises no event.
    const answered = <T>(call: Promise<T>) =>
      watched(abortable(call, life.signal), this.#limits.modelSilenceMs, () =>
        life.abort(crashError("it no longer answers")),
      );
    const chat = formatChat(prompt, tools);
    const parser = new ReplyParser();
    let verbatim = "";
    try {
      const steps = complete({
        messages: this.#history.restore(chat),
        calls: callRule(tools, callable, toolChoice),
        // A grammar allows an endless string, so the cap is what guarantees an end.
        maxTokens: Math.min(maxOutputTokens, Math.ceil(this.contextTokens / 2)),
      });
      while (!signal.aborted) {
        const { value: step } = await answered(steps.next());
        if (signal.aborted) break;
        if (!step) throw crashError("its reply broke off");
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
        break;
      }
      await answered(steps.return());
    } catch (error) {
      const failure = this.#engine.replyError(error);
      if (failure.code === "model-crashed") life.abort(failure);
      throw failure;
    }
  }
}
