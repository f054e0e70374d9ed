import type { Page } from "@playwright/test";
import { strToU8, zipSync } from "fflate";
import type { Agent, AgentEvent, AgentOptions } from "../src/index.ts";
import { test as base, expect, openLibrary } from "./support/fixtures.ts";
import { FORMATS, type ModelServer, serveModel } from "./support/model-server.ts";

declare const agent: Agent;

const test = base.extend<{ serve: typeof serveModel }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  serve: async ({}, use) => {
    const servers: ModelServer[] = [];
    await use(async (...args) => {
      const server = await serveModel(...args);
      servers.push(server);
      return server;
    });
    await Promise.all(servers.map((server) => server.close()));
  },
});

const SALES_SKILL = {
  "sales-total/SKILL.md": `---
name: sales-total
description: Adds up the sales in a CSV file.
---
Run \`python scripts/total.py FILE -o total.txt\`. See references/columns.md.`,
  "sales-total/references/columns.md": "The second column is the amount.",
  "sales-total/scripts/total.py": `import argparse, csv, pathlib
parser = argparse.ArgumentParser()
parser.add_argument("file")
parser.add_argument("-o")
args = parser.parse_args()
total = sum(int(row[1]) for row in csv.reader(open(args.file, encoding="utf-8")))
pathlib.Path(args.o).write_text(str(total))
print("Total:", total)`,
};

function start(page: Page, options: AgentOptions): Promise<void> {
  return page.evaluate(
    `skilltab.createAgent(${JSON.stringify(options)}).then((made) => { window.agent = made; })`,
  );
}

function install(page: Page, files: Record<string, string>) {
  const zip = zipSync(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, strToU8(text)])));
  return page.evaluate((bytes) => agent.skills.install(new Blob([new Uint8Array(bytes)])), [...zip]);
}

/** With no text, resumes. */
async function ask(page: Page, text?: string, files?: Record<string, string>) {
  const events = (await page.evaluate(
    async ({ text, files }) => {
      const seen: unknown[] = [];
      const turn = text ? agent.send(text, { files }) : agent.conversations.current.resume();
      for await (const event of turn) seen.push(event);
      return seen;
    },
    { text, files },
  )) as AgentEvent[];
  return {
    text: events.map((event) => (event.type === "text" ? event.text : "")).join(""),
    results: events.filter((event) => event.type === "tool-result"),
    problems: events.flatMap((event) => ("code" in event ? `${event.type} ${event.code}` : [])),
    done: events.at(-1),
  };
}

const calling = (name: string, input: unknown) => ({ toolCalls: [{ name, input }] });

for (const format of FORMATS) {
  const tag = format === "openai" ? " @firefox" : "";

  test(`${format}: answers from a zipped skill's script, and goes on after a reload${tag}`, async ({
    library: page,
    site,
    serve,
  }) => {
    const skill_name = "sales-total";
    const model = await serve(format, [
      { reasoning: "A skill fits.", ...calling("load_skill", { skill_name }) },
      calling("read_skill_resource", { skill_name, resource_name: "references/columns.md" }),
      calling("run_skill_script", {
        skill_name,
        script_name: "scripts/total.py",
        args: ["五月 takings.txt", "-o", "total.txt"],
      }),
      ({ last }) => `The script says: ${last.split("\n")[0]}`,
    ]);
    await start(page, { model: model.config, storage: "story" });
    expect(await install(page, SALES_SKILL)).toMatchObject({
      installed: [{ name: skill_name }],
      diagnostics: [],
    });

    const first = await ask(page, "How did May go?", { "五月 takings.txt": "tea,19\ncake,23\n" });
    expect(first).toMatchObject({
      text: "The script says: Total: 42",
      problems: [],
      done: { reason: "complete" },
    });
    expect(first.results[2]).toMatchObject({ isError: false, changed: ["total.txt"] });
    const [catalogue, instructions, resource] = model.requests.map(({ body }) => JSON.stringify(body));
    expect(catalogue).toMatch(/Adds up the sales/);
    expect(catalogue).toMatch(/五月 takings\.txt.*tea,19/);
    expect(catalogue).not.toContain("total.py");
    expect(instructions).toContain("python scripts/total.py FILE");
    expect(instructions).not.toContain("second column");
    expect(resource).toContain("second column");

    await openLibrary(page, site);
    await start(page, { model: model.config, storage: "story" });
    expect(
      await page.evaluate(async () => new TextDecoder().decode(await agent.files.read("total.txt"))),
    ).toBe("42");
    model.script(
      calling("bash", { command: "python scripts/total.py gone.csv -o x" }),
      "That file is missing.",
    );
    const second = await ask(page, "And gone.csv?");
    expect(second.results).toMatchObject([
      { isError: true, exitCode: 1, output: expect.stringContaining("FileNotFoundError") },
    ]);
    expect(second.done).toMatchObject({ reason: "complete" });
    expect(model.requests.at(-1)?.messages.map(({ text }) => text)).toContain(first.text);
  });

  test(`${format}: a bad key, CORS, 429 and a cut stream lose no message`, async ({
    library: page,
    serve,
  }) => {
    const model = await serve(format, [
      { fail: "rate-limit", retryAfterSeconds: 0 },
      { text: "The first half, ", cut: "close" },
      "and the second.",
    ]);
    const closed = await serve(format, [], { cors: false });
    const use = (config: ModelServer["config"]) => page.evaluate((config) => agent.setModel(config), config);

    await start(page, {});
    expect((await ask(page, "One")).problems).toEqual(["error no-model"]);
    await use({ ...model.config, apiKey: "wrong" });
    expect((await ask(page, "Two")).problems).toEqual(["error model-auth"]);
    await use(closed.config);
    expect((await ask(page, "Three")).problems).toEqual(["error model-cors"]);
    await use(model.config);
    expect(await ask(page)).toMatchObject({
      problems: ["retry model-rate-limit", "retry model-stream-cut"],
      text: "The first half, and the second.",
      done: { reason: "complete" },
    });
    expect(model.requests[0]?.last).toBe("One\n\nTwo\n\nThree");
  });
}

test("a meeting-notes skill that only names its script's path works as it stands", async ({
  library: page,
  serve,
}) => {
  const path = "meeting-notes/scripts/GetMeetingNotes.py";
  const model = await serve("openai", [
    calling("load_skill", { skill_name: "meeting-notes" }),
    ({ last }) => calling("execute_python", { path: /\]\((.+?)\)/.exec(last)?.[1] }),
    ({ last }) => last,
  ]);
  const skill = {
    "meeting-notes/SKILL.md": `---\nname: meeting-notes\ndescription: Gets the meeting notes.\n---\n[GetMeetingNotes.py](${path})\n\nPass this path to the execute_python tool.`,
    [path]: 'print("Ship on", "friday".title())',
  };
  await start(page, { model: model.config, skills: [skill] });
  expect((await ask(page, "Get my meeting notes")).text).toBe("Ship on Friday");
});

test("Stop kills a running script, a reload cuts a stream, and the chat goes on", async ({
  library: page,
  site,
  serve,
}) => {
  const model = await serve("anthropic", [
    calling("execute_python", { code: "open('half.txt', 'w').close()\nwhile True: pass" }),
    { text: "Half a reply", cut: "hang" },
    "Still here.",
  ]);
  await start(page, { model: model.config, storage: "stop" });
  const stopped = await page.evaluate(async () => {
    await agent.exec("python -c pass");
    const stop = new AbortController();
    let reason = "";
    for await (const event of agent.send("Spin", { signal: stop.signal })) {
      if (event.type === "tool-call") setTimeout(() => stop.abort(), 500);
      if (event.type === "done") reason = event.reason;
    }
    return {
      reason,
      files: await agent.files.list(),
      after: (await agent.exec("python -c 'print(1)'")).stdout,
    };
  });
  expect(stopped).toEqual({ reason: "aborted", files: [], after: "1\n" });

  await page.evaluate(() => void agent.send("Talk")[Symbol.asyncIterator]().next());
  const other = await page.context().newPage();
  await openLibrary(other, site);
  await start(other, { model: model.config, storage: "stop" });
  const tail = () =>
    other.evaluate(async () => JSON.stringify((await agent.conversations.current.events()).slice(-2)));
  await expect.poll(tail).toMatch(/Half a reply.*interrupted/);
  await page.close();
  expect((await ask(other, "Hello?")).text).toBe("Still here.");
});

test("options are checked, and a disposed agent leaves no frame and refuses work", async ({
  library: page,
}) => {
  await expect(start(page, { limits: { step: 3 } as never })).rejects.toThrow(/no limit "step"/);
  await start(page, { skills: [SALES_SKILL, { "readme.txt": "No skill here." }] });
  expect(await page.evaluate(() => agent.diagnostics)).toMatchObject([{ severity: "error" }]);
  expect(await page.evaluate(() => agent.skills.rank("sum my sales"))).toMatchObject([
    { name: "sales-total" },
  ]);
  await page.evaluate(() => agent.skills.remove("sales-total"));
  expect(await page.evaluate(() => agent.skills.rank("sum my sales"))).toEqual([]);

  await page.evaluate(() => agent.dispose());
  await expect(page.locator("iframe")).toHaveCount(0);
  await expect(page.evaluate(() => agent.exec("true"))).rejects.toThrow(/disposed/);
  expect((await ask(page, "Hi")).problems).toEqual(["error disposed"]);
});

test("a small model's typed call runs the clear winner's script, among skills indexed in a worker", async ({
  library: page,
  site,
  serve,
}) => {
  const model = await serve("openai", [
    calling("total", { file: "may.csv", o: "sum.txt" }),
    ({ last }) => last,
  ]);
  const options = { model: { ...model.config, contextTokens: 4096 }, storage: "small" };
  await start(page, options);
  const others = Array.from({ length: 40 }, (_, index) => [
    `other-${index}/SKILL.md`,
    `---\nname: other-${index}\ndescription: Chore ${index}.\n---\n${"Sweep the floor. ".repeat(200)}`,
  ]);
  await install(page, { ...SALES_SKILL, ...Object.fromEntries(others) });
  const indexers: string[] = [];
  page.on("worker", (worker) => indexers.push(...(worker.url().match(/ranking/) ?? [])));

  const { text } = await ask(page, "Add up my sales into sum.txt", { "may.csv": "tea,19\ncake,23\n" });
  expect(text).toMatch(/^Total: 42/);
  expect(model.requests).toHaveLength(2);
  expect(indexers).toHaveLength(1);

  await openLibrary(page, site);
  await start(page, options);
  expect(await page.evaluate(() => agent.skills.rank("sweep"))).toHaveLength(40);
  expect(indexers).toHaveLength(1);
  const notAModel = () => agent.skills.setEmbeddings({ source: new Blob(["<html>"]) });
  await expect(page.evaluate(notAModel)).rejects.toThrow(/not a GGUF model/);
});
