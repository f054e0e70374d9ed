import fc from "fast-check";

/** From the templates of Qwen, Llama, Gemma, Mistral and DeepSeek. */
export const SPECIAL_TOKENS = [
  ...["tool_call", "tool_response", "tools", "think", "s"].flatMap((name) => [`<${name}>`, `</${name}>`]),
  ..."<|im_start|> <|im_end|> <|endoftext|> <|eot_id|> <｜end▁of▁sentence｜> <<SYS>>".split(" "),
  ..."<start_of_turn> <end_of_turn> <eos> <|turn> <turn|> [INST] [/INST] [TOOL_CALLS]".split(" "),
];

/** Special tokens, their halves, JSON's and SSE's punctuation and half a character, among any other text. */
export const trickyText = fc.string({
  maxLength: 8,
  unit: fc.oneof(
    fc.constantFrom(...SPECIAL_TOKENS),
    fc.constantFrom(...SPECIAL_TOKENS.flatMap((token) => [token.slice(0, 4), token.slice(4)])),
    fc.constantFrom(...'<>[]{}"\\| \n\r', "\n\ndata: ", "$&", "\ud83d"),
    // A zero-width space after a bracket is the one thing that does not come through.
    fc.string({ unit: "binary", maxLength: 3 }).filter((text) => !text.includes("\u200b")),
  ),
});

/** A text or bytes, cut at random places. */
export const chopped = <T extends string | Uint8Array>(whole: fc.Arbitrary<T>): fc.Arbitrary<T[]> =>
  fc.tuple(whole, fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 })).map(([all, sizes]) => {
    const pieces: T[] = [];
    for (let at = 0; at < all.length; ) {
      const size = sizes[pieces.length % sizes.length] as number;
      pieces.push(all.slice(at, at + size) as T);
      at += size;
    }
    return pieces;
  });
