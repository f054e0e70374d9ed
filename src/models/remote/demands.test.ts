/** What particular services refuse. The scripted servers refuse the same, in the services' words. */
import type { LanguageModelV3FunctionTool, LanguageModelV3Prompt } from "@ai-sdk/provider";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { assistantMessage, BASH, collect, textOf, user } from "../../../tests/support/model-parts.ts";
import { FORMATS, type Format, type Reply, serveModel } from "../../../tests/support/model-server.ts";
import { anySchema } from "../../../tests/support/schemas.ts";
import { seeded } from "../../../tests/support/seeded.ts";
import { SIGNATURE } from "../../../tests/support/wire/format.ts";
import { DEFAULT_LIMITS } from "../../core/limits.ts";
import type { ModelRequest } from "../../core/model.ts";
import { resolveModel } from "../index.ts";
import { refusalError } from "./failures.ts";
import { portableSchema } from "./portable-schema.ts";

const CALLING = { reasoning: "Hm.", toolCalls: [{ name: "bash", input: { command: "ls" } }] };
const FOREIGN = assistantMessage([{ type: "tool-call", id: "c", name: "bash", input: "{}" }], ["a.txt"]);

const toolOf = (inputSchema: object, name = "t") =>
  ({ type: "function", name, description: "T.", inputSchema }) as LanguageModelV3FunctionTool;

/** `baseURL` is the address that the client believes in; its requests go to the scripted server all the same. */
async function setUp(
  format: Format,
  replies: Reply[],
  { model, baseURL }: { model?: string; baseURL?: string } = {},
) {
  const server = await serveModel(format, replies, { model });
  onTestFinished(server.close);
  const statuses: number[] = [];
  const believed = baseURL ?? server.config.baseURL;
  const relay: typeof fetch = async (url, init) => {
    const response = await fetch(server.config.baseURL + String(url).slice(believed.length), init);
    statuses.push(response.status);
    return response;
  };
  const client = await resolveModel({ ...server.config, baseURL: believed, fetch: relay }, DEFAULT_LIMITS);
  const send = (prompt: LanguageModelV3Prompt, request: Partial<ModelRequest> = {}) =>
    collect(client.stream({ prompt, tools: [BASH], ...request }));
  return { server, statuses, send };
}

test("Claude goes on after the prompt before its thinking has changed", async () => {
  const { send, statuses } = await setUp("anthropic", [CALLING, "same", "changed", "again"]);
  const on = (day: string): LanguageModelV3Prompt => [{ role: "system", content: day }, user("List")];
  const history = assistantMessage(await send(on("Monday")), ["a.txt"]);
  for (const day of ["Monday", "Tuesday", "Wednesday"]) await send([...on(day), ...history]);
  expect(statuses).toEqual([200, 200, 400, 200, 200]);
});

test("Claude is told in words of arguments whose names it refuses", async () => {
  const { send, server } = await setUp("anthropic", ["ok"]);
  const properties = { 城市: { type: "string" }, days: { type: "integer" } };
  await send([user("Hi")], { tools: [BASH, toolOf({ properties, required: ["城市"] })] });
  expect(server.requests[0]?.tools).toMatchObject([
    { description: BASH.description, inputSchema: BASH.inputSchema },
    {
      description: expect.stringContaining('{"城市":{"type":"string"}},"required":["城市"]'),
      inputSchema: { properties: { days: {} }, required: [] },
    },
  ]);
});

test.each([
  ["gpt-5.6", [400, 200, 200, 200]],
  ["groq", [200, 400, 200, 200]],
  ["deepseek", [400, 200, 200, 400, 200]],
])("%s refuses each thing once, and then gets what it asks for", async (model, expected) => {
  const { send, statuses } = await setUp("openai", [CALLING, "own", "foreign"], { model });
  const own = assistantMessage(await send([user("List")], { toolChoice: "required" }), ["a.txt"]);
  await send([user("List"), ...own]);
  expect(textOf(await send([user("List"), ...FOREIGN]))).toBe("foreign");
  expect(statuses).toEqual(expected);
});

test.each([
  ["gemini-3", undefined],
  ["google/gemini-3", "https://openrouter.ai/api/v1"],
])("%s gets its signatures back, and a stand-in for another model's call", async (model, baseURL) => {
  const { send, server } = await setUp("openai", [CALLING, "ok"], { model, baseURL });
  const own = assistantMessage(await send([user("List")]), ["a.txt"]);
  await send([user("List"), ...FOREIGN, ...own]);
  const signatures = JSON.stringify(server.requests[1]?.body).match(
    new RegExp(`skip_thought|${SIGNATURE}`, "g"),
  );
  expect(signatures).toEqual(["skip_thought", SIGNATURE]);
});

test("OpenRouter's error gives the words of the provider behind it", () => {
  const raw = JSON.stringify({ error: { message: "No such parameter." } });
  const body = JSON.stringify({ error: { message: "Provider returned error", metadata: { raw } } });
  expect(refusalError({ status: 400, body }, { name: "P", secrets: [] }).message).toMatch(
    /No such parameter\.$/,
  );
});

const STRING = { type: "string" };
const holding = (value: object) => ({ type: "object", properties: { value } });

test.each([
  [BASH.inputSchema, BASH.inputSchema],
  [{ type: "object" }, { type: "object", properties: {} }],
  [holding({ type: "array" }), holding({ type: "array", items: {} })],
  [
    holding({ enum: ["a", 1] }),
    holding({
      anyOf: [
        { ...STRING, enum: ["a"] },
        { type: "number", enum: [1] },
      ],
    }),
  ],
  [
    holding({ ...STRING, description: "Home.", format: "uri", maxLength: 9, default: "x" }),
    holding({ ...STRING, description: "Home. (uri)", maxLength: 9, default: "x" }),
  ],
  [
    { type: "object", properties: { from: STRING, to: { $ref: "#/properties/from" } } },
    { type: "object", properties: { from: STRING, to: STRING } },
  ],
  [
    {
      type: "object",
      oneOf: ["a", "b"].map((kind) => ({ ...holding({ const: kind }), required: ["value"] })),
    },
    holding({ anyOf: ["a", "b"].map((kind) => ({ ...STRING, enum: [kind] })) }),
  ],
])("the schema %j is sent as %j", (schema, expected) => {
  expect(portableSchema(schema)).toEqual(expected);
});

describe.each(FORMATS)("%s", (format) => {
  test("takes a tool of any schema", async () => {
    const { send, server } = await setUp(format, []);
    await fc.assert(
      fc.asyncProperty(fc.array(anySchema, { minLength: 5, maxLength: 5 }), async (schemas) => {
        server.script("ok");
        const tools = schemas.map((schema, index) => toolOf(schema, `t${index}`));
        expect(textOf(await send([user("Hi")], { tools }))).toBe("ok");
      }),
      seeded(30),
    );
  });

  test("calls a tool whose name starts with a digit", async () => {
    const { send } = await setUp(format, [
      ({ tools }) => ({ toolCalls: [{ name: tools[0]?.name ?? "", input: {} }] }),
      "ok",
    ]);
    const tools = [toolOf({ type: "object" }, "3d-print")];
    const parts = await send([user("Print")], { tools });
    expect(parts).toContainEqual(expect.objectContaining({ name: "3d-print" }));
    expect(textOf(await send([user("Print"), ...assistantMessage(parts, ["done"])], { tools }))).toBe("ok");
  });

  test("gives no valid call for one that was cut before its arguments", async () => {
    const input = format === "google" ? {} : "";
    const { send } = await setUp(format, [{ toolCalls: [{ name: "bash", input }], truncated: true }]);
    expect(await send([user("Hi")])).toMatchObject([{ input: "{" }, { reason: "length" }]);
  });
});
