import type { Page } from "@playwright/test";
import type { ModelConfig } from "../src/index.ts";
import { filesOf } from "../src/models/webllm/catalogue.ts";
import { expect, openLibrary, test } from "./support/fixtures.ts";
import { FORMATS, serveModel } from "./support/model-server.ts";
import { listen } from "./support/site.ts";

declare const skilltab: typeof import("../src/index.ts");

function send(page: Page, model: ModelConfig) {
  return page.evaluate(async (model) => {
    const agent = await skilltab.createAgent({ model: model as ModelConfig, limits: { modelRetries: 0 } });
    const turn = { text: "", code: "", message: "" };
    for await (const event of agent.send("Hello")) {
      if (event.type === "text") turn.text += event.text;
      if (event.type === "error") Object.assign(turn, { code: event.code, message: event.message });
    }
    await agent.dispose();
    return turn;
  }, model as object);
}

/** Gives the page an adapter, or none. The worker keeps the browser's own WebGPU. */
function setGpu(page: Page, present: boolean) {
  return page.evaluate((present) => {
    const adapter = present ? { features: new Set(["shader-f16"]) } : null;
    Object.defineProperty(navigator, "gpu", { value: { requestAdapter: async () => adapter } });
  }, present);
}

test("each provider passes a strict preflight, and a cut stream is noticed @firefox", async ({ library }) => {
  for (const format of FORMATS) {
    const server = await serveModel(format, ["Hi there", { text: "Half", cut: "reset" }]);
    expect(await send(library, server.config)).toMatchObject({ text: "Hi there", code: "" });
    expect(await send(library, server.config)).toMatchObject({ code: "model-stream-cut" });
    expect(await send(library, { ...server.config, apiKey: "wrong" })).toMatchObject({ code: "model-auth" });
    await server.close();
  }
});

test("a server without CORS is told from one that is down @firefox", async ({ library, site }) => {
  const server = await serveModel("openai", [], { cors: false });
  expect(await send(library, server.config)).toMatchObject({
    code: "model-cors",
    message: expect.stringContaining(new URL(site.url).origin),
  });
  await server.close();
  expect(await send(library, server.config)).toMatchObject({ code: "model-unreachable" });
});

test("a provider's code loads only when it is used", async ({ page, site }) => {
  const scripts: Promise<string>[] = [];
  page.on("response", (response) => response.url().endsWith(".js") && scripts.push(response.text()));
  const loaded = async () => {
    const code = (await Promise.all(scripts)).join();
    return [
      "accepted_prediction_tokens",
      "input_json_delta",
      "streamGenerateContent",
      "structural_tag",
    ].filter((mark) => code.includes(mark));
  };
  await openLibrary(page, site);
  expect(await loaded()).toEqual([]);
  const server = await serveModel("google", ["Hi"]);
  await send(page, server.config);
  await server.close();
  expect(await loaded()).toEqual(["streamGenerateContent"]);
});

test("without WebGPU, local models say so", async ({ library }) => {
  await setGpu(library, false);
  expect(await library.evaluate(() => skilltab.localModels())).toEqual({
    models: [],
    reason: expect.stringContaining("WebGPU"),
  });
  expect(await send(library, { provider: "webllm", model: "Qwen3-1.7B-q4f16_1-MLC" })).toMatchObject({
    code: "model-no-webgpu",
  });
});

test("a local model counts as cached only with all its files", async ({ library }) => {
  await setGpu(library, true);
  const { model, model_lib } = filesOf("Qwen3-0.6B-q4f16_1-MLC");
  const paths = ["tensor-cache.json", "mlc-chat-config.json", "tokenizer.json", "shard.bin"];
  const urls = [...paths.map((path) => `${model}/resolve/main/${path}`), model_lib];
  const cached = await library.evaluate(async (urls) => {
    const cache = await caches.open("webllm/model");
    const states = [];
    for (const url of urls) {
      await cache.put(url, Response.json({ records: [{ dataPath: "shard.bin" }] }));
      states.push((await skilltab.localModels()).models[0]?.cached);
    }
    return states;
  }, urls);
  expect(cached).toEqual([false, false, false, false, true]);

  // WebLLM stores no library from localhost, and some models have the other kind of tokenizer.
  const [own] = await library.evaluate(async (weightsURL) => {
    const cache = await caches.open("webllm/model");
    await cache.delete(`${weightsURL}/resolve/main/tokenizer.json`);
    await cache.put(`${weightsURL}/resolve/main/tokenizer.model`, new Response(""));
    const config = {
      provider: "webllm",
      model: "own",
      weightsURL,
      libraryURL: "http://localhost/a.wasm",
    } as const;
    return (await skilltab.localModels([{ id: "own", label: "Own", downloadBytes: 1, config }])).models;
  }, model);
  expect(own?.cached).toBe(true);
});

test("any WebLLM model tells its size, and its damaged files can be deleted", async ({ library }) => {
  await setGpu(library, true);
  const host = await listen((_, response) => {
    response.setHeader("access-control-allow-origin", "*");
    response.end(
      JSON.stringify({ records: [100, 23].map((nbytes) => ({ dataPath: `${nbytes}.bin`, nbytes })) }),
    );
  });
  const outcome = await library.evaluate(async (weightsURL) => {
    const config = { provider: "webllm", model: "Llama-3.2-1B-Instruct-q4f16_1-MLC", weightsURL } as const;
    const state = await skilltab.downloadState(config);
    const cache = await caches.open("webllm/model");
    for (const path of ["resolve/main/tensor-cache.json", "resolve/main/100.bin", "other/23.bin"])
      await cache.put(weightsURL + path, new Response("damaged"));
    await skilltab.deleteLocalModel(config);
    const unknown = await skilltab.downloadState({ ...config, model: "nope" }).catch(({ code }) => code);
    return { state, unknown, kept: (await cache.keys()).map(({ url }) => url) };
  }, host.url);
  await host.close();
  expect(outcome).toEqual({
    state: { cached: false, downloadBytes: 123 },
    unknown: "model-not-found",
    kept: [`${host.url}other/23.bin`],
  });
});

test("WebLLM's worker reports a failed download, drops a damaged one and can be cancelled", async ({
  library,
}) => {
  await setGpu(library, true);
  const asked: string[] = [];
  let hungUp = false;
  const host = await listen((request, response) => {
    asked.push(request.url ?? "");
    response.setHeader("access-control-allow-origin", "*");
    if (asked.length === 1) response.writeHead(503).end();
    else if (asked.length === 2) response.end('{"cut off');
    else
      response.on("close", () => {
        hungUp = true;
      });
  });
  const model = {
    provider: "webllm",
    model: "own",
    weightsURL: host.url,
    libraryURL: `${host.url}lib.wasm`,
  } as const;

  expect(await send(library, { provider: "webllm", model: "nope" })).toMatchObject({
    code: "model-not-found",
  });
  expect(await send(library, model)).toMatchObject({
    code: "model-download",
    message: expect.stringMatching(/Could not download.*HTTP 503/),
  });
  expect(await send(library, model)).toMatchObject({
    code: "model-download",
    message: expect.stringContaining("damaged"),
  });

  const stop = await library.evaluateHandle(() => new AbortController());
  const loading = stop.evaluate(
    async ({ signal }, model) =>
      (await skilltab.createAgent({ model })).prepareModel({ signal }).catch(({ name }) => name),
    model,
  );
  await expect.poll(() => asked).toEqual(Array(3).fill("/resolve/main/mlc-chat-config.json"));
  await stop.evaluate((controller) => controller.abort());
  expect(await loading).toBe("AbortError");
  await expect.poll(() => hungUp).toBe(true);
  await host.close();
});
