import { copyFileSync, mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type * as XGrammar from "@mlc-ai/web-xgrammar";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { BASH } from "../../../tests/support/model-parts.ts";
import { anySchema } from "../../../tests/support/schemas.ts";
import { seeded } from "../../../tests/support/seeded.ts";
import type { ToolChoice } from "../../core/model.ts";
import { toolGrammar as gbnf } from "../gguf/grammar.ts";
import { toolGrammar as structuralTag } from "../webllm/grammar.ts";
import { formatReply } from "./chat-format.ts";

// The package is CommonJS that declares itself an ES module.
const require = createRequire(import.meta.url);
const folder = mkdtempSync(join(tmpdir(), "xgrammar-"));
copyFileSync(require.resolve("@mlc-ai/web-xgrammar"), join(folder, "index.cjs"));
const xgrammar: typeof XGrammar = require(join(folder, "index.cjs"));
afterAll(() => rmSync(folder, { recursive: true }));

/** The verdict of both engines' grammars, which must agree. xgrammar also reads llama.cpp's notation. */
async function accepts(inputSchema: object, reply: string, choice: ToolChoice = "auto"): Promise<boolean> {
  const rule = { tools: [BASH, { type: "function" as const, name: "t", inputSchema }], choice };
  const verdicts = [];
  for (const compile of [
    () => xgrammar.Grammar.fromStructuralTag(structuralTag(rule)),
    () => xgrammar.Grammar.fromEBNF(gbnf(rule)),
  ]) {
    const grammar = await compile();
    verdicts.push(
      await xgrammar.Testings.isGrammarAcceptString(grammar, reply).finally(() => grammar.dispose()),
    );
  }
  expect(verdicts[1], `GBNF on ${reply}`).toBe(verdicts[0]);
  return verdicts[0] === true;
}

const call = (input: unknown, name = "t") => formatReply("", [{ name, input }]);

test("allows prose and well-formed calls, and nothing else after the tag", async () => {
  const ls = call({ command: "ls" }, "bash");
  for (const reply of ["Just <b>prose</b>, 你好.", `Looking.\n${ls}\n${ls}`, call({})])
    expect(await accepts({}, reply)).toBe(true);
  for (const reply of [
    call({}, "rm"),
    call({}, "bash"),
    call({ command: 1 }, "bash"),
    call({ command: "", more: 1 }, "bash"),
    "<tool_call>ls",
  ])
    expect(await accepts({}, reply)).toBe(false);
});

test("a required call has no prose around it, and an answer has no call", async () => {
  const replies = [
    call({}),
    `Sure.\n${call({})}`,
    `${call({})}\n${call({})}`,
    "",
    "1 < 2, <tool_cal",
    `a<${call({})}`,
  ];
  const verdicts = async (choice: ToolChoice) => {
    const accepted = [];
    for (const reply of replies) if (await accepts({}, reply, choice)) accepted.push(reply);
    return accepted;
  };
  expect(await verdicts("required")).toEqual([call({})]);
  expect(await verdicts("none")).toEqual(["1 < 2, <tool_cal"]);
});

test("where the tag is one token, as in Qwen's vocabulary, it can begin a call but not stand in an answer", async () => {
  const vocabulary = ["<tool_call>", "<|im_end|>", "Hi"];
  const tokenizer = await xgrammar.TokenizerInfo.createTokenizerInfo(vocabulary, "byte_level", false, 3, [1]);
  const compiler = await xgrammar.GrammarCompiler.createGrammarCompiler(tokenizer);
  const allowed = async (choice: ToolChoice, written: number[]) => {
    const grammar = await compiler.compileStructuralTag(structuralTag({ tools: [BASH], choice }));
    const matcher = await xgrammar.GrammarMatcher.createGrammarMatcher(grammar);
    for (const token of written) matcher.acceptToken(token);
    const [mask = 0] = await matcher.getNextTokenBitmask();
    return vocabulary.filter((_, token) => mask & (1 << token));
  };
  expect(await allowed("required", [])).toEqual(["<tool_call>"]);
  expect(await allowed("auto", [2])).toEqual(vocabulary);
  expect(await allowed("none", [2])).toEqual(["<|im_end|>", "Hi"]);
});

test("allows exactly the sets of properties that hold the required ones", async () => {
  const names = ["a", "b", "c"];
  const properties = Object.fromEntries(names.map((name) => [name, { type: "number" }]));
  await fc.assert(
    fc.asyncProperty(fc.subarray(names), fc.subarray(names), async (required, given) => {
      const input = Object.fromEntries(given.map((name) => [name, -1.5]));
      expect(await accepts({ properties, required }, call(input))).toBe(
        required.every((name) => name in input),
      );
    }),
    seeded(60),
  );
});

const object = (name: string) => ({
  type: "object",
  properties: { [name]: { type: "integer" } },
  required: [name],
});

test.each([
  ["an empty enum", { type: "string", enum: [] }, "x", 1],
  ["an enum", { enum: ["a", "中文", 2, null] }, "中文", "c"],
  ["an enum that needs escapes", { type: "string", enum: ['a"b\\c\n'] }, 'a"b\\c\n', 1],
  ["a lookahead", { type: "string", pattern: "^(?!x).*$" }, "a", 1],
  ["a line break under maxLength", { type: "string", maxLength: 50 }, "a\nb", 1],
  ["allOf", { allOf: [object("a"), object("b")] }, { a: 1, b: 2 }, { a: 1 }],
  ["oneOf", { oneOf: [object("a"), { type: "null" }] }, null, { b: 1 }],
  ["a list of types", { type: ["string", "null"] }, null, 1],
  ["a dangling reference", { type: "array", items: { $ref: "#/$defs/gone" } }, [{ any: 1 }], "x"],
  ["a recursive reference", { $ref: "#/$defs/tree" }, { kids: [{ kids: [] }] }, { kids: 1 }],
  ["a free-form object", { type: "object" }, { any: [1, { b: "c" }] }, []],
  ["a map", { type: "object", additionalProperties: { type: "string" } }, { k: "v" }, { k: 1 }],
  ["odd names", object("a b-名"), { "a b-名": 1 }, {}],
  ["a name with a quote", object('a"b'), { 'a"b': 1 }, 1],
])("compiles %s", async (_, schema, good, bad) => {
  const $defs = {
    tree: { type: "object", properties: { kids: { type: "array", items: { $ref: "#/$defs/tree" } } } },
  };
  const root = { type: "object", properties: { value: schema }, required: ["value"], $defs };
  expect([await accepts(root, call({ value: good })), await accepts(root, call({ value: bad }))]).toEqual([
    true,
    false,
  ]);
});

test("compiles any schema at all", async () => {
  await fc.assert(
    fc.asyncProperty(anySchema, (schema) => accepts(schema, "Hello")),
    seeded(150),
  );
});
