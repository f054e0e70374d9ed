/** The limits that need no sandbox. Those of commands are in tests/limits.spec.ts, shell.spec.ts and node.spec.ts. */
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { serveModel } from "../../tests/support/model-server.ts";
import { zip } from "../../tests/support/package-index.ts";
import { pack, skillMd } from "../../tests/support/sandbox.ts";
import { collect } from "../../tests/support/scripted-agent.ts";
import { listen } from "../../tests/support/site.ts";
import type { Limits } from "../core/limits.ts";
import type { SkillSource } from "../skills/sources.ts";
import type { Agent } from "./api.ts";
import { createAgent } from "./create-agent.ts";

vi.mock("../sandbox/frame.ts", () => ({}));
vi.mock("../sandbox/runtime-files.ts", () => ({}));
vi.mock("../skills/import-worker.ts", async () => {
  const { unpack } = await import("../skills/unpack.ts");
  return { unpackInWorker: (packed, provenance, limits) => unpack(packed, provenance, limits) };
});

const server = await listen(({ url }, response) => {
  const skills = ["a", "b"].map((name) => ({ name, description: "A skill.", files: ["SKILL.md"] }));
  if (url.endsWith(".json")) response.end(JSON.stringify({ skills }));
  else if (url !== "/mute") response.end(skillMd(url.split("/")[1]));
});
afterAll(server.close);

/** Resolves to the refusal's message, or to nothing if the work was done. */
type Attempt = (agent: Agent) => Promise<string | undefined>;

const rejection = (work: Promise<unknown>) =>
  work.then(
    () => undefined,
    ({ message }) => message,
  );
const install =
  (source: SkillSource): Attempt =>
  async ({ skills }) =>
    (await skills.install(source)).diagnostics.find(({ severity }) => severity === "error")?.message;
const send = async ({ send }: Agent, files = {}) =>
  (await collect(send("Go", { files }))).events.find((event) => event.type === "error")?.message;
const runWorkflow: Attempt = async ({ workflows }) => {
  const text = `name: w\nsteps:\n  - { tool: note, for_each: "{{trigger.list}}" }\n${"#".repeat(2000)}`;
  const result = await workflows.run(text, { list: [1, 2, 3] });
  return result.status === "ok" ? undefined : JSON.stringify([result.error, result.diagnostics]);
};
const callThreeTimes: Attempt = async (agent) => {
  const call = { toolCalls: [{ name: "note", input: {} }] };
  const model = await serveModel("openai", [call, call, "Done."]);
  agent.setModel(model.config);
  return send(agent).finally(model.close);
};

const FILES = pack("a", { "one.txt": "x".repeat(5000), "folder/with/a/long/name/two.txt": "x" });
const ARCHIVE = new Blob([zip(FILES)]);
const withFrontMatter = `---\nname: a\ndescription: A skill.\nnotes: ${"x".repeat(2000)}\n---\n`;

const CASES: [Partial<Limits>, Attempt, words: string][] = [
  [{ archiveBytes: 100 }, install(ARCHIVE), "100 B"],
  [{ archiveBytes: 10 }, install(`${server.url}a/SKILL.md`), "10 B"],
  [{ unpackedBytes: 1024 }, install(ARCHIVE), "1 kB"],
  [{ unpackedBytes: 1024 }, install(FILES), "1 kB"],
  [{ archiveEntries: 2 }, install(ARCHIVE), "limit of 2"],
  [{ archiveEntries: 2 }, install(FILES), "limit of 2"],
  [{ indexEntries: 1 }, install(`${server.url}index.json`), "limit of 1 skills"],
  [{ compressionRatio: 2, compressionRatioFloorBytes: 1024 }, install(ARCHIVE), "2 times"],
  [{ skillMdBytes: 1024 }, install({ "SKILL.md": withFrontMatter }), "1 kB"],
  [{ frontMatterBytes: 1024 }, install({ "SKILL.md": withFrontMatter }), "1 kB"],
  [{ pathLength: 20 }, install(FILES), "20 characters"],
  [{ pathLength: 20 }, ({ files }) => rejection(files.write("x".repeat(21), "")), "20 characters"],
  [{ workspaceBytes: 1024 }, ({ files }) => rejection(files.write("a", "é".repeat(600))), "1 kB"],
  [{ workspaceFiles: 1 }, ({ files }) => rejection(files.write("a/b", "")), "limit of 1 files"],
  [{ backupBytes: 10 }, async ({ storage }) => rejection(storage.restore(await storage.backup())), "10 B"],
  [{ workflowBytes: 1024 }, runWorkflow, "1 kB"],
  [{ workflowItems: 2 }, runWorkflow, "limit is 2"],
  [{ steps: 2 }, callThreeTimes, "after 2 steps"],
  [{ repeatedCalls: 2 }, callThreeTimes, "call 2 times"],
];

async function start(limits: Partial<Limits> = {}): Promise<Agent> {
  const note = {
    name: "note",
    description: "Notes.",
    inputSchema: { type: "object" },
    execute: () => "noted",
  };
  const agent = await createAgent({ limits, tools: [note] });
  onTestFinished(agent.dispose);
  return agent;
}

test.each(CASES)(
  "past %j the refusal names the limit, and nothing is kept",
  async (limits, attempt, words) => {
    expect(await attempt(await start())).toBeUndefined();
    const agent = await start(limits);
    expect(await attempt(agent)).toContain(words);
    expect([await agent.skills.list(), await agent.files.list()]).toEqual([[], []]);
  },
);

test("a server that never answers fails at mcpConnectMs", async () => {
  const { mcp } = await start({ mcpConnectMs: 200 });
  const { problem } = await mcp.add({ name: "mute", url: `${server.url}mute` });
  expect(problem?.message).toContain("0.2 s");
});

test("a file past a limit is refused unread", async () => {
  const file = new File([ARCHIVE], "large.zip");
  const reads = (["arrayBuffer", "stream", "slice"] as const).map((name) => vi.spyOn(file, name));
  const agent = await start({ workspaceBytes: 100, archiveBytes: 100 });
  expect(await send(agent, [file])).toContain("100 B");
  expect(await rejection(agent.files.write("a", file))).toContain("100 B");
  expect(await install(file)(agent)).toContain("100 B");
  expect(reads.flatMap(({ mock }) => mock.calls)).toEqual([]);
});
