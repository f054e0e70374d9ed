import type { IncomingMessage, ServerResponse } from "node:http";
import type { Page } from "@playwright/test";
import type { AgentEvent, GgufConfig } from "../src/index.ts";
import { expect, test } from "./support/fixtures.ts";
import { tinyGguf } from "./support/gguf/tiny.ts";
import { listen } from "./support/site.ts";

declare const skilltab: typeof import("../src/index.ts");

const MB = 1024 * 1024;
const TINY = tinyGguf();

/** Loads a model and has it write; a list of numbers is a dropped file. */
function check(page: Page, source: string | number[], contextTokens?: number) {
  return page.evaluate(
    async ({ source, contextTokens }) => {
      const file = typeof source === "string" ? source : new File([Uint8Array.from(source)], "dropped.gguf");
      const agent = await skilltab.createAgent({
        model: { provider: "gguf", source: file, temperature: 0, contextTokens },
      });
      const loaded: number[] = [];
      const outcome = await agent
        .checkModel({
          onProgress: ({ loadedBytes }) => loadedBytes !== undefined && loaded.push(loadedBytes),
        })
        .catch(({ code, message }) => ({ code, message }));
      await agent.dispose();
      return { ...outcome, loaded };
    },
    { source, contextTokens },
  );
}

const WORKED = { text: expect.stringMatching(/.{10}/), tokensPerSecond: expect.any(Number) };

const stateOf = (page: Page, source: string) =>
  page.evaluate((source) => skilltab.downloadState({ provider: "gguf", source }), source);

/** A static host with ranges. `host.cutAt` makes the next response stall or break there. */
async function hostFile(file: Buffer) {
  const host = { file, modified: "Mon, 01 Jan 2024 00:00:00 GMT", cutAt: 0, ranges: [] as string[] };
  let stalled: ServerResponse | undefined;
  const served = await listen(({ method, url, headers: { range } }: IncomingMessage, response) => {
    response.setHeader("access-control-allow-origin", "*");
    if (url !== "/tiny.gguf") return void response.writeHead(404).end();
    if (method === "GET") host.ranges.push(range ?? "all");
    const start = Number(range?.match(/\d+/) ?? 0);
    const body = host.file.subarray(start);
    response.writeHead(range ? 206 : 200, {
      "content-length": body.length,
      "last-modified": host.modified,
      ...(range && { "content-range": `bytes ${start}-${host.file.length - 1}/${host.file.length}` }),
    });
    if (!host.cutAt) return void response.end(body);
    response.write(body.subarray(0, host.cutAt));
    [stalled, host.cutAt] = [response, 0];
  });
  return Object.assign(host, {
    url: `${served.url}tiny.gguf`,
    close: served.close,
    hungUp: () => stalled?.closed,
  });
}

test("a dropped file runs with the library on another origin, and nothing comes from elsewhere @firefox", async ({
  page,
  site,
}) => {
  const blank = await listen((_, response) => {
    // Any CDN is out of reach.
    const policy = `default-src ${new URL(site.url).origin} blob: 'unsafe-inline' 'unsafe-eval'`;
    response.writeHead(200, { "content-type": "text/html", "content-security-policy": policy });
    response.end("<!doctype html><title>Host</title><body>");
  });
  await page.goto(blank.url);
  await page.evaluate(`import("${site.url}skilltab.js").then((module) => { window.skilltab = module; })`);
  expect(await check(page, [...TINY])).toMatchObject(WORKED);

  // As in a browser without JSPI, which needs wllama's other build.
  await page.evaluate("delete WebAssembly.Suspending");
  expect(await check(page, [...TINY])).toMatchObject(WORKED);
  await blank.close();
});

test("a download shows its size, is cancelled, resumes, works offline and is deleted", async ({
  library,
}) => {
  // llama.cpp ignores what follows the tensors.
  const host = await hostFile(Buffer.concat([TINY], 40 * MB));
  const { url } = host;
  expect(await stateOf(library, url)).toEqual({ cached: false, downloadBytes: 40 * MB });

  const cancelPartWay = async () => {
    host.cutAt = 22 * MB;
    const name = await library.evaluate(async (source) => {
      const agent = await skilltab.createAgent({ model: { provider: "gguf", source } });
      const stop = new AbortController();
      return agent
        .prepareModel({ signal: stop.signal, onProgress: ({ fraction }) => fraction > 0.52 && stop.abort() })
        .catch(({ name }) => name)
        .finally(() => agent.dispose());
    }, url);
    expect(name).toBe("AbortError");
    await expect.poll(host.hungUp).toBe(true);
  };
  const remove = () =>
    library.evaluate((source) => skilltab.deleteLocalModel({ provider: "gguf", source }), url);
  const listed = async () => (await library.evaluate(() => skilltab.ggufModels())).slice(1);

  await cancelPartWay();
  expect(await listed()).toMatchObject([{ label: "tiny", cached: false, downloadBytes: 40 * MB }]);
  const resumed = await check(library, url);
  expect(resumed).toMatchObject(WORKED);
  expect(resumed.loaded[0]).toBeGreaterThanOrEqual(16 * MB);
  expect(host.ranges).toEqual(["all", `bytes=${resumed.loaded[0]}-`]);

  await remove();
  expect(await listed()).toEqual([]);

  // Parts of a file that has since changed are not joined to the new one's.
  await cancelPartWay();
  host.modified = "Tue, 02 Jan 2024 00:00:00 GMT";
  expect(await check(library, url)).toMatchObject(WORKED);
  expect(host.ranges.slice(2)).toEqual(["all", expect.stringContaining("bytes="), "all"]);

  await host.close();
  expect(await check(library, url)).toMatchObject({ ...WORKED, loaded: [] });
  const own = {
    id: "own",
    label: "Own",
    downloadBytes: 1,
    config: { provider: "gguf", source: url } as const,
  };
  expect(await library.evaluate((own) => skilltab.localModels([own]), own)).toMatchObject({
    models: [{ ...own, cached: true }],
  });
});

test("a wrong or damaged file is named, and is not kept", async ({ library }) => {
  const host = await hostFile(Buffer.from("<!doctype html>"));
  const failure = (code: string, words: string) => ({ code, message: expect.stringContaining(words) });
  expect(await check(library, host.url)).toMatchObject(failure("model-config", "a web page"));
  expect(await check(library, `${host.url}x`)).toMatchObject(failure("model-not-found", "404"));
  expect(await check(library, "")).toMatchObject(failure("model-config", "`source`"));
  expect(await check(library, [])).toMatchObject(failure("model-config", "dropped.gguf is not a GGUF"));
  expect(await check(library, [...tinyGguf({ architecture: "unheard-of" })])).toMatchObject(
    failure("model-failed", "unheard-of"),
  );
  for (const length of [100, TINY.length - 1000]) {
    host.file = TINY.subarray(0, length);
    expect(await check(library, host.url)).toMatchObject(failure("model-download", "damaged"));
  }
  host.file = TINY;
  expect(await check(library, host.url)).toMatchObject(WORKED);
  await host.close();
  expect(await check(library, `${host.url}x`)).toMatchObject(failure("model-download", "Could not download"));
});

test("a stopped reply frees the engine, and the next turn reuses the cached prompt", async ({ library }) => {
  const [stopped, next] = await library.evaluate(
    async (bytes) => {
      // The tiny model has a token for each letter, and never ends a reply.
      const model: GgufConfig = {
        provider: "gguf",
        source: new Blob([Uint8Array.from(bytes)]),
        contextTokens: 6000,
      };
      const agent = await skilltab.createAgent({ model });
      const stop = new AbortController();
      const turns: [AgentEvent[], AgentEvent[]] = [[], []];
      for await (const event of agent.send("Hello", { signal: stop.signal })) {
        if (event.type === "text") stop.abort();
        turns[0].push(event);
      }
      for await (const event of agent.send("Hello again")) if (event.type !== "text") turns[1].push(event);
      await agent.dispose();
      return turns;
    },
    [...TINY],
  );
  expect(stopped.filter(({ type }) => type === "text").length).toBeLessThan(100);
  expect(next.map(({ type }) => type)).not.toContain("progress");
  const usage = next.find((event) => event.type === "model-call")?.usage;
  expect(usage?.cachedInputTokens).toBeGreaterThan(usage?.prefilledTokens ?? Infinity);
});

test("a prompt past the window, or one that the template refuses, is no crash", async ({ library }) => {
  expect(await check(library, [...TINY], 256)).toMatchObject({ code: "model-context-overflow" });
  expect(await check(library, [...tinyGguf({ refusedWord: "sea" })])).toMatchObject({
    code: "model-bad-request",
    message: expect.stringContaining("Not that."),
  });
});
