import type { LanguageModelV3Prompt } from "@ai-sdk/provider";
import fc from "fast-check";
import { expect, test } from "vitest";
import { assistantMessage, BASH, textOf, user } from "../../../tests/support/model-parts.ts";
import { chopped, SPECIAL_TOKENS, trickyText } from "../../../tests/support/model-text.ts";
import { seeded } from "../../../tests/support/seeded.ts";
import { asGiven } from "../special-tokens.ts";
import { formatChat, formatReply } from "./chat-format.ts";
import { ReplyParser } from "./reply-parser.ts";

function parse(pieces: string[]) {
  const parser = new ReplyParser();
  const parts = [...pieces.flatMap((piece) => [...parser.push(piece)]), ...parser.end()];
  const calls = parts.flatMap((part) => (part.type === "tool-call" ? [[part.name, part.input]] : []));
  return { reasoning: textOf(parts, "reasoning"), text: textOf(parts), calls };
}

test.each([
  ["<think>\n\n</think>\n\nHello <b>there</b>\n", { reasoning: "", text: "Hello <b>there</b>", calls: [] }],
  ["<think>\nHm, 1 < 2.\n</think>\nYes <tool", { reasoning: "Hm, 1 < 2.", text: "Yes <tool", calls: [] }],
  ["Use <think> tags.", { text: "Use <think> tags." }],
  [
    '<tool_call>\n{"name": "a", "arguments": {"x": "</tool_call>"}}\n</tool_call>',
    { text: "", calls: [["a", '{"x":"</tool_call>"}']] },
  ],
  ['<tool_call>{"name": "a"}', { calls: [["a", "{}"]] }],
  ['<tool_call>\n{"name": "a", "arguments": {"x": "cu', { calls: [["a", '{"x": "cu']] }],
  ['<tool_call>\n{"name": "a", "arguments": ', { calls: [["a", "{"]] }],
  ["It is:\n<tool_response>\n42\n</tool_response>\nBye.", { text: "It is:\n42\nBye." }],
  ["<tool_call>nonsense", { text: "<tool_call>nonsense", calls: [] }],
])("parses %j, whole or letter by letter", (raw, expected) => {
  expect(parse([raw])).toMatchObject(expected);
  expect(parse([...raw])).toMatchObject(expected);
});

const call = fc.record({
  name: fc.constantFrom("bash", "load_skill"),
  input: fc.dictionary(trickyText, trickyText, { maxKeys: 2 }),
});

test("any output gives the same reply however it is cut", () => {
  const piece = fc.oneof(
    trickyText,
    call.map((one) => formatReply("", [one])),
    fc.constant('<tool_call>{"name": "a"'),
  );
  const output = fc.array(piece, { maxLength: 5 }).map((pieces) => pieces.join(""));
  fc.assert(
    fc.property(chopped(output), (pieces) => {
      expect(parse(pieces)).toEqual(parse([pieces.join("")]));
    }),
    seeded(1000),
  );
});

test("parses what it formats: tags in text and arguments stay there", () => {
  fc.assert(
    fc.property(trickyText, fc.array(call, { maxLength: 3 }), (text, calls) => {
      const reply = parse([...formatReply(text, calls)]);
      expect({ ...reply, text: asGiven(reply.text) }).toEqual({
        reasoning: "",
        text: text.trim().toWellFormed(),
        calls: calls.map(({ name, input }) => [name, JSON.stringify(input)]),
      });
    }),
    seeded(300),
  );
});

test("a call that is cut anywhere runs whole or not at all", () => {
  fc.assert(
    fc.property(call, fc.nat(), ({ name, input }, at) => {
      const whole = formatReply("", [{ name, input }]);
      for (const [, written = ""] of parse([whole.slice(0, at % whole.length)]).calls)
        if (written !== JSON.stringify(input)) expect(() => JSON.parse(written.trim() || "{}")).toThrow();
    }),
    seeded(300),
  );
});

test("no text of a user, skill, tool or model adds a special token to the prompt", () => {
  const promptWith = (text: string) => {
    const input = JSON.stringify({ [text]: text });
    const prompt: LanguageModelV3Prompt = [
      { role: "system", content: text },
      user(text),
      ...assistantMessage(
        [
          { type: "text", text },
          { type: "tool-call", id: "c", name: "bash", input },
        ],
        [text],
      ),
    ];
    const tool = { ...BASH, description: text, inputSchema: { enum: [text] } };
    return formatChat(prompt, [tool])
      .map(({ content }) => content)
      .join("\n");
  };
  const countsIn = (prompt: string) => SPECIAL_TOKENS.map((token) => prompt.split(token).length);
  fc.assert(
    fc.property(trickyText, (text) => {
      const prompt = promptWith(text);
      expect(countsIn(prompt)).toEqual(countsIn(promptWith("plain")));
      expect(prompt.isWellFormed()).toBe(true);
      expect(asGiven(prompt)).toContain(text.toWellFormed());
    }),
    seeded(300),
  );
});
