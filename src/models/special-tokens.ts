/** The first character of what a chat template or its tokenizer reads as structure, wherever it stands. */
const OPENINGS = [
  // ChatML, Llama 3, Phi, DeepSeek and Gemma 4.
  /<(?=[|｜][^\s<>]{1,40}>|\w{1,20}\|>)/,
  // Hermes, Gemma, Llama 2, and the ends of a text.
  /<(?=\/?(?:tool_call|tool_response|tools|think|s)>|(?:(?:start|end)_of_turn|[be]os)>|<\/?SYS>>)/,
  // Mistral.
  /\[(?=\/?(?:INST|SYSTEM_PROMPT|AVAILABLE_TOOLS|TOOL_CALLS|TOOL_RESULTS|THINK)\])/,
];
const OPENING = new RegExp(OPENINGS.map(({ source }) => source).join("|"), "g");

/** A zero-width space keeps a special token text. Half a character, which tokenizers fail on, becomes U+FFFD. */
export const asText = (text: string): string => text.toWellFormed().replace(OPENING, "$&\u200b");

/** Undoes `asText`, so that what a model copies into a call is what it was given. */
export const asGiven = (text: string): string => text.replace(/(?<=[<[])\u200b/g, "");
