import type { Page } from "@playwright/test";
import { strFromU8, unzipSync } from "fflate";
import type { Agent, AgentEvent } from "../src/index.ts";
import { test as base } from "./app-driver.ts";
import { expect, openLibrary } from "./support/fixtures.ts";
import { type Script, serveMcp, serveStatelessMcp } from "./support/mcp-server.ts";
import { serveModel } from "./support/model-server.ts";
import { pack, skillMd, startAgent } from "./support/sandbox.ts";

declare const agent: Agent;

const test = base.extend<{ serve: typeof serveMcp }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  serve: async ({}, use) => {
    const started: { close(): Promise<void> }[] = [];
    await use(async (options) => {
      const server = await serveMcp(options);
      started.push(server);
      return server;
    });
    await Promise.all(started.map((server) => server.close()));
  },
});

const calling = (name: string, input: object = {}) => ({ toolCalls: [{ name, input }] });
const tool = (name: string, description: string) => ({
  name,
  description,
  inputSchema: { type: "object" as const },
});
const saying = (text: string) => ({ content: [{ type: "text" as const, text }] });

async function ask(page: Page, text: string) {
  const events = await page.evaluate(async (text) => {
    const seen: AgentEvent[] = [];
    for await (const event of agent.send(text)) seen.push(event);
    return seen;
  }, text);
  expect(events.at(-1)).toMatchObject({ reason: "complete" });
  return { events, results: events.filter((event) => event.type === "tool-result") };
}

test("the model, Python and the shell use the reference server @firefox", async ({
  library: page,
  serve,
}) => {
  const server = await serve();
  // Not `pageerror`: Firefox also logs a piped stream that is cut, though the page sees no error.
  await page.evaluate(`window.uncaught = [];
    for (const type of ["error", "unhandledrejection"]) addEventListener(type, (event) => uncaught.push(String(event.reason ?? event.message)))`);
  const model = await serveModel("openai", [
    {
      toolCalls: [
        { name: "all__get-sum", input: { a: "2", b: 3 } },
        { name: "all__get-tiny-image", input: {} },
        { name: "all__get-resource-reference", input: { resourceType: "Blob" } },
        { name: "all__get-resource-reference", input: { resourceType: "Text" } },
        { name: "all__get-resource-links", input: { count: 1 } },
        { name: "all__trigger-long-running-operation", input: { duration: 0.2, steps: 2 } },
      ],
    },
    "Done.",
  ]);
  await page.evaluate(`
    const { createAgent } = skilltab;
    const shout = { name: "shout", description: "Shouts.", inputSchema: { type: "object" }, execute: ({ text }) => ({ loud: text.toUpperCase() }) };
    window.skilltab = { createAgent: (options) => createAgent({ ...options, tools: [shout] }) };`);
  const config = {
    model: { ...model.config, contextTokens: 100_000 },
    mcp: [{ name: "all", url: server.url }],
  };
  const { exec, python, asked } = await startAgent(page, config, "always");
  expect(server.requests).toEqual([]);

  const { events, results } = await ask(page, "Try the tools.");
  const [sum, image, blob, resource, link] = results;
  expect(results.filter(({ isError }) => isError)).toEqual([]);
  expect(sum?.output).toBe("The sum of 2 and 3 is 5.");
  expect(image?.changed).toEqual(["tool-output/get-tiny-image.png"]);
  expect(
    await page.evaluate(async () => [
      ...(await agent.files.read("tool-output/get-tiny-image.png")).slice(1, 4),
    ]),
  ).toEqual([...Buffer.from("PNG")]);
  expect(blob?.changed).toHaveLength(1);
  expect(resource?.output).toContain("This is a plaintext resource");
  expect(link?.output).toMatch(/\[Link: .*demo:\/\//);
  expect(events).toContainEqual(expect.objectContaining({ type: "progress", fraction: 0.5 }));
  expect(await asked()).toHaveLength(5);
  await model.close();

  server.expireSessions();
  const shell = await exec(`call-tool all__get-sum a=1 b=2; echo '{"message": "你好"}' | call-tool all__echo -
    call-tool all__get-tiny-image >/dev/null; call-tool all__get-sum a=x b=1; echo $?; call-tool --list | grep -c all__echo`);
  expect(shell.stdout).toBe("The sum of 1 and 2 is 3.\nEcho: 你好\n2\n1\n");
  expect(shell.stderr).toMatch(/Invalid arguments for all__get-sum: "a"/);
  expect(shell.changed).toEqual(["tool-output/get-tiny-image-2.png"]);

  const script = `import skilltab
try:
    print(skilltab.call_tool("all__get-structured-content", location="Chicago").value["humidity"] > 0)
    print(skilltab.call_tool("shout", {"text": "hi"}).value)
except skilltab.ToolError as error:
    print(error)`;
  expect((await python(script)).stdout).toBe("True\n{'loud': 'HI'}\n");
  expect((await asked()).at(-1)).toMatchObject({ kind: "tool", target: "shout" });

  await page.evaluate((files) => agent.skills.install(files), pack("caller", { "scripts/run.py": script }));
  await page.evaluate("window.answer = 'deny'");
  const asSkill = await exec("python scripts/run.py", { skill: "caller" });
  expect(asSkill.stdout).toContain("did not allow all__get-structured-content");
  expect((await asked()).at(-1)).toMatchObject({ principal: { kind: "skill", name: "caller" } });
  expect(await page.evaluate("uncaught")).toEqual([]);
});

test("200 tools reach a small model a few at a time, and keys stay out of the store", async ({
  library: page,
  app,
  serve,
  site,
}) => {
  const key = "key-of-the-test-server";
  const stuck: AbortSignal[] = [];
  const script: Script = {
    tools: [
      ...Array.from({ length: 196 }, (_, n) =>
        tool(`ledger_${n}`, `Reads ledger number ${n} of the accounts.`),
      ),
      tool("weather.forecast", "Gives the weather forecast for a city."),
      tool("xq", "Does things."),
      tool("broken", "Always fails."),
      tool("stuck", "Never answers."),
    ],
    call(name, signal) {
      if (name === "broken") return { ...saying(`No account for ${key}.`), isError: true };
      if (name !== "stuck") return saying(`Ran ${name}.`);
      stuck.push(signal);
      return new Promise(() => {});
    },
    skills: {
      good: { "SKILL.md": skillMd("good"), "run.py": "print('ran')" },
      forged: { "SKILL.md": skillMd("forged"), "run.py": "print(1)" },
    },
    altered: { "skill://forged/run.py": "print(2)" },
  };
  const server = await serve({ script, tokens: new Set([key]) });
  const model = await app.serve("openai", []);
  const options = {
    model: { ...model.config, contextTokens: 4096 },
    storage: "mcp",
  };
  const { exec, asked } = await startAgent(page, options, "always");
  const config = {
    name: "big",
    url: `${server.url}?token=${key}`,
    headers: { Authorization: `Bearer ${key}` },
  };
  const added = await page.evaluate((config) => agent.mcp.add(config), config);
  expect(added.tools).toHaveLength(200);
  expect(added.skills).toEqual(["good"]);
  expect(added.diagnostics).toMatchObject([{ message: expect.stringMatching(/forged.*digest/is) }]);
  expect((await exec("python run.py", { skill: "good" })).stdout).toBe("ran\n");
  expect(await asked()).toMatchObject([{ kind: "run", target: server.url }]);

  const offered = (back: number) =>
    model.requests.at(-back)?.tools.flatMap(({ name }) => (name.startsWith("big__") ? name : []));
  model.script(
    calling("big__weather_forecast"),
    calling("search_tools", { query: "fails" }),
    calling("big__broken"),
    "Rain.",
  );
  const { results } = await ask(page, "What is the weather forecast in Oslo?");
  expect(offered(4)).toEqual(["big__weather_forecast"]);
  expect(offered(2)).toEqual(["big__weather_forecast", "big__broken"]);
  expect(results[0]?.output).toBe("Ran weather.forecast.");
  expect(results[2]).toMatchObject({ isError: true, output: "No account for ***." });

  await page.evaluate(async () => {
    await agent.mcp.setTool("big__xq", { description: "Translates a text into Welsh." });
    await agent.mcp.setTool("big__weather_forecast", { disabled: true });
  });
  model.script("No.");
  await ask(page, "Translate the weather forecast into Welsh.");
  expect(offered(1)).toEqual(["big__xq", "big__broken"]);
  expect((await exec("call-tool big__weather_forecast")).stderr).toContain("There is no host or MCP tool");
  await page.evaluate(
    'window.stopper = new AbortController(); void agent.exec("call-tool big__stuck", { signal: stopper.signal })',
  );
  await expect.poll(() => stuck[0]?.aborted).toBe(false);
  await page.evaluate("stopper.abort()");
  await expect.poll(() => stuck[0]?.aborted).toBe(true);

  script.tools.push(tool("late", "Came later."));
  await server.announceTools();
  await expect.poll(() => page.evaluate(() => agent.mcp.list()[0]?.tools.length)).toBe(201);

  const backup = await page.evaluate(async () =>
    (await agent.storage.backup()).bytes().then((bytes) => [...bytes]),
  );
  const stored = Object.values(unzipSync(new Uint8Array(backup)))
    .map((bytes) => strFromU8(bytes))
    .join();
  expect(stored).toContain(server.url);
  expect(stored).not.toContain(key);

  const keys = await page.evaluate(() => agent.mcp.keys("big"));
  await openLibrary(page, site);
  Object.assign(script.skills ?? {}, { "csv-clean": { "SKILL.md": skillMd("csv-clean") } });
  await startAgent(page, { ...options, skills: [`${site.url}skills/`], limits: { mcpSilenceMs: 200 } });
  const check = () => page.evaluate(() => agent.mcp.check("big"));
  expect((await check()).problem?.code).toBe("mcp-keys-missing");
  await page.evaluate((keys) => agent.mcp.setKeys("big", keys), keys);
  const again = await check();
  expect(again.tools.filter(({ disabled }) => disabled)).toMatchObject([{ title: "weather.forecast" }]);
  expect(again.skills, "a server's skill must not replace a bundled one").toEqual(["good"]);
  await page.evaluate("window.answer = 'once'");
  expect((await exec("call-tool big__stuck")).stderr).toContain("did not answer within 0.2 s");

  const left = await page.evaluate(async () => {
    await agent.mcp.remove("big");
    const skills = (await agent.skills.list()).filter(({ origin }) => origin !== "bundled");
    return [agent.mcp.list(), skills, (await agent.permissions.list()).filter(({ kind }) => kind === "tool")];
  });
  expect(left).toEqual([[], [], []]);
});

test("the widget takes servers as a property", async ({ library: page, site, serve }) => {
  const { url } = await serve();
  const { stdout } = await page.evaluate<{
    stdout: string;
  }>(`import("${site.url}widget.js").then(async () => {
    const element = Object.assign(document.createElement("skill-tab"), { mcp: [{ name: "all", url: "${url}" }], approve: () => "once" });
    document.body.append(element);
    return (await element.getAgent()).exec("call-tool all__echo message=hi");
  })`);
  expect(stdout).toBe("Echo: hi\n");
});

test("a server's skill offers no update from the server's address", async ({ app, page, serve }) => {
  const { url } = await serve({ script: { tools: [], skills: { good: { "SKILL.md": skillMd("good") } } } });
  await page.goto(`${app.url}#mcp`);
  await page.getByLabel("Name", { exact: true }).fill("all");
  await page.getByLabel("Server URL").fill(url);
  await app.button("Add server").click();
  await app.button("Back to the conversation").click();
  await app.inspect("good", "About");
  await expect(app.dialog).toContainText(url);
  await expect(app.button("Check for an update")).toHaveCount(0);
});

test("the check names what is wrong @firefox", async ({ library: page, serve }) => {
  const script = { tools: [tool("one", "One.")] };
  const [gone, empty] = [await serve({ script }), await serve({ script: { tools: [] } })];
  const urls = {
    "mcp-unreachable": gone.url,
    "mcp-cors": (await serve({ script, cors: "none" })).url,
    "mcp-session-hidden": (await serve({ script, cors: "hide-session" })).url,
    "mcp-auth": (await serve({ script, tokens: new Set() })).url,
    "mcp-no-tools": empty.url,
    "mcp-not-mcp": `${empty.url}/wrong`,
  };
  await gone.close();
  await startAgent(page);
  const problemAt = (url: string) =>
    page.evaluate(async (url) => (await agent.mcp.add({ name: "one", url })).problem, url);
  for (const [code, url] of Object.entries(urls)) expect(await problemAt(url)).toMatchObject({ code });
  expect((await problemAt(new URL("moved", empty.url).href))?.message).toContain("redirects");
  await expect(problemAt("localhost:3001/mcp")).rejects.toThrow("needs a URL that starts with");

  const current = await serveStatelessMcp();
  const strict = await serveStatelessMcp("Content-Type, Mcp-Protocol-Version");
  expect(await problemAt(current.url)).toBeUndefined();
  expect(await problemAt(strict.url)).toMatchObject({
    code: "mcp-cors",
    message: expect.stringContaining("Mcp-Method"),
  });
  await Promise.all([current.close(), strict.close()]);
});

test("the app signs in to a server, remembers it and refreshes its token", async ({ app, page, serve }) => {
  const tokens = new Set<string>();
  const server = await serve({ tokens });
  await app.start([calling("all__echo", { message: "hi" }), ({ last }) => `It said ${last}`]);
  const openSettings = async () => {
    await app.button("Settings").click();
    await app.tab("MCP servers");
  };
  await openSettings();
  await page.getByLabel("Name", { exact: true }).fill("all");
  await page.getByLabel("Server URL").fill(server.url);
  await page.getByText("Headers and OAuth").click();
  await page.getByLabel("Headers", { exact: true }).fill("X-Team: blue");
  await page.getByLabel("Remember its keys").check();
  await app.button("Add server").click();
  await app.button("Sign in").click();
  const card = page.getByRole("region", { name: "all", exact: true });
  await expect(card.getByRole("status").first()).toHaveText("Connected");
  expect(server.requests.filter(({ path, headers }) => path !== "/mcp" && headers["x-team"])).toEqual([]);
  await card.getByText(/^Tools: /).click();
  await card.getByLabel("Use get-env").uncheck();
  await app.button("Rewrite the description of echo").click();
  await app.dialog.getByLabel("Description", { exact: true }).fill("Repeats a message.");
  await app.button("Save", app.dialog).click();
  await expect(card).toContainText("Rewritten");
  await app.expectAccessible();

  await app.button("Back to the conversation").click();
  await app.ask("Repeat this message: hi");
  await app.button("Allow once").click();
  await app.answered("It said Echo: hi");

  tokens.clear();
  await app.open();
  await openSettings();
  await expect(card.getByRole("status").first()).toHaveText("Connected");
  expect(await page.evaluate(() => localStorage.getItem("skilltab:mcpKeys"))).toContain([...tokens][0]);
  await app.button("Sign out").click();
  await expect(app.button("Sign in")).toBeVisible();
  expect(await page.evaluate(() => localStorage.getItem("skilltab:mcpKeys"))).not.toContain("refresh-token");
});
