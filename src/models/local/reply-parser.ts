import type { ModelPart } from "../../core/model.ts";
import { CALL_CLOSE, CALL_OPEN, formatReply } from "./chat-format.ts";

const THINK_OPEN = "<think>";
const THINK_CLOSE = "</think>";

/** Where `text` holds `tag`, or ends in what may become it; otherwise its length. */
function startOf(tag: string, text: string): number {
  const whole = text.indexOf(tag);
  if (whole >= 0) return whole;
  const last = text.lastIndexOf("<");
  return last >= 0 && tag.startsWith(text.slice(last)) ? last : text.length;
}

function parseCall(json: string): { name: string; input: unknown } | undefined {
  try {
    const { name, arguments: input = {} } = JSON.parse(json);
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
  #mode: "start" | "reasoning" | "text" | "call" = "start";
  #pending = "";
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
    let before: string;
    do {
      before = this.#mode;
      yield* this.#advance();
    } while (this.#mode !== before);
  }

  *end(): Generator<ModelPart> {
    const rest = this.#pending.trimEnd();
    if (this.#mode !== "call")
      return yield* this.#show(this.#mode === "reasoning" ? "reasoning" : "text", rest);
    const whole = parseCall(rest);
    if (whole) return yield this.#call(whole);
    // A broken call goes to the loop as it is, which tells the model what was wrong.
    const [, name, input = ""] = /^\s*\{\s*"name":\s*"([^"]+)"(?:,\s*"arguments":)?(.*)/s.exec(rest) ?? [];
    if (name) yield callPart(name, input.trim());
    else yield* this.#show("text", CALL_OPEN + rest);
  }

  *#advance(): Generator<ModelPart> {
    if (this.#mode === "start") {
      this.#pending = this.#pending.trimStart();
      if (this.#take(THINK_OPEN)) this.#mode = "reasoning";
      else if (!THINK_OPEN.startsWith(this.#pending)) this.#mode = "text";
    } else if (this.#mode === "call") {
      // The closing tag may also stand inside an argument.
      for (const { index } of this.#pending.matchAll(new RegExp(CALL_CLOSE, "g"))) {
        const call = parseCall(this.#pending.slice(0, index));
        if (!call) continue;
        this.#pending = this.#pending.slice(index + CALL_CLOSE.length);
        this.#mode = "text";
        return yield this.#call(call);
      }
    } else {
      const [tag, next] =
        this.#mode === "text" ? ([CALL_OPEN, "call"] as const) : ([THINK_CLOSE, "text"] as const);
      // Space waits for what follows it, since that around a tag is not part of the reply.
      const ready = this.#pending.slice(0, startOf(tag, this.#pending)).trimEnd();
      this.#pending = this.#pending.slice(ready.length);
      yield* this.#show(this.#mode, ready);
      if (this.#take(tag)) this.#mode = next;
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
