/**
 * Runs the frozen tasks with a real model behind llama-server. See docs/harness.md.
 *
 * The loop runs here, so that it can be given that engine; the library, its ranking and the sandbox are the built
 * site's, in Chromium. Each result is appended as it comes, and a task that has one is not run again.
 */
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { parseArgs } from "node:util";
import { chromium, type Page } from "@playwright/test";
import { attach } from "../../src/agent/attachments.ts";
import { EventLog, loadedSkills } from "../../src/agent/event-log.ts";
import { Turn } from "../../src/agent/turn.ts";
import type { AgentEvent } from "../../src/core/events.ts";
import type { ExecResult } from "../../src/core/exec.ts";
import { DEFAULT_LIMITS } from "../../src/core/limits.ts";
import type { Model, ModelRequest } from "../../src/core/model.ts";
import type { Skill } from "../../src/core/skill.ts";
import { Workspace } from "../../src/files/workspace.ts";
import type { Services } from "../../src/runtime/services.ts";
import { MemoryStore } from "../../src/storage/memory-store.ts";
import { readScripts } from "../../src/tools/scripts/index.ts";
import type { SkillReader, Workbench } from "../../src/tools/toolkit.ts";
import { chromiumLaunch } from "../../tests/support/browsers.ts";
import { llamaServerModel } from "../../tests/support/gguf/llama-server.ts";
import { serveSite } from "../../tests/support/site.ts";
import { inPage, startAgent } from "../harness.ts";
import { CLIENTS } from "./clients.ts";
import { report } from "./report.ts";
import {
  attachmentsOf,
  filesOf,
  isFinished,
  type Result,
  type Run,
  skillFolders,
  TASKS,
  type Task,
} from "./task.ts";

/** For both clients. A task is judged by the script that ran, so a long answer would only cost time. */
const REPLY_TOKENS = 128;
const limits = { ...DEFAULT_LIMITS, steps: 6, modelSilenceMs: 3_600_000 };
const NO_OUTSIDE_TOOLS: object = { registry: { list: async () => [] }, mcp: { list: () => [] } };
const json = JSON.stringify;

const { values: options } = parseArgs({
  options: {
    server: { type: "string" },
    corpus: { type: "string", default: process.env.SKILLTAB_CORPUS },
    results: { type: "string", default: "task-results.jsonl" },
    clients: { type: "string", default: "skilltab,plain" },
    /** `tuning`, `aside`, or ids with commas between. */
    only: { type: "string" },
  },
});

function readResults(): Result[] {
  const text = existsSync(options.results) ? readFileSync(options.results, "utf8") : "";
  return text.split("\n").flatMap((line) => (line ? JSON.parse(line) : []));
}

function isChosen({ id, keptAside }: Task): boolean {
  return (
    options.only?.split(",").some((word) => word === id || word === (keptAside ? "aside" : "tuning")) ?? true
  );
}

async function libraryOf(page: Page): Promise<SkillReader> {
  const skills = await inPage<Skill[]>(page, "return agent.skills.list()");
  const text = (name: string, path: string) =>
    inPage<string | undefined>(
      page,
      `return agent.skills.read(${json(name)}, ${json(path)}).then((bytes) => new Blob([bytes]).text(), () => {})`,
    );
  return {
    list: async () => skills,
    body: async (name) => ((await text(name, "SKILL.md")) ?? "").replace(/^\s*---.*?\n---\s*/s, ""),
    read: (name, path) =>
      text(name, path).then((found) => (found === undefined ? undefined : new Blob([found]))),
  };
}

/** Commands run in the page, with the workspace's files copied there and back. */
function benchOf(page: Page, workspace: Workspace, turn: Turn, runs: Run[]): Workbench {
  return {
    limits,
    mask: (text) => text,
    withFiles: (job) => job(workspace),
    async exec(command, { skill = loadedSkills(turn.events).at(-1) }) {
      const files = await Promise.all(
        workspace.list().map(async ({ path }) => [path, await workspace.read(path).text()]),
      );
      const { written, ...result } = await inPage<ExecResult & { written: [string, string][] }>(
        page,
        `for (const [path, text] of ${json(files)}) await agent.files.write(path, text);
        const result = await agent.exec(${json(command)}, ${json({ skill })});
        const paths = result.changed.filter((path) => !result.removed.includes(path));
        const written = paths.map(async (path) => [path, await new Blob([await agent.files.read(path)]).text()]);
        return { ...result, written: await Promise.all(written) };`,
      );
      await workspace.write(written);
      runs.push({ command, ...result });
      return result;
    },
  };
}

/** The tokens that a request shares with any other of the same client: those before the user's message. */
async function prefixTokens(model: Model, { prompt, tools }: ModelRequest): Promise<number> {
  const empty = { role: "user" as const, content: [{ type: "text" as const, text: "." }] };
  for await (const part of model.stream({
    prompt: [...prompt.slice(0, 1), empty],
    tools,
    maxOutputTokens: 1,
  })) {
    if (part.type === "finish") return part.usage.inputTokens ?? 0;
  }
  return 0;
}

async function runAll(server: string, corpus: string, page: Page): Promise<void> {
  const folders = skillFolders(corpus);
  const failures = await inPage<unknown[]>(
    page,
    `const files = Object.entries(${json(filesOf(folders))}).map(([path, data]) => [path, Uint8Array.fromBase64(data)]);
    const { diagnostics } = await agent.skills.install(Object.fromEntries(files));
    return diagnostics.filter(({ severity }) => severity === "error");`,
  );
  if (failures.length > 0) throw new Error(json(failures));
  const library = await libraryOf(page);
  const skills: Services["skills"] = {
    rank: (query) => inPage(page, `return agent.skills.rank(${json(query)})`),
    scripts: async (name) =>
      readScripts((await library.list()).find((skill) => skill.name === name) as Skill, library),
  };
  const name = basename((await (await fetch(new URL("props", server))).json()).model_path, ".gguf");
  const done = new Set(readResults().map(({ model, client, id }) => json([model, client, id])));

  for (const [client, { contextTokens, grammar, run }] of Object.entries(CLIENTS)) {
    if (!options.clients.split(",").includes(client)) continue;
    const engine = llamaServerModel(server, { contextTokens, grammar, temperature: 0 });
    let prefix: number | undefined;
    const model: Model = {
      contextTokens,
      prepare: () => engine.prepare(),
      dispose: () => engine.dispose(),
      async *stream(request) {
        prefix ??= await prefixTokens(engine, request);
        yield* engine.stream({ ...request, maxOutputTokens: REPLY_TOKENS });
      },
    };
    for (const task of TASKS.filter((task) => isChosen(task) && !done.has(json([name, client, task.id])))) {
      const start = Date.now();
      const store = new MemoryStore();
      const log = new EventLog(store, "task");
      const workspace = await Workspace.open(store, "task", limits);
      const runs: Run[] = [];
      await inPage(page, "await agent.conversations.create()");
      await Turn.run(log, { deliver() {}, signal: new AbortController().signal }, async (turn) => {
        const files = await attach(workspace, attachmentsOf(task, folders));
        turn.emit({ type: "user", text: task.request, files, time: start });
        const services = { limits, store, library, skills, ...NO_OUTSIDE_TOOLS } as unknown as Services;
        return run(turn, model, services, benchOf(page, workspace, turn, runs));
      });
      const events = await log.read();
      const broken = events.find(
        (event) => event.type === "error" && /^(internal|model-crashed)$/.test(event.code),
      );
      if (broken) throw new Error(`${task.id} could not be run: ${json(broken)}`);
      const result: Result = {
        client,
        model: name,
        id: task.id,
        finished: isFinished(task, runs),
        ...costOf(events, prefix ?? 0),
        seconds: Math.round((Date.now() - start) / 1000),
        events: events.filter(({ type }) => type !== "model-call"),
      };
      appendFileSync(options.results, `${json(result)}\n`);
      console.log(
        client,
        task.id,
        result.finished ? "finished" : "FAILED",
        `${result.calls} calls`,
        `${result.seconds} s`,
      );
    }
  }
}

/** What the server had cached from other tasks is not credited: the first call counts whole. */
function costOf(events: AgentEvent[], prefix: number) {
  const usages = events.flatMap((event) => (event.type === "model-call" ? (event.usage ?? {}) : []));
  const sum = (counts: (number | undefined)[]) =>
    counts.reduce<number>((total, count) => total + (count ?? 0), 0);
  const coldTokens = sum(
    usages.map((usage, index) => (index === 0 ? usage.inputTokens : usage.prefilledTokens)),
  );
  const promptTokens = sum(usages.map(({ inputTokens }) => inputTokens));
  return { calls: usages.length, promptTokens, coldTokens, warmTokens: coldTokens - prefix };
}

if (options.server && options.corpus) {
  const site = await serveSite();
  const browser = await chromium.launch(chromiumLaunch);
  try {
    const page = await browser.newPage();
    await page.goto(`${site.url}blank.html`);
    await inPage(page, startAgent(site));
    await runAll(options.server, options.corpus, page);
  } finally {
    await Promise.all([browser.close(), site.close()]);
  }
} else console.log("Nothing is run without --server and --corpus.");
console.log(report(readResults()));
