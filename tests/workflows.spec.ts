import type { Page } from "@playwright/test";
import type { Agent, AgentEvent } from "../src/index.ts";
import { serveCanary } from "./support/canary.ts";
import { expect, test } from "./support/fixtures.ts";
import { serveMcp } from "./support/mcp-server.ts";
import { serveModel } from "./support/model-server.ts";
import { startAgent } from "./support/sandbox.ts";

declare const agent: Agent;

const declaration = (name: string) => `name: ${name}
description: Counts the words in a text.
parameters:
  text: { type: string, description: The text }
  min_length: { type: integer, description: Ignore shorter words, default: 1 }
returns: { type: object, properties: { words: { type: integer } } }`;

const PACK = {
  "word_count.yaml": declaration("word_count"),
  "word_count.py": `import logging, os
print("no newline", end="")
def execute(params):
    logging.info("counting")
    print('{"words": -1}')
    if params["text"] == "raise": raise ValueError("no good")
    words = [word for word in params["text"].split() if len(word) >= params["min_length"]]
    return {"words": "many" if params["text"] == "lie" else len(words), "key": os.environ.get("KEY")}
if __name__ == "__main__": raise SystemExit(3)`,
  "bare.yaml": declaration("bare"),
  "bare.js": `function execute({ text }) { console.log("noise"); return { words: text.split(" ").length, key: process.env.KEY }; }`,
  "exported.yaml": declaration("exported"),
  "exported.mjs": `export async function execute({ min_length }) { process.stdout.write("x"); return { words: min_length }; }`,
  "poem/SKILL.md": "---\nname: poem\ndescription: Writes verse.\n---\nRhyme it.",
};

const run = (page: Page, text: string, trigger: Record<string, unknown> = {}) =>
  page.evaluate(([text, trigger]) => agent.workflows.run(text, trigger), [text, trigger] as const);

function send(page: Page, text: string) {
  return page.evaluate(async (text) => {
    const results: AgentEvent[] = [];
    for await (const event of agent.send(text)) if (event.type === "tool-result") results.push(event);
    return results;
  }, text);
}

test("typed skills, commands, MCP tools and the model are steps; the model calls them too @firefox", async ({
  library: page,
}) => {
  const model = await serveModel("openai", ["A rhyme."]);
  const server = await serveMcp();
  const secrets = { word_count: { KEY: 'hun"ter2' } };
  await startAgent(page, { model: model.config, secrets, mcp: [{ name: "ref", url: server.url }] }, "once");
  expect((await page.evaluate((files) => agent.skills.install(files), PACK)).diagnostics).toEqual([]);

  const text = "it's $(a) {baseDir}/ 字";
  const result = await run(
    page,
    `steps:
  - { skill: word_count, input: { text: {{trigger.text}}, min_length: "2" }, output: python }
  - { skill: bare, input: { text: {{trigger.text}} }, output: bare }
  - { skill: exported, input: { text: a, min_length: {{python.words}} }, output: exported }
  - run: printf '%s|' {{trigger.text}} "<{{python.words}}>"
    output: printed
  - { skill: poem, input: { topic: {{printed}} }, output: poem }
  - { tool: ref__echo, input: { message: {{poem}} }, output: echoed }
  - { skill: word_count, input: { text: raise }, on_failure: continue }
  - { run: sleep 20, timeout: 0.2, on_failure: continue }`,
    { text },
  );
  expect(result.outputs, result.error).toEqual({
    python: { words: 3, key: "***" },
    bare: { words: 4 },
    exported: { words: 3 },
    printed: `${text}|<3>|`,
    poem: "A rhyme.",
    echoed: "Echo: A rhyme.",
  });
  expect(JSON.stringify(model.requests)).toContain("Rhyme it.");
  expect(result.steps[0]?.attempts[0]?.log).toContain("INFO counting");
  expect(result.steps.slice(6).map(({ error }) => error)).toEqual([
    expect.stringContaining("ValueError: no good"),
    expect.stringContaining("time limit of 0.2 s"),
  ]);

  await page.evaluate(() =>
    agent.workflows.save("name: greet\nsteps: [{ run: echo hi {{trigger.who}}, output: said }]"),
  );
  const toolCalls = [
    { name: "word_count", input: { text: "a bb", min_length: "2" } },
    { name: "word_count", input: { text: 5 } },
    { name: "word_count", input: { text: "lie" } },
    { name: "greet", input: { who: "you" } },
  ];
  model.script({ toolCalls }, "Done.");
  expect(await send(page, "Go on")).toMatchObject([
    { output: '{"words":1,"key":"***"}', ranAs: "word_count", log: expect.stringContaining("INFO counting") },
    { isError: true, output: expect.stringContaining('"text"') },
    { isError: true, output: expect.stringContaining('"words"') },
    { output: '{"status":"ok","outputs":{"said":"hi you"}}' },
  ]);
  expect(JSON.stringify(model.requests.at(-1))).toContain("Ignore shorter words");
  const again = await run(page, await page.evaluate(() => agent.workflows.record()));
  expect(again.outputs).toEqual({ step_1: { words: 1, key: "***" } });
  await Promise.all([model.close(), server.close()]);
});

test("the page monitor posts a change once, and keeps one that it could not send", async ({
  library: page,
  site,
}) => {
  let price = 5;
  let hookStatus = 500;
  const posted: string[] = [];
  const shop = await serveCanary((request, response) => {
    const headers = {
      "access-control-allow-origin": "*",
      "access-control-allow-headers": "*",
      "content-type": "text/html",
    };
    request.on("data", (body) => posted.push(String(body)));
    response.writeHead(request.method === "POST" ? hookStatus : 200, headers);
    response.end(`<script>${Math.random()}</script><h1>Tea</h1><p>Costs <b>${price}</b></p>`);
  });
  await startAgent(page, { skills: [`${site.url}skills/`] }, "always");
  const trigger = { url: `${shop.origin}/tea`, webhook: `${shop.origin}/hook` };
  const first = await run(page, "page_monitor", trigger);
  expect(first.outputs, first.error).toEqual({
    page: "Tea\nCosts 5",
    change: { first: true, changed: false, diff: "" },
  });

  price = 6;
  const failed = await run(page, "page_monitor", trigger);
  expect(failed.error).toContain("HTTP Error 500");
  hookStatus = 200;
  const resumed = await page.evaluate(
    ([trigger, resume]) => agent.workflows.run("page_monitor", trigger, { resume }),
    [trigger, failed] as const,
  );
  expect(resumed.status).toBe("ok");
  expect(JSON.parse(posted[1] ?? "")).toEqual({ text: `${trigger.url} has changed: + Costs 6\n- Costs 5` });
  expect(shop.requests.filter(({ url }) => url === "/tea")).toHaveLength(2);
  expect((await run(page, "page_monitor", trigger)).outputs.change).toMatchObject({ changed: false });
  shop.close();
});
