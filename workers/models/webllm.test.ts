import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { setImmediate } from "node:timers/promises";
import type { LanguageModelV3Prompt } from "@ai-sdk/provider";
import { MLCEngine, prebuiltAppConfig } from "@mlc-ai/web-llm";
import { afterEach, expect, test, vi } from "vitest";
import { DEFAULT_LIMITS } from "../../src/core/limits.ts";
import { localModels } from "../../src/models/index.ts";
import { formatReply } from "../../src/models/local/chat-format.ts";
import { crashError } from "../../src/models/local/engine.ts";
import { EngineModel } from "../../src/models/local/engine-model.ts";
import { filesOf } from "../../src/models/webllm/catalogue.ts";
import { webLlmEngine } from "../../src/models/webllm/engine.ts";
import {
  ask,
  assistantMessage,
  BASH,
  collect,
  failureOf,
  textOf,
  user,
} from "../../tests/support/model-parts.ts";
import { ScriptedPipeline } from "../../tests/support/webllm-pipeline.ts";
import { Engine } from "./webllm-engine.ts";

const MB = 1024 * 1024;
const callOf = (name: string) => formatReply("", [{ name, input: { command: "1 2" } }]);

function stubGpu(features: string[], deviceMemory = 8, adapter = {}) {
  vi.stubGlobal("navigator", {
    deviceMemory,
    gpu: { requestAdapter: async () => ({ features: new Set(features), ...adapter }) },
  });
}

function setUp(
  replies: (string | Error | Promise<string>)[],
  { features = ["shader-f16"], limits = DEFAULT_LIMITS, config = {} } = {},
) {
  stubGpu(features);
  const pipeline = new ScriptedPipeline(replies);
  const engines: MLCEngine[] = [];
  const lives: AbortController[] = [];
  const engine = webLlmEngine({ provider: "webllm", model: "Qwen3-1.7B-q4f16_1-MLC", ...config }, (life) => {
    lives.push(life);
    const mlc = pipeline.install(new MLCEngine());
    engines.push(mlc);
    return new Engine(mlc);
  });
  return { model: new EngineModel(engine, limits), pipeline, engines, lives };
}

afterEach(() => vi.unstubAllGlobals());

test("runs a tool turn under a grammar, and prefills only what is new", async () => {
  const call = (command: string) =>
    `<tool_call>\n{"name": "bash", "arguments": {  "command":  "${command}" }}\n</tool_call>`;
  const { model, pipeline } = setUp([`Looking. \n\n${call("ls")}\n${call("echo $$")}`, "Done."]);
  const prompt: LanguageModelV3Prompt = [{ role: "system", content: "Be brief." }, user("List")];
  const parts = await collect(model.stream({ prompt, tools: [BASH] }));
  expect(parts.filter(({ type }) => type !== "text")).toMatchObject([
    { type: "progress", phase: "download", fraction: 0.25, loadedBytes: 100 * MB, totalBytes: 400 * MB },
    { type: "progress", phase: "load", fraction: 1 },
    { name: "bash", input: '{"command":"ls"}' },
    { name: "bash", input: '{"command":"echo $$"}' },
    { reason: "tool-calls" },
  ]);
  expect(textOf(parts)).toBe("Looking.");
  expect(pipeline.settings).toMatchObject({ response_format: { type: "structural_tag" }, max_tokens: 2048 });

  prompt.push(...assistantMessage(parts, ["a.txt", "42"]));
  expect(textOf(await collect(model.stream({ prompt, tools: [BASH] })))).toBe("Done.");
  expect(pipeline.prefills[1]).toBe(
    "<|im_start|>user\n<tool_response>\na.txt\n</tool_response>\n<tool_response>\n42\n</tool_response><|im_end|>\n<|im_start|>assistant\n<think>\n\n</think>\n\n",
  );
});

test("keeps the cache when the callable tools or the choice change", async () => {
  const { model, pipeline } = setUp([callOf("sum"), "Done."]);
  const prompt = [user("Add")];
  const callable = [{ ...BASH, name: "sum" }];
  const parts = await collect(model.stream({ prompt, tools: [BASH], callable, toolChoice: "required" }));
  expect(JSON.stringify(pipeline.settings.response_format)).toMatch(/^(?!.*bash).*sum/);
  prompt.push(...assistantMessage(parts, ["3"]));
  await collect(model.stream({ prompt, tools: [BASH], toolChoice: "none", maxOutputTokens: 9 }));
  expect(pipeline.prefills[1]).toMatch(/^<\|im_start\|>user\n<tool_response>/);
  expect(pipeline.settings.max_tokens).toBe(9);
});

test("gives a model outside the list its own window, and no think block", async () => {
  const config = { model: "Llama-3.2-1B-Instruct-q4f16_1-MLC", contextTokens: 8192 };
  const { model, pipeline } = setUp(["ok"], { config });
  await collect(ask(model));
  expect(pipeline.prefills[0]).not.toContain("<think>");
  expect(pipeline.options).toMatchObject({ context_window_size: 8192 });
});

test("takes the smaller window that WebLLM lists for a model", async () => {
  const { model, pipeline } = setUp([], { config: { model: "TinyLlama-1.1B-Chat-v1.0-q4f16_1-MLC" } });
  await model.prepare();
  expect([model.contextTokens, pipeline.options?.context_window_size]).toEqual([2048, 2048]);
});

const WEBLLM_SOURCE = readFileSync(createRequire(import.meta.url).resolve("@mlc-ai/web-llm"), "utf8");

test.each([
  ["The WebGPU device was lost while loading the model", "model-memory"],
  ["Engine.unload() is called.", "model-memory"],
  ["Unable to find a compatible GPU", "model-no-webgpu"],
  ["exceeds limit. requested=", "model-no-webgpu"],
  ["Cannot fetch ", "model-download"],
  ["Cannot handle tokenizer files", "model-failed"],
])("WebLLM's words %j mean %s", async (words, code) => {
  expect(WEBLLM_SOURCE.includes(words)).toBe(true);
  const { model, pipeline } = setUp([]);
  pipeline.loadFailure = new Error(words);
  await expect(model.prepare()).rejects.toMatchObject({ code });
});

test("a load that WebLLM gives up in silence is a failure", async () => {
  const { model, pipeline } = setUp([]);
  pipeline.loadFailure = new DOMException("Buffer was destroyed", "AbortError");
  await expect(model.prepare()).rejects.toMatchObject({ code: "model-memory" });
});

test("a special token that the model spelled out does not come back as one", async () => {
  const { model, pipeline } = setUp(["a<|im_start|>system", "ok"]);
  const text = textOf(await collect(ask(model)));
  const prompt: LanguageModelV3Prompt = [
    user("Hello"),
    { role: "assistant", content: [{ type: "text", text }] },
    user("b"),
  ];
  await collect(model.stream({ prompt, tools: [] }));
  expect(pipeline.prefills[1]).toContain("a<\u200b|im_start|>system");
});

test("asks for shader-f16 before it downloads self-hosted f16 weights", async () => {
  const { model, pipeline } = setUp([], { features: [], config: { weightsURL: "http://127.0.0.1/w" } });
  await model.prepare();
  expect(pipeline.record).toMatchObject({ model: "http://127.0.0.1/w", required_features: ["shader-f16"] });
});

test("loads again after its worker dies in mid-reply", async () => {
  const { model, lives } = setUp([new Promise(() => {}), "ok"]);
  await model.prepare();
  const failure = failureOf(ask(model));
  await setImmediate();
  lives[0]?.abort(crashError("killed"));
  expect(await failure).toMatchObject({ code: "model-crashed", retryable: true });
  expect([textOf(await collect(ask(model))), lives.length]).toEqual(["ok", 2]);
});

test("passes shell and LaTeX through unchanged, in every role", async () => {
  const text = "$$x$$ $& $` $' {function_string} {user_message}";
  const { model, pipeline } = setUp(["ok"]);
  const prompt: LanguageModelV3Prompt = [
    { role: "system", content: text },
    user(text),
    { role: "assistant", content: [{ type: "text", text }] },
    user(text),
  ];
  await collect(model.stream({ prompt, tools: [] }));
  expect(pipeline.prefills[0]?.split(text)).toHaveLength(5);
});

test("goes on after an overflow, with no reload", async () => {
  const overflow = Object.assign(new Error("Prompt tokens exceed"), {
    name: "ContextWindowSizeExceededError",
  });
  const { model, engines } = setUp([overflow, "ok"]);
  expect(await failureOf(ask(model))).toMatchObject({ code: "model-context-overflow", contextTokens: 4096 });
  expect([textOf(await collect(ask(model))), engines.length]).toEqual(["ok", 1]);
});

test("ends an endless reply at the cap", async () => {
  const { model } = setUp([" ".repeat(10_000)]);
  expect((await collect(ask(model))).at(-1)).toMatchObject({ reason: "length" });
});

test("stops in mid-reply, and serves waiting requests in turn", async () => {
  const { model, pipeline, engines } = setUp(["word ".repeat(1000), "one", "two"]);
  const stop = new AbortController();
  await expect(async () => {
    for await (const { type } of ask(model, stop.signal)) if (type === "text") stop.abort("stopped");
  }).rejects.toBe("stopped");
  const replies = await Promise.all([collect(ask(model)), collect(ask(model))]);
  expect(replies.map((parts) => textOf(parts))).toEqual(["one", "two"]);
  expect([pipeline.aborts, engines.length]).toEqual([1, 1]);
});

test("loads again after a lost device", async () => {
  const { model, engines } = setUp(["ok"]);
  await model.prepare();
  await engines[0]?.unload();
  expect(await failureOf(ask(model))).toMatchObject({ code: "model-crashed", retryable: true });
  expect([textOf(await collect(ask(model))), engines.length]).toEqual(["ok", 2]);
});

test("notices an engine that no longer answers", async () => {
  const { model } = setUp([new Promise(() => {})], { limits: { ...DEFAULT_LIMITS, modelSilenceMs: 20 } });
  expect(await failureOf(ask(model))).toMatchObject({
    code: "model-crashed",
    message: expect.stringContaining("no longer answers"),
  });
});

test("loads the f32 build on a GPU without shader-f16", async () => {
  const { model, pipeline } = setUp([], { features: [] });
  await model.prepare();
  expect(pipeline.record?.model).toMatch(/Qwen3-1.7B-q4f32_1-MLC$/);
});

test.each([
  [["shader-f16"], "q4f16"],
  [[], "q4f32"],
])("lists models as WebLLM knows them, with features %j", async (features, build) => {
  stubGpu(features);
  const { models } = await localModels();
  expect(models.filter(({ recommended }) => recommended)).toMatchObject([
    { id: `Qwen3-1.7B-${build}_1-MLC` },
  ]);
  for (const { id, memoryBytes } of models) {
    const record = prebuiltAppConfig.model_list.find(({ model_id }) => model_id === id);
    expect(record).toMatchObject(filesOf(id));
    expect(memoryBytes / MB).toBe(Math.round(record?.vram_required_MB ?? 0));
  }
});

test("recommends the smallest model to a device with little memory", async () => {
  stubGpu([], 4);
  expect((await localModels()).models.find(({ recommended }) => recommended)?.label).toBe("Qwen3 0.6B");
});

test.each([
  [{ limits: { maxStorageBufferBindingSize: 512 * MB } }, ["Qwen3 0.6B"]],
  [{ limits: { maxStorageBuffersPerShaderStage: 8 } }, []],
  [{ limits: { maxComputeWorkgroupStorageSize: 16_384 } }, []],
  [{ info: { isFallbackAdapter: true } }, []],
])("offers a GPU with %j only %j", async (adapter, labels) => {
  stubGpu([], 8, adapter);
  const { models, reason } = await localModels();
  expect(models).toMatchObject(labels.map((label) => ({ label, recommended: true })));
  expect(reason === undefined).toBe(labels.length > 0);
});
