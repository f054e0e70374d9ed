import { expect, onTestFinished, test, vi } from "vitest";
import { type Reply, serveModel } from "../../tests/support/model-server.ts";
import { DEFAULT_LIMITS } from "../core/limits.ts";
import { listZip } from "../files/archives/zip.ts";
import { defineSkill } from "../skills/define.ts";
import type { AgentOptions } from "./api.ts";
import { createAgent } from "./create-agent.ts";

// The sandbox needs a browser, and never starts here.
vi.mock("../sandbox/frame.ts", () => ({}));
vi.mock("../sandbox/runtime-files.ts", () => ({}));

const skill = (name: string, description: string, files = {}) =>
  defineSkill({ name, description, instructions: "Answer in one line.", files });
const text = (bytes: Uint8Array) => new TextDecoder().decode(bytes);

async function start(options: AgentOptions = {}, replies?: Reply[]) {
  const server = replies && (await serveModel("openai", replies));
  const agent = await createAgent({ ...options, model: server?.config, limits: { modelRetries: 0 } });
  onTestFinished(async () => void (await Promise.all([agent.dispose(), server?.close()])));
  const names = async () => (await agent.skills.list()).map(({ name }) => name);
  return { agent, studio: await agent.studio(), server, names };
}

test("a save makes a version and installs it, and a restore loses nothing", async () => {
  const { agent, studio, names } = await start();
  const draft = await studio.drafts.create({ template: "prompt", name: "plain" });
  await draft.write("SKILL.md", "---\nname: simple\ndescription: Second.\n---\n");
  expect(await draft.info()).toMatchObject({ name: "simple", skill: "plain", unsaved: true });
  expect((await draft.save()).version.number).toBe(2);
  expect((await draft.save()).version.number).toBe(2);
  expect(await names()).toEqual(["simple"]);

  await draft.write("SKILL.md", "---\nname: simple\ndescription: Third.\n---\n");
  expect(await draft.save()).toMatchObject({ diagnostics: [] });
  expect(await agent.skills.list()).toMatchObject([{ name: "simple", description: "Third." }]);

  await draft.write("notes.md", "unsaved");
  expect((await draft.restore(1)).version.number).toBe(5);
  expect(await names()).toEqual(["plain"]);
  const [added] = await draft.diff(3, 4);
  expect([added?.path, added?.before, await added?.after?.text()]).toEqual([
    "notes.md",
    undefined,
    "unsaved",
  ]);
  expect(await draft.diff(1)).toEqual([]);

  await studio.drafts.remove(draft.id);
  expect([await names(), await studio.drafts.list()]).toEqual([[], []]);
  await expect(draft.write("a", "b")).rejects.toMatchObject({ code: "no-such-draft" });
});

test("a version that cannot load is kept, and the last good one stays installed", async () => {
  const { studio } = await start();
  const draft = await studio.drafts.create({ template: "prompt", name: "plain" });
  await draft.write("SKILL.md", "---\nname: half");
  expect((await draft.save()).diagnostics).toMatchObject([{ severity: "error", path: "SKILL.md" }]);
  expect(await draft.info()).toMatchObject({ name: "plain", skill: "plain", unsaved: false });
});

test("a draft never replaces or removes a skill of the user's", async () => {
  const { agent, studio, names } = await start();
  await agent.skills.install(skill("bills", "Totals invoices.", { "a.txt": "A" }));
  await expect(studio.drafts.create({ template: "js", name: "bills" })).rejects.toMatchObject({
    code: "name-taken",
  });
  await expect(studio.drafts.create({ template: "js", name: "My Bills" })).rejects.toMatchObject({
    code: "name-invalid",
  });
  const draft = await studio.drafts.create({ fork: "bills" });
  expect([await names(), text(await draft.read("a.txt"))]).toEqual([["bills", "bills-copy"], "A"]);
  for (const main of [
    await agent.skills.read("bills", "SKILL.md"),
    "---\nname: bills\ndescription: Other.\n---\n",
  ]) {
    await draft.write("SKILL.md", main);
    await draft.save();
  }
  await studio.drafts.remove(draft.id);
  expect(await agent.skills.list()).toMatchObject([{ name: "bills", description: "Totals invoices." }]);
});

test("files move and go, and paths that an import would change are refused", async () => {
  const { studio } = await start();
  const draft = await studio.drafts.create({ template: "python", name: "count" });
  await draft.move("scripts", "bin");
  await draft.remove("evals");
  for (const path of ["../a", "/a", "a\\b", "a/", "", ".DS_Store", "skill.md", "bin", "bin/count.py/a"])
    await expect(draft.write(path, "x"), path).rejects.toThrow();
  await expect(draft.move("bin/count.py", "SKILL.md")).rejects.toMatchObject({ code: "path-conflict" });
  await expect(draft.remove("SKILL.md")).rejects.toMatchObject({ code: "bad-path" });
  expect((await draft.list()).map(({ path }) => path)).toEqual(["SKILL.md", "bin/count.py"]);
});

test("an export holds every byte, under the skill's name", async () => {
  const { studio } = await start();
  const draft = await studio.drafts.create({ template: "prompt", name: "plain" });
  const files = {
    "资料/é.bin": Uint8Array.from({ length: 256 }, (_, at) => at),
    "run.sh": "#!/bin/sh\r\n",
    "bom.txt": "\uFEFFa",
    empty: "",
  };
  for (const [path, data] of Object.entries(files)) await draft.write(path, data);
  await draft.save();
  for (const file of [await draft.export("skill"), await studio.export("plain", "skill")]) {
    const items = await listZip(file, DEFAULT_LIMITS);
    expect([file.name, items.size]).toEqual(["plain.skill", 6]);
    for (const { path } of await draft.list())
      expect(items.get(`plain/${path}`)).toEqual({
        kind: "file",
        bytes: await draft.read(path),
        executable: path === "run.sh",
      });
  }
});

test("overlap names the rival and its words, and the exclusion does not draw the rival's requests", async () => {
  const rival = skill("pdf-forms", "Fills in signature fields. Use for PDF documents and their pages.");
  const { studio } = await start({ skills: [rival, skill("weather", "Gives forecasts.")] });
  const draft = await studio.drafts.create({ template: "prompt", name: "merge" });
  const describe = async (more: string) => {
    await draft.write(
      "SKILL.md",
      `---\nname: merge\ndescription: Joins PDF documents and pages. ${more}\n---\n`,
    );
    await draft.save();
  };
  await describe("");
  const overlap = await studio.overlap("merge");
  expect(overlap).toMatchObject([{ skill: "pdf-forms", words: ["pdf", "documents", "pages"] }]);
  await describe(overlap[0]?.exclusion ?? "");
  const cases = [{ query: "Fill in the signature fields", should_trigger: false }];
  expect((await studio.triggers("merge", { cases })).results).toMatchObject([
    { outcome: "quiet", chosen: ["pdf-forms"], words: [] },
  ]);
});

test("a model's failure is no miss, no tool runs, and no conversation is left", async () => {
  const execute = vi.fn();
  const tools = [
    { name: "send_mail", description: "Sends mail.", inputSchema: { type: "object" as const }, execute },
  ];
  const { agent, studio } = await start({ skills: [skill("bills", "Totals invoices.")], tools }, [
    { toolCalls: [{ name: "load_skill", input: { skill_name: "bills" } }] },
    "No idea.",
    { toolCalls: [{ name: "send_mail", input: {} }] },
  ]);
  const cases = [true, true, false, true].map((should_trigger) => ({
    query: "Who owes me?",
    should_trigger,
  }));
  const report = await studio.triggers("bills", { cases, against: "model" });
  expect(report.results.map(({ outcome }) => outcome)).toEqual(["hit", "miss", "quiet", "error"]);
  expect(report).toMatchObject({ passed: false, hitRate: 0.5, falseAlarmRate: 0, errors: 1 });
  expect(execute).not.toHaveBeenCalled();
  expect(await agent.conversations.list()).toHaveLength(1);
});

test("evals run with and without the skill, and a failed run counts in no rate", async () => {
  const evals = [
    { id: 1, prompt: "Total my invoices", files: ["evals/in.csv"], assertions: ["It says 7"] },
    { id: 2, prompt: "Total them again", files: ["evals/gone.csv"], expected_output: "7" },
  ];
  const grade = (passed: boolean) => ({
    toolCalls: [{ name: "grade", input: { evidence: "The answer", passed } }],
  });
  const files = { "evals/evals.json": JSON.stringify({ evals }), "evals/in.csv": "amount\n7\n" };
  const { studio, server } = await start({ skills: [skill("bills", "Totals invoices.", files)] }, [
    "7",
    grade(true),
    "8",
    grade(false),
  ]);
  expect(await studio.evals("bills")).toMatchObject({
    passRate: { withSkill: 1, withoutSkill: 0 },
    errors: 2,
    results: [
      { withSkill: { answer: "7" }, withoutSkill: { answer: "8" } },
      { withSkill: { error: expect.stringContaining("gone.csv") } },
    ],
  });
  const [withSkill, , without] = server?.requests.map(({ body }) => JSON.stringify(body)) ?? [];
  expect(withSkill).toContain("Answer in one line.");
  expect(without).toContain("in.csv");
  expect(without).not.toMatch(/bills|Answer in one line/);
});

test("a malformed test file is refused with its place", async () => {
  const { studio } = await start({
    skills: [skill("bills", "Totals.", { "evals/triggers.json": '\uFEFF[{"query":"a"}]' })],
  });
  await expect(studio.triggers("bills")).rejects.toThrow("evals/triggers.json, case 1, should_trigger:");
});
