import { setImmediate } from "node:timers/promises";
import type { ChatOptions, GenerationConfig, MLCEngine, ModelRecord } from "@mlc-ai/web-llm";

/** WebLLM's own class, which it does not export. */
interface Conversation {
  messages: unknown[];
  appendMessage(role: string, text: string): void;
  appendReplyHeader(role: string): void;
  appendEmptyThinkingReplyHeader(role: string, block: string): void;
  finishReply(text: string): void;
  getPromptArray(): string[];
  getPromptArrayLastRound(): string[];
  reset(): void;
}

interface Internals {
  appConfig: { model_list: ModelRecord[] };
  reloadInternal(id: string, options: ChatOptions): Promise<void>;
  getLLMStates(request: string): unknown[];
  loadedModelIdToPipeline: Map<string, unknown>;
  loadedModelIdToChatConfig: Map<string, unknown>;
  loadedModelIdToModelType: Map<string, unknown>;
  loadedModelIdToLock: Map<string, unknown>;
}

const CHAT_ML = {
  system_template: "<|im_start|>system\n{system_message}<|im_end|>\n",
  system_message: "",
  roles: { user: "<|im_start|>user", assistant: "<|im_start|>assistant" },
  role_templates: { user: "{user_message}", assistant: "{assistant_message}" },
  seps: ["<|im_end|>\n"],
  role_content_sep: "\n",
  role_empty_sep: "\n",
};
const TOKEN_CHARS = 3;

/** Throws where WebLLM's lock would wait for ever. */
function strictLock() {
  let held = false;
  return {
    acquire() {
      if (held) throw new Error("The last request never released the engine.");
      held = true;
    },
    release() {
      held = false;
    },
  };
}

/**
 * Stands in for the GPU half of a real `MLCEngine`, whose request checks, chat template and cache decisions
 * all run. It keeps the conversation as WebLLM's `LLMChatPipeline` does.
 */
export class ScriptedPipeline {
  /** The text that each request had to prefill. */
  readonly prefills: string[] = [];
  settings: GenerationConfig = {};
  record: ModelRecord | undefined;
  options: ChatOptions | undefined;
  aborts = 0;
  /** What the next load throws. */
  loadFailure: unknown;
  readonly #replies: (string | Error | Promise<string>)[];
  #conversation = { messages: [], reset() {} } as unknown as Conversation;
  #cacheFilled = false;
  #reply = "";
  #tokens = 0;
  #finishReason: string | undefined;

  constructor(replies: (string | Error | Promise<string>)[]) {
    this.#replies = [...replies];
  }

  install(engine: MLCEngine): MLCEngine {
    const internals = engine as unknown as Internals;
    internals.reloadInternal = async (id, options) => {
      this.record = internals.appConfig.model_list[0];
      this.options = options;
      const report = engine.getInitProgressCallback();
      report?.({
        progress: 0.25,
        timeElapsed: 1,
        text: "Fetching param cache[1/4]: 100MB fetched. 25% completed",
      });
      if (this.loadFailure) throw this.loadFailure;
      report?.({ progress: 1, timeElapsed: 2, text: "Finish loading on WebGPU" });
      internals.loadedModelIdToPipeline.set(id, this);
      internals.loadedModelIdToChatConfig.set(id, { conv_template: CHAT_ML, ...options });
      internals.loadedModelIdToModelType.set(id, 0);
      internals.loadedModelIdToLock.set(id, strictLock());
    };
    // The original insists on its own pipeline class, so it answers only when nothing is loaded.
    const original = internals.getLLMStates.bind(engine);
    internals.getLLMStates = (request) => {
      const [loaded] = internals.loadedModelIdToChatConfig;
      return loaded ? [loaded[0], this, loaded[1]] : original(request);
    };
    return engine;
  }

  async prefillStep(text: string, role: string, _name: unknown, settings: GenerationConfig) {
    const conversation = this.#conversation;
    const block = settings.enable_thinking === false ? "<think>\n\n</think>\n\n" : "";
    conversation.appendMessage(role, text);
    if (block) conversation.appendEmptyThinkingReplyHeader("assistant", block);
    else conversation.appendReplyHeader("assistant");
    this.prefills.push(
      (this.#cacheFilled ? conversation.getPromptArrayLastRound() : conversation.getPromptArray()).join(""),
    );
    const reply = await this.#replies.shift();
    if (reply instanceof Error) throw reply;
    this.settings = settings;
    this.#cacheFilled = true;
    this.#reply = block + reply;
    this.#tokens = 0;
    this.#finishReason = undefined;
  }

  async decodeStep() {
    // A GPU answers in a later task, which lets the reader keep up.
    await setImmediate();
    if (++this.#tokens * TOKEN_CHARS >= this.#reply.length) this.#finish("stop");
    else if (this.#tokens === this.settings.max_tokens) this.#finish("length");
  }

  triggerStop() {
    this.aborts++;
    this.#finish("abort");
  }

  #finish(reason: string) {
    this.#finishReason = reason;
    this.#conversation.finishReply(this.getMessage());
  }

  resetChat() {
    this.#conversation.reset();
    this.#cacheFilled = false;
    this.#finishReason = undefined;
  }

  setConversation(conversation: Conversation) {
    this.#conversation = conversation;
  }

  getConversationObject = () => this.#conversation;
  getMessage = () => this.#reply.slice(0, this.#tokens * TOKEN_CHARS);
  getFinishReason = () => this.#finishReason;
  stopped = () => this.#finishReason !== undefined;
  getCurRoundCompletionTotalTokens = () => this.#tokens;
  getCurRoundDecodingTotalTokens = () => this.#tokens;
  getCurRoundPrefillTotalTokens = () => 0;
  getCurRoundPrefillTotalTime = () => 0;
  getCurRoundDecodingTotalTime = () => 0;
  getCurRoundPrefillTokensPerSec = () => 0;
  getCurRoundDecodingTokensPerSec = () => 0;
  getSupportedInputKinds = () => undefined;
  dispose() {}
  async sync() {}
}
