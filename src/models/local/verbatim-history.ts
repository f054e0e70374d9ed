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
    this.#verbatim = [...this.restore(chat), { role: "assistant", content: reply.verbatim }];
    this.#formatted = [...chat.map(({ content }) => content), reply.formatted];
  }
}
