import type { ModelPart } from "../../core/model.ts";
import { asGiven } from "../special-tokens.ts";
import { CALL_CLOSE, CALL_OPEN, formatReply } from "./chat-format.ts";

type Mode = "start" | "reasoning" | "text" | "call";

const THINK_OPEN = "<think>";

/** The tags that each kind of output may hold, and what follows them. */
const TAGS: Record<"text" | "reasoning", Record<string, Mode>> = {
  reasoning: { "</think>": "text" },
  // A small model may echo the wrapping of a tool's result, which is no part of its answer.
  text: { [CALL_OPEN]: "call", "<tool_response>": "text", "</tool_response>": "text" },
};

/** Where `text` holds `tag`, or ends in what may become it; otherwise its length. */
function startOf(tag: string, text: string): number {
  const whole = text.indexOf(tag);
  if (whole >= 0) return whole;
  const last = text.lastIndexOf("<");
  return last >= 0 && tag.startsWith(text.slice(last)) ? last : text.length;
}

function parseCall(json: string): { name: string; input: unknown } | undefined {
  try {
    const { name, arguments: input = {} } = JSON.parse(asGiven(json));
    return typeof name === "string" ? { name, input } : undefined;
  } catch {
    return undefined;
  }
}

const callPart = (name: string, input: string): ModelPart => ({
  type: "tool-call",
  // `randomUUID` needs a secure context, as local engines do.
  id: `call_${crypto.randomUUID().slice(0, 13)}`,
  name,
  input,
});

/** Splits a local model's raw output into reasoning, text and tool calls, however it is cut into pieces. */
export class ReplyParser {
  #mode: Mode = "start";
  #pending = "";
  /** In a call: how much of `#pending` holds no end of it. */
  #searched = 0;
  #shown = { text: "", reasoning: "" };
  #calls: { name: string; input: unknown }[] = [];

  get hasCalls(): boolean {
    return this.#calls.length > 0;
  }

  /** The reply so far, as `formatChat` will write it when it comes back in the history. */
  get formatted(): string {
    return formatReply(this.#shown.text, this.#calls);
  }

  *push(piece: string): Generator<ModelPart> {
    this.#pending += piece;
    while (yield* this.#advance());
  }

  *end(): Generator<ModelPart> {
    const rest = this.#pending.trimEnd();
    if (this.#mode !== "call")
      return yield* this.#show(this.#mode === "reasoning" ? "reasoning" : "text", rest);
    const whole = parseCall(rest);
    if (whole) return yield this.#call(whole);
    // A broken call goes to the loop as it is, which tells the model what was wrong. Empty input would run.
    const [, name, input = ""] = /^\s*\{\s*"name":\s*"([^"]+)"(?:,\s*"arguments":)?(.*)/s.exec(rest) ?? [];
    if (name) yield callPart(name, asGiven(input).trim() || "{");
    else yield* this.#show("text", CALL_OPEN + rest);
  }

  /** Returns whether it passed a tag, after which there may be more to do. */
  *#advance(): Generator<ModelPart, boolean> {
    const mode = this.#mode;
    if (mode === "call") return yield* this.#endCall();
    if (mode === "start") {
      this.#pending = this.#pending.trimStart();
      if (this.#take(THINK_OPEN)) this.#mode = "reasoning";
      else if (!THINK_OPEN.startsWith(this.#pending)) this.#mode = "text";
      return this.#mode !== mode;
    }
    const tags = Object.entries(TAGS[mode]);
    // Space waits for what follows it, since that around a tag is not part of the reply.
    const ready = this.#pending
      .slice(0, Math.min(...tags.map(([tag]) => startOf(tag, this.#pending))))
      .trimEnd();
    this.#pending = this.#pending.slice(ready.length);
    yield* this.#show(mode, ready);
    const [, next] = tags.find(([tag]) => this.#take(tag)) ?? [];
    this.#mode = next ?? mode;
    return next !== undefined;
  }

  *#endCall(): Generator<ModelPart, boolean> {
    // The closing tag may also stand inside an argument.
    for (;;) {
      const end = this.#pending.indexOf(CALL_CLOSE, this.#searched);
      if (end < 0) return false;
      this.#searched = end + CALL_CLOSE.length;
      const call = parseCall(this.#pending.slice(0, end));
      if (!call) continue;
      this.#pending = this.#pending.slice(this.#searched);
      this.#searched = 0;
      this.#mode = "text";
      yield this.#call(call);
      return true;
    }
  }

  #take(tag: string): boolean {
    const rest = this.#pending.trimStart();
    if (rest.startsWith(tag)) this.#pending = rest.slice(tag.length);
    return rest.startsWith(tag);
  }

  *#show(type: "text" | "reasoning", piece: string): Generator<ModelPart> {
    const text = this.#shown[type] ? piece : piece.trimStart();
    this.#shown[type] += text;
    if (text) yield { type, text };
  }

  #call(call: { name: string; input: unknown }): ModelPart {
    this.#calls.push(call);
    return callPart(call.name, JSON.stringify(call.input));
  }
}
