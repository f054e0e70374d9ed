import { inspect } from "node:util";
import type { LanguageModelV3Prompt } from "@ai-sdk/provider";
import { describe, expect, onTestFinished, test } from "vitest";
import {
  ask,
  assistantMessage,
  BASH,
  collect,
  failureOf,
  textOf,
  user,
} from "../../../tests/support/model-parts.ts";
import { FORMATS, type Format, type Reply, serveModel } from "../../../tests/support/model-server.ts";
import { listen } from "../../../tests/support/site.ts";
import { DEFAULT_LIMITS } from "../../core/limits.ts";
import { listRemoteModels, type ModelConfig, PRESETS, presetConfig, resolveModel } from "../index.ts";
import { refusalError } from "./failures.ts";

const open = (config: unknown) => resolveModel(config as ModelConfig, DEFAULT_LIMITS);

async function setUp(format: Format, replies: Reply[], overrides = {}, limits = DEFAULT_LIMITS) {
  const server = await serveModel(format, replies);
  onTestFinished(server.close);
  return { server, model: await resolveModel({ ...server.config, ...overrides }, limits) };
}

describe.each(FORMATS)("%s", (format) => {
  test("streams reasoning, text and calls, and sends them back with their signatures", async () => {
    const toolCalls = ["ls", 'echo "你好"'].map((command) => ({ name: "bash", input: { command } }));
    const { server, model } = await setUp(format, [
      { reasoning: "The user wants a listing.", text: "Let me look at that.", toolCalls },
      ({ last }) => `Saw ${last}`,
    ]);
    const prompt: LanguageModelV3Prompt = [{ role: "system", content: "Be brief." }, user("List")];
    const parts = await collect(model.stream({ prompt, tools: [BASH] }));
    expect([textOf(parts, "reasoning"), textOf(parts)]).toEqual([
      "The user wants a listing.",
      "Let me look at that.",
    ]);
    expect(parts.at(-1)).toMatchObject({
      reason: "tool-calls",
      usage: { inputTokens: 100, outputTokens: 20 },
    });

    prompt.push(...assistantMessage(parts, ["a.txt", "你好"]));
    expect(textOf(await collect(model.stream({ prompt, tools: [BASH] })))).toBe("Saw 你好");
    const [, second] = server.requests;
    expect(second).toMatchObject({ system: "Be brief.", tools: [{ name: "bash" }] });
    expect(second?.messages[1]?.toolCalls).toMatchObject(toolCalls);
    if (format !== "openai") expect(JSON.stringify(second?.body)).toContain("c2lnbmVkIHRob3VnaHQ=");
  });

  test("sends the tool choice, the callable tools and the cap", async () => {
    const { server, model } = await setUp(format, ["a", "b"]);
    const request = { prompt: [user("Hi")], tools: [BASH], maxOutputTokens: 77 };
    await collect(model.stream({ ...request, callable: [{ ...BASH, name: "sum" }], toolChoice: "required" }));
    await collect(model.stream({ ...request, callable: [] }));
    expect(server.requests).toMatchObject([{ tools: [{ name: "sum" }] }, { tools: [{ name: "bash" }] }]);
    const [required, none] = server.requests.map(({ body }) => JSON.stringify(body));
    expect(required).toMatch(/"tool_choice":"required"|"type":"any"|"mode":"ANY"/);
    expect(required).toMatch(/"(max_tokens|maxOutputTokens)":77/);
    expect(none).toMatch(/"(tool_choice|type|mode)":"none"/i);
  });

  test("takes a history that another model left untidy", async () => {
    const { model } = await setUp(format, ["ok"]);
    const call = { toolCallId: "functions.bash:0", toolName: "bash" };
    const prompt: LanguageModelV3Prompt = [
      user("a"),
      { role: "assistant", content: [{ type: "text", text: "" }] },
      user("b"),
      {
        role: "assistant",
        content: [
          { type: "text", text: "\n\n" },
          { type: "tool-call", ...call, input: '{"comm' },
        ],
      },
      {
        role: "tool",
        content: [{ type: "tool-result", ...call, output: { type: "error-text", value: "" } }],
      },
    ];
    expect(textOf(await collect(model.stream({ prompt, tools: [BASH] })))).toBe("ok");
  });

  test("is refused by the scripted server for a call with no result", async () => {
    const { model } = await setUp(format, ["ok"]);
    const prompt: LanguageModelV3Prompt = [
      user("a"),
      { role: "assistant", content: [{ type: "tool-call", toolCallId: "c", toolName: "bash", input: {} }] },
      user("b"),
    ];
    const error = await failureOf(model.stream({ prompt, tools: [BASH] }));
    expect(error).toMatchObject({ code: "model-bad-request", message: expect.stringContaining("no result") });
  });

  test.each([
    [
      { fail: "rate-limit", retryAfterSeconds: 7 },
      { code: "model-rate-limit", retryable: true, retryAfterMs: 7000 },
    ],
    [{ fail: "quota" }, { code: "model-quota", retryable: false }],
    [{ fail: "overflow" }, { code: "model-context-overflow", retryable: false, contextTokens: 8192 }],
    [{ fail: "server" }, { code: "model-server", retryable: true }],
    [
      { text: "Half", cut: "error" },
      { code: "model-server", retryable: true },
    ],
    [
      { text: "Half", cut: "close" },
      { code: "model-stream-cut", retryable: true },
    ],
    [
      { text: "Half", cut: "reset" },
      { code: "model-stream-cut", retryable: true },
    ],
    [{ cut: "close" }, { code: "model-stream-cut", retryable: true }],
  ] as const)("%j is %j", async (reply, expected) => {
    const { model } = await setUp(format, [reply]);
    expect(await failureOf(ask(model))).toMatchObject(expected);
  });

  test("gives the text of a cut reply, but none of its calls", async () => {
    const { model } = await setUp(format, [
      { text: "Half", toolCalls: [{ name: "bash", input: { command: "ls" } }], cut: "close" },
    ]);
    const seen: string[] = [];
    await expect(async () => {
      for await (const { type } of ask(model)) seen.push(type);
    }).rejects.toThrow("broke off");
    expect(seen).toEqual(["text"]);
  });

  test("reports the token limit", async () => {
    const { model } = await setUp(format, [{ text: "Half", truncated: true }]);
    expect((await collect(ask(model))).at(-1)).toMatchObject({ reason: "length" });
  });

  test("gives up on silence", async () => {
    const { model } = await setUp(format, [{ cut: "hang" }], {}, { ...DEFAULT_LIMITS, modelSilenceMs: 50 });
    expect(await failureOf(ask(model))).toMatchObject({ code: "model-silent", retryable: true });
  });

  test("hangs up on Stop, and when the reader leaves", async () => {
    const endless = { text: "Half", cut: "hang" } as const;
    const { server, model } = await setUp(format, [endless, endless]);
    const stop = new AbortController();
    await expect(async () => {
      for await (const _ of ask(model, stop.signal)) stop.abort("stopped");
    }).rejects.toBe("stopped");
    for await (const _ of ask(model)) break;
    expect(await Promise.all(server.requests.map(({ closed }) => closed))).toHaveLength(2);
  });

  test("names a bad key without repeating it, and an unknown model", async () => {
    const { server, model } = await setUp(format, [], { apiKey: "sk-wrong-key-123" });
    const error = await failureOf(ask(model));
    expect(error).toMatchObject({ code: "model-auth", retryable: false });
    expect(inspect(error, { depth: null })).not.toContain("wrong-key");
    expect(await failureOf(ask(await open({ ...server.config, model: "nope" })))).toMatchObject({
      code: "model-not-found",
      message: expect.stringContaining('"nope"'),
    });
  });

  test("lists chat models", async () => {
    const { config } = (await setUp(format, [])).server;
    expect(await listRemoteModels(config)).toEqual([config.model]);
    await expect(listRemoteModels({ ...config, apiKey: "bad" })).rejects.toMatchObject({
      code: "model-auth",
    });
  });
});

describe("the endpoint", () => {
  /** The request that a config leads to. Nothing is sent: its `fetch` answers here. */
  async function requestFor(config: object, answer = new Response("", { status: 500 })) {
    let request: Request | undefined;
    const fetch = async (url: string, init: RequestInit) => {
      request = new Request(url, init);
      return answer;
    };
    const error = await failureOf(
      ask(
        await open({ provider: "openai-compatible", model: "m", apiKey: " secret-key\n", fetch, ...config }),
      ),
    );
    return { url: request?.url, headers: Object.fromEntries(request?.headers ?? []), error };
  }

  test.each([
    ["https://a.example/v1/", "https://a.example/v1/chat/completions"],
    [" https://a.example/v1/chat/completions ", "https://a.example/v1/chat/completions"],
    ["https://a.example/v1?tenant=7", "https://a.example/v1/chat/completions?tenant=7"],
  ])("reads the address %j", async (baseURL, url) => {
    const request = await requestFor({ baseURL });
    expect(request.url).toBe(url);
    expect(request.headers).toEqual({
      authorization: "Bearer secret-key",
      "content-type": "application/json",
    });
  });

  test.each(["", "/openai/deployments/m/chat/completions?api-version=2024-10-21"])(
    "uses Azure's v1 API and api-key header for %j",
    async (path) => {
      const { url, headers } = await requestFor({ baseURL: `https://name.openai.azure.com${path}` });
      expect(url).toBe("https://name.openai.azure.com/openai/v1/chat/completions");
      expect(headers).toEqual({ "api-key": "secret-key", "content-type": "application/json" });
    },
  );

  test("sends each preset to its own address", async () => {
    for (const preset of PRESETS.filter(({ baseURL }) => baseURL)) {
      const { url, error } = await requestFor(presetConfig(preset, { model: "m", apiKey: "secret-key" }));
      expect(url?.startsWith(`${preset.baseURL}/`)).toBe(true);
      expect(error.message).toContain(preset.label);
    }
  });

  test("masks keys and headers that a server echoes", async () => {
    const echo = new Response("Bad: secret-key and gateway-token", { status: 400 });
    const { error } = await requestFor(
      { baseURL: "https://a.example", headers: { "x-auth": "Bearer gateway-token" } },
      echo,
    );
    expect(error.message).toContain("Bad: [key] and [key]");
  });

  test("does not follow a redirect", async () => {
    const elsewhere = (await setUp("anthropic", ["ok"])).server;
    const server = await listen((_, response) =>
      response.writeHead(307, { location: `${elsewhere.url}v1/messages` }).end(),
    );
    onTestFinished(server.close);
    const error = await failureOf(ask(await open({ ...elsewhere.config, baseURL: server.url })));
    expect([error.code, elsewhere.requests]).toEqual(["model-config", []]);
  });

  test("tells a web page from an API", async () => {
    const page = new Response("<html>", { headers: { "content-type": "text/html" } });
    expect((await requestFor({ baseURL: "https://a.example" }, page)).error.code).toBe("model-bad-response");
  });

  const remote = { provider: "openai-compatible", model: "m", baseURL: "https://a.example" };
  test.each([
    ["gpt", /must be an object/],
    [{ ...remote, provider: "openai" }, /Unknown model provider "openai"/],
    [{ ...remote, model: " " }, /No model is named/],
    [{ ...remote, baseURL: "localhost:1234" }, /must start with https/],
    [{ ...remote, baseURL: undefined }, /must start with https/],
    [{ ...remote, apiKey: "sk-…abc" }, /^The API key or a header holds a character[^…]*$/],
    [{ ...remote, contextTokens: -1 }, /whole number/],
    [{ provider: "anthropic", model: "m" }, /needs an API key/],
    [{ specificationVersion: "v1", doStream() {} }, /specification v1/],
  ])("refuses %j", async (config, message) => {
    await expect(open(config)).rejects.toThrow(message);
  });
});

test.each([
  [{ headers: { "retry-after-ms": "250", "retry-after": "1" }, body: "" }, 250],
  [{ headers: { "retry-after": "Wed, 21 Oct 2015 07:28:00 GMT" }, body: "" }, 0],
  [{ body: "Please try again in 1.5s." }, 1500],
  [{ body: '{"retryDelay": "12s"}' }, 12_000],
  [{ body: "" }, undefined],
])("reads the wait from %j", (refusal, ms) => {
  expect(refusalError({ status: 429, ...refusal }, { name: "P", secrets: [] }).retryAfterMs).toBe(ms);
});

describe("an AI SDK model", () => {
  const nested = {
    finishReason: { unified: "stop" },
    usage: { inputTokens: { total: 3 }, outputTokens: { total: 1 } },
  };
  test.each([
    ["v2", { finishReason: "stop", usage: { inputTokens: 3, outputTokens: 1 } }],
    ["v3", nested],
    ["v4", nested],
  ])("of specification %s streams", async (specificationVersion, finish) => {
    const parts = [
      { type: "text-delta", id: "t", delta: "Hi" },
      { type: "finish", ...finish },
    ];
    const model = await open({
      specificationVersion,
      provider: "p",
      modelId: "m",
      doStream: async () => ({ stream: ReadableStream.from(parts) }),
    });
    expect(await collect(ask(model))).toMatchObject([
      { text: "Hi" },
      { reason: "stop", usage: { inputTokens: 3, outputTokens: 1 } },
    ]);
  });

  test("has its HTTP errors classified too", async () => {
    const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
    const { config } = (await setUp("openai", [{ fail: "rate-limit", retryAfterSeconds: 2 }])).server;
    const model = await open(createOpenAICompatible({ name: "own", ...config })(config.model));
    expect(await failureOf(ask(model))).toMatchObject({ code: "model-rate-limit", retryAfterMs: 2000 });
  });
});

test("marks Anthropic's system prompt and last message for its cache", async () => {
  const { server, model } = await setUp("anthropic", ["ok"]);
  const reply = { role: "assistant" as const, content: [{ type: "text" as const, text: "b" }] };
  await collect(
    model.stream({ prompt: [{ role: "system", content: "s" }, user("a"), reply, user("c")], tools: [] }),
  );
  const marked = JSON.stringify(server.requests[0]?.body).match(/"\w"(?=,"cache_control")/g);
  expect(marked?.sort()).toEqual(['"c"', '"s"']);
});

test.each([
  ["openai", "gpt-5", { max_completion_tokens: 9 }],
  ["openrouter", "anthropic/claude", { max_tokens: 9, cache_control: { type: "ephemeral" } }],
  ["openrouter", "qwen/qwen3", { max_tokens: 9 }],
])("words the cap and the cache mark as %s wants them for %s", async (id, name, expected) => {
  let body = {};
  const fetch = async (_: string, init: RequestInit) => {
    body = JSON.parse(String(init.body));
    return new Response("", { status: 400 });
  };
  const { baseURL } = PRESETS.find((preset) => preset.id === id) ?? {};
  const model = await open({ provider: "openai-compatible", baseURL, model: name, fetch });
  await failureOf(model.stream({ prompt: [user("Hi")], tools: [], maxOutputTokens: 9 }));
  expect(Object.fromEntries(Object.entries(body).filter(([key]) => /^(max|cache)_/.test(key)))).toEqual(
    expected,
  );
});
