import { strToU8, zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { call, type Step, scriptedAgent, skillOf } from "../../tests/support/scripted-agent.ts";
import { sentToModel } from "../agent/sent.ts";
import type { ModelRequest } from "../core/model.ts";
import { estimateTokens } from "../routing/tokens.ts";

const script = (about: string, more = "") => `import argparse
p = argparse.ArgumentParser(description="${about}")
p.add_argument("file")
p.add_argument("--encoding")
${more}
p.parse_args()`;

const sources = {
  "scripts/total.py": script("Adds up sales.", 'p.add_argument("--region")'),
  "scripts/forecast.py": script("Predicts next quarter."),
};
const sales = skillOf("sales", {
  description: "Add up or forecast sales from a table.",
  body: "Run scripts/total.py or scripts/forecast.py.",
  files: ["SKILL.md", ...Object.keys(sources)],
  sources,
});
const fillers = Array.from({ length: 1000 }, (_, index) =>
  skillOf(`filler-${index}`, {
    description: `Prints weekly report number ${index}. ${"It is thorough. ".repeat(30)}`,
  }),
);
const small = { skills: [sales, ...fillers.slice(0, 50)], contextTokens: 4096 };
const files = { "may.csv": "\ufeffregion,amount\r\n\r\nnorth,19\r\nhunter2,23\r\neast,1\r\nwest,2\r\n" };
const total = call("total", { file: "may.csv" });
const names = (request?: ModelRequest) => request?.callable?.map(({ name }) => name);

describe("a small model", () => {
  test("needs two calls for a one-script task, and can only ask for what exists", async () => {
    const { ask, requests, commands } = await scriptedAgent([[total], ["42"]], small);
    const { events, text } = await ask("Add up my sales for one region", { files });
    expect(events.slice(1, 3)).toMatchObject([
      { type: "ranking", contenders: ["sales"], skills: [{ words: ["add", "sales"] }] },
      { type: "skill", name: "sales", ranked: true },
    ]);
    expect(requests[0]).toMatchObject({ toolChoice: "required", tools: { length: 6 } });
    expect(names(requests[0])).toEqual(["total"]);
    expect(requests[0]?.callable?.[0]?.inputSchema.properties).toEqual({
      file: { type: "string", enum: ["may.csv"] },
      region: { type: "string" },
    });
    expect(JSON.stringify(requests[0]?.prompt)).toContain(
      "region,amount\\nnorth,19\\n***,23\\neast,1\\n</file_start>",
    );
    expect(commands).toMatchObject([{ command: "/skills/sales/scripts/total.py may.csv", skill: "sales" }]);
    expect([text, requests.length]).toEqual(["42", 2]);
  });

  test.each([
    ["Add up my sales", {}, "none"],
    ["Add up my sales", { exitCode: 1, stdout: "Row 1: bad\nRow 2: bad\nTotal: 2" }, "none"],
    ["Add up my sales, then mail them", {}, undefined],
    ["Add up my sales and divide by 12", {}, undefined],
  ])("after %j gave %j, has the tool choice %s", async (text, result, choice) => {
    const { ask, requests } = await scriptedAgent([[total], ["42"]], { ...small, exec: () => result });
    await ask(text, { files });
    expect(requests[1]?.toolChoice).toBe(choice);
  });

  test("gets one repair, and then has to answer", async () => {
    const steps: Step[] = [[call("total", { fil: "x" })], [total], ["It failed."]];
    const { ask, requests } = await scriptedAgent(steps, { ...small, exec: () => ({ exitCode: 2 }) });
    await ask("Add up my sales", { files });
    expect(requests.map(({ toolChoice }) => toolChoice)).toEqual(["required", "required", "none"]);
  });

  test("is not made to run a script whose input is missing", async () => {
    const { ask, requests } = await scriptedAgent([["Attach a table."]], small);
    await ask("Add up my sales");
    expect(requests[0]?.toolChoice).toBeUndefined();
  });

  test("picks between skills that the ranking cannot tell apart", async () => {
    const twin = { ...sales, name: "takings", dir: "/skills/takings" };
    const skills = [{ ...sales, name: "income" }, twin];
    const steps: Step[] = [[call("load_skill", { skill_name: "takings" })], [total], ["42"]];
    const { ask, requests, commands } = await scriptedAgent(steps, { skills, contextTokens: 4096 });
    await ask("Add up my sales", { files });
    expect(requests[0]?.callable).toMatchObject([
      { inputSchema: { properties: { skill_name: { enum: ["income", "takings"] } } } },
    ]);
    expect(commands[0]?.skill).toBe("takings");
  });

  test("is shown where the attachment goes when a script's arguments are unknown", async () => {
    const sources = { "scripts/check.py": '"""Checks a diagram."""\nimport sys\nprint(sys.argv[1])' };
    const files = ["SKILL.md", "scripts/check.py"];
    const skills = [
      skillOf("diagram", { description: "Check a diagram.", body: "check.py", files, sources }),
    ];
    const { ask, requests } = await scriptedAgent([["Fine."]], { ...small, skills });
    await ask("Check this diagram", { files: { "flow.xml": "<a/>" } });
    expect(requests[0]?.callable?.[0]?.inputSchema.properties?.args).toMatchObject({
      description: 'Command-line arguments, such as ["flow.xml"]',
    });
  });

  test("has to choose after two searches that found skills", async () => {
    const searches = ["zzz", "sales", "report"].map((query): Step => [call("search_skills", { query })]);
    const { ask, requests } = await scriptedAgent([...searches, ["None."]], small);
    await ask("Hello");
    expect(requests.map((it) => names(it)?.includes("search_skills"))).toEqual([true, true, true, false]);
  });

  test("may still call the tools that it was not told of", async () => {
    const run = call("run_skill_script", { skill_name: "sales", script_name: "scripts/forecast.py" });
    const { ask } = await scriptedAgent([[run, call("execute_python", { path: "a.py" })], ["Done"]], small);
    expect((await ask("Add up my sales", { files })).results).toMatchObject([
      { isError: false },
      { isError: false },
    ]);
  });

  test("follows a skill of 70,000 tokens for 100 turns, and most prompts extend the one before", async () => {
    const sections = Array.from(
      { length: 400 },
      (_, index) =>
        `## Step ${index}\n\`\`\`\n# not a heading\n\`\`\`\n${"Some ordinary advice. ".repeat(32)}\n`,
    );
    sections[333] = "## Neap tides\nHalve the range.\n";
    const body = `Use the moon.\n${sections.join("")}`;
    expect(estimateTokens(body)).toBeGreaterThan(70_000);
    const read = call("read_skill_resource", {
      skill_name: "tides",
      resource_name: "SKILL.md",
      section: "Step 398",
    });
    const steps = Array.from(
      { length: 100 },
      (_, index): Step => [`Answer ${index}. ${"More. ".repeat(20)}`],
    );
    const { ask, chat, requests, prompt } = await scriptedAgent([[read], ...steps], {
      skills: [skillOf("tides", { description: "Tide tables.", body })],
      contextTokens: 4096,
    });
    expect((await ask("Neap tide tables, please")).results[0]?.output).toMatch(/^## Step 398\n/);
    for (let turn = 1; turn < 100; turn++) expect((await ask(`And on day ${turn}?`)).reason).toBe("complete");
    expect(prompt()).toMatch(/Use the moon.*Halve the range.*on day 99/);

    const events = await chat.events();
    const kept = events.flatMap((event) => (event.type === "model-call" ? event.sent.keptMessages : []));
    const breaks = requests.slice(1).filter((_, index) => kept[index + 1] !== requests[index]?.prompt.length);
    expect(breaks.length).toBeLessThan(10);
    expect(sentToModel(events)).toEqual(requests.map(({ signal, ...sent }) => sent));
    expect(JSON.stringify(events).length).toBeLessThan(JSON.stringify(requests).length / 4);
  }, 60_000);
});

describe.each([4096, 200_000])("with 1,000 skills and %i tokens", (contextTokens) => {
  const start = (steps: Step[]) => scriptedAgent(steps, { skills: [sales, ...fillers], contextTokens });

  test.each(["Hello", "你好，谢谢", "What is the capital of the periodic table's home country?"])(
    "%j loads nothing",
    async (text) => {
      const { ask, requests } = await start([["Hi"]]);
      expect((await ask(text)).events.map(({ type }) => type)).not.toContain("skill");
      expect(requests[0]?.toolChoice).toBeUndefined();
    },
  );

  test("the list takes at most 600 tokens, and search reaches the others", async () => {
    const { ask, requests } = await start([[call("search_skills", { query: "filler 777" })], ["Hi"]]);
    const { results } = await ask("Something thorough");
    const sent = JSON.stringify(requests[0]?.prompt);
    expect(sent).toContain("- filler-");
    expect(estimateTokens(sent.slice(sent.indexOf("Many skills")))).toBeLessThan(600);
    expect(results[0]?.output).toMatch(/^- filler-777:/);
  });
});

test("a large model keeps every tool, and gets a preloaded skill again if it asks", async () => {
  const load = call("load_skill", { skill_name: "sales" });
  const { ask, requests } = await scriptedAgent([[load], [load], ["Done"]], { skills: [sales] });
  const { results } = await ask("Add up my sales", { files });
  expect(JSON.stringify(requests[0]?.prompt)).toContain("Run scripts/total.py");
  expect(requests[0]?.tools).toHaveLength(10);
  expect(requests[0]?.callable).toBeUndefined();
  expect(results.map(({ alreadyLoaded }) => alreadyLoaded)).toEqual([undefined, true]);
});

test("a workbook is described by its sheets and first rows, and a damaged one says so", async () => {
  const rows = Array.from(
    { length: 9000 },
    (_, row) => `<row r="${row + 2}"><c r="B${row + 2}"><v>${row}</v></c></row>`,
  );
  const parts = {
    "xl/workbook.xml":
      '<workbook><sheets><sheet name="R&amp;D" r:id="rId7"/><sheet name="空" r:id="rId8"/></sheets></workbook>',
    "xl/_rels/workbook.xml.rels":
      '<Relationships><Relationship Id="rId7" Target="/xl/worksheets/a.xml"/></Relationships>',
    "xl/sharedStrings.xml": "<sst><si><r><t>Na</t></r><r><t>me</t></r></si></sst>",
    "xl/worksheets/a.xml": `<worksheet><dimension ref="A1:B9001"/><row><c r="A1" t="s"><v>0</v></c><c r="B1" t="inlineStr"><is><t>&#x6570;</t></is></c></row>${rows.join("")}`,
  };
  const book = zipSync(Object.fromEntries(Object.entries(parts).map(([path, xml]) => [path, strToU8(xml)])));
  const { ask } = await scriptedAgent([["Seen"]]);
  const { events } = await ask("Look", {
    files: { "Book.XLSX": book, "bad.xlsx": "no zip", "a.png": new Uint8Array(9) },
  });
  expect(events.find((event) => event.type === "hint")?.text).toMatch(
    /Sheets: R&D, 空\nSheet "R&D" \(A1:B9001\):\nName \| 数\n \| 0\n \| 1\n \| 2\n.*bad\.xlsx.*damaged[^<]*<\/file_start>$/s,
  );
});
