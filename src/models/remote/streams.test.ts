import type { LanguageModelV3Prompt } from "@ai-sdk/provider";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { ask, assistantMessage, BASH, collect, textOf, user } from "../../../tests/support/model-parts.ts";
import { FORMATS, serveModel, WIRES } from "../../../tests/support/model-server.ts";
import { chopped, SPECIAL_TOKENS, trickyText } from "../../../tests/support/model-text.ts";
import { seeded } from "../../../tests/support/seeded.ts";
import { pieces } from "../../../tests/support/wire/format.ts";
import { DEFAULT_LIMITS } from "../../core/limits.ts";
import { ModelError, type ModelPart } from "../../core/model.ts";
import { resolveModel } from "../index.ts";

const reply = fc.record({
  reasoning: trickyText,
  text: trickyText,
  inputs: fc.array(fc.record({ command: trickyText }), { maxLength: 2 }),
});
type Reply = typeof reply extends fc.Arbitrary<infer T> ? T : never;

const inputsOf = (parts: ModelPart[]) =>
  parts.flatMap((part) => (part.type === "tool-call" ? [JSON.parse(part.input)] : []));

describe.each(FORMATS)("%s", (format) => {
  const wire = WIRES[format];

  function framesOf({ reasoning, text, inputs }: Reply): string[] {
    const toolCalls = inputs.map((input, index) => ({ id: `call_${index}`, name: "bash", input }));
    const answer = { reasoning: pieces(reasoning), text: pieces(text), toolCalls, truncated: false };
    const { content, ending } = wire.frames(answer, { messages: [] });
    return [...content, ...ending];
  }

  /** The reply that these bytes make. Nothing is sent: its `fetch` answers here. */
  async function read(chunks: Uint8Array[]): Promise<ModelPart[]> {
    const fetch = async () => new Response(ReadableStream.from(chunks));
    const config = { provider: wire.provider, baseURL: "https://a.example", model: "m", fetch };
    return collect(ask(await resolveModel(config, DEFAULT_LIMITS)));
  }

  test("a reply is the same however its bytes are cut, and a tag in its text is no call", async () => {
    const sent = reply.chain((it) =>
      fc.tuple(fc.constant(it), chopped(fc.constant(Buffer.from(framesOf(it).join(""))))),
    );
    await fc.assert(
      fc.asyncProperty(sent, async ([expected, chunks]) => {
        const parts = await read(chunks);
        expect({
          reasoning: textOf(parts, "reasoning"),
          text: textOf(parts),
          inputs: inputsOf(parts),
        }).toEqual(expected);
      }),
      seeded(25),
    );
  });

  test("a damaged stream ends in one finish or a coded error", async () => {
    const junk = fc.oneof(trickyText, fc.json({ maxDepth: 2 }));
    const damage = fc.record({
      how: fc.constantFrom("drop", "repeat", "cut", "event", "field"),
      at: fc.nat(),
      junk,
    });
    await fc.assert(
      fc.asyncProperty(reply, fc.array(damage, { minLength: 1, maxLength: 3 }), async (whole, damages) => {
        const frames = framesOf(whole);
        for (const { how, at, junk } of damages) {
          const frame = frames[at % frames.length] as string;
          const values = [...frame.matchAll(/(?<=":)("(\\.|[^"\\])*"|\w+|\[\]|\{\})/g)];
          const { index = 0, 0: value = "" } = values[at % values.length] ?? {};
          frames[at % frames.length] = {
            drop: "",
            repeat: frame + frame,
            cut: frame.slice(0, at % frame.length),
            event: `data: ${junk}\n\n${frame}`,
            field: frame.slice(0, index) + junk + frame.slice(index + value.length),
          }[how];
        }
        const outcome = await read([Buffer.from(frames.join(""))]).catch((error: unknown) => error);
        if (!Array.isArray(outcome)) return void expect(outcome).toBeInstanceOf(ModelError);
        expect(outcome.findIndex(({ type }) => type === "finish")).toBe(outcome.length - 1);
        for (const part of outcome.slice(0, -1)) expect(part.text ?? part.input).toBeTypeOf("string");
      }),
      seeded(100),
    );
  });

  test("any text in the history reaches the model as the text of its own message", async () => {
    const server = await serveModel(format);
    onTestFinished(server.close);
    const model = await resolveModel(server.config, DEFAULT_LIMITS);
    await fc.assert(
      fc.asyncProperty(trickyText, async (tricky) => {
        const text = `a${tricky}z`;
        const input = JSON.stringify({ [text]: text });
        const prompt: LanguageModelV3Prompt = [
          { role: "system", content: text },
          user(text),
          ...assistantMessage(
            [
              { type: "reasoning", text },
              { type: "text", text },
              { type: "tool-call", id: "c", name: "bash", input },
            ],
            [text],
          ),
        ];
        server.script(({ last }) => ({ toolCalls: [{ name: "bash", input: { command: last } }] }));
        const copied = inputsOf(
          await collect(model.stream({ prompt, tools: [{ ...BASH, description: text }] })),
        );
        expect(copied).toEqual([{ command: text.toWellFormed() }]);
        const { messages, body } = server.requests.pop() ?? {};
        expect(messages?.map(({ role }) => role)).toEqual(["user", "assistant", "tool"]);
        if (format === "openai")
          expect(SPECIAL_TOKENS.filter((token) => JSON.stringify(body).includes(token))).toEqual([]);
      }),
      seeded(20),
    );
  });
});
