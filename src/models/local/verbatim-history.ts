import { asText } from "../special-tokens.ts";
import type { ChatMessage } from "./chat-format.ts";

/**
 * An engine keeps its KV cache only if its earlier replies come back to the letter, with their think blocks
 * and spacing. The loop's history has neither, so this puts them back.
 */
export class VerbatimHistory {
  #formatted: string[] = [];
  #verbatim: ChatMessage[] = [];

  restore(chat: ChatMessage[]): ChatMessage[] {
    return chat.map((message, index) => {
      const known = this.#verbatim[index];
      return known?.role === message.role && this.#formatted[index] === message.content ? known : message;
    });
  }

  record(chat: ChatMessage[], reply: { formatted: string; verbatim: string }) {
    // A special token that the model spelled out must not come back as the real one.
    const words = reply.verbatim.replace(/<\/?(think|tool_call)>/g, " ");
    const content = asText(words) === words ? reply.verbatim : reply.formatted;
    this.#verbatim = [...this.restore(chat), { role: "assistant", content }];
    this.#formatted = [...chat.map(({ content }) => content), reply.formatted];
  }
}
