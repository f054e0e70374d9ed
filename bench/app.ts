import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import type { BrowserContext, Page } from "@playwright/test";
import { strToU8, zipSync } from "fflate";
import { serveModel } from "../tests/support/model-server.ts";
import {
  alternate,
  type Bench,
  inPage,
  median,
  openBlank,
  sleep,
  startAgent,
  withFolder,
  withProfile,
} from "./harness.ts";

const SKILLS = 1000;
const TURNS = 250;
const ROUNDS = 5;
const TASK_MS = 50;

const ANSWER = `## Findings

The **north** region grew by 12%, and \`sales.csv\` has [one gap](https://example.com). 注意：这是示例。

| Region | Total |
|---|--:|
| North | 1,250.00 |
| South | 980.50 |

1. Check the dates.
2. Remove the duplicate.

\`\`\`python
totals = {region: sum(rows) for region, rows in groups.items()}
\`\`\`

`;

/** Each skill has a SKILL.md, a script and a reference, of a few kB. */
function skillsZip(): Uint8Array {
  const words = (seed: number, count: number) =>
    Array.from({ length: count }, (_, index) =>
      (((seed * 31 + index) * 2654435761) % 9973).toString(36),
    ).join(" ");
  const files = Array.from({ length: SKILLS }, (_, n) => [
    [
      `skill-${n}/SKILL.md`,
      `---\nname: skill-${n}\ndescription: Does job ${words(n, 30)}\n---\n${words(n + 1, 1200)}\n`,
    ],
    [`skill-${n}/scripts/run.py`, `print("${words(n + 2, 800)}")\n`],
    [`skill-${n}/references/notes.md`, words(n + 3, 800)],
  ]).flat();
  return zipSync(Object.fromEntries(files.map(([path, text]) => [path, strToU8(text ?? "")])));
}

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  dur?: number;
  tdur?: number;
}

/** The longest task of the page's main thread during `work`: by the clock, and in processor time. */
async function longestTask(page: Page, work: () => Promise<unknown>): Promise<{ wall: number; cpu: number }> {
  const session = await page.context().newCDPSession(page);
  const events: TraceEvent[] = [];
  session.on("Tracing.dataCollected", ({ value }) => events.push(...(value as unknown as TraceEvent[])));
  await session.send("Tracing.start", {
    categories: "-*,disabled-by-default-devtools.timeline,devtools.timeline,blink.user_timing",
  });
  await work();
  await inPage(page, `performance.mark("main-thread")`);
  const complete = new Promise((resolve) => session.once("Tracing.tracingComplete", resolve));
  await session.send("Tracing.end");
  await complete;
  const mark = events.find(({ name }) => name === "main-thread");
  const tasks = events.filter(
    ({ name, pid, tid }) => name === "RunTask" && pid === mark?.pid && tid === mark.tid,
  );
  if (tasks.length === 0) throw new Error("The trace holds no task of the page.");
  const longest = (field: "dur" | "tdur") =>
    tasks.reduce((most, task) => Math.max(most, task[field] ?? 0), 0) / 1000;
  return { wall: longest("dur"), cpu: longest("tdur") };
}

/** Code for `inPage`. Playwright's own locators would add tasks to the page. */
const UNTIL = `
  const $ = (selector) => document.getElementById("app")?.shadowRoot?.querySelector(selector);
  const until = async (test) => { while (!test()) await new Promise((resolve) => setTimeout(resolve, 5)); };`;

const until = (page: Page, test: string) =>
  inPage(page, `${UNTIL} await until(() => ${test}); return performance.now();`);

/** Gives the time at which the message box was there, and the time at which the skills were listed. */
async function open(page: Page, url: string): Promise<[usable: number, listed: number]> {
  await page.goto("about:blank");
  await page.goto(url, { waitUntil: "commit" });
  return inPage(
    page,
    `${UNTIL}
    await until(() => $("textarea"));
    const usable = performance.now();
    await until(() => $(".skill"));
    return [usable, performance.now()];`,
  );
}

async function newPage(profile: BrowserContext): Promise<Page> {
  const page = await profile.newPage();
  await page.setViewportSize({ width: 1440, height: 900 });
  return page;
}

async function drop(page: Page, file: string): Promise<void> {
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: [file], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"] as const)
    await session.send("Input.dispatchDragEvent", { type, x: 600, y: 300, data });
}

function reportTask({ report }: Bench, name: string, { wall, cpu }: { wall: number; cpu: number }): void {
  report({
    name: `Longest task: ${name} (${cpu.toFixed(0)} ms of processor)`,
    ours: wall,
    theirs: TASK_MS,
    against: "the budget",
    target: { atMost: 1 },
  });
}

async function firstRun(bench: Bench, profile: BrowserContext): Promise<void> {
  const page = await newPage(profile);
  const [usable] = await open(page, bench.site.url);
  const urls = await inPage<string[]>(
    page,
    `return performance.getEntriesByType("resource")
    .filter(({ name, responseEnd }) => name.endsWith(".js") && responseEnd <= ${usable}).map(({ name }) => name)`,
  );
  const sizes = await Promise.all(
    urls.map(async (url) => gzipSync(await (await fetch(url)).arrayBuffer()).length),
  );
  const ours = sizes.reduce((sum, size) => sum + size, 0) / 1000;
  bench.report({
    name: "Gzipped JS that has arrived when the app can be used",
    ours,
    theirs: 100,
    against: "the budget",
    unit: "kB",
    target: { atMost: 1 },
  });
  const run = async () => {
    await inPage(page, `${UNTIL} $(".suggestions button").click()`);
    await until(page, `$(".picture img")`);
  };
  reportTask(bench, "running the first script", await longestTask(page, run));
}

async function longChat(bench: Bench, profile: BrowserContext): Promise<void> {
  const server = await serveModel("openai", Array(TURNS).fill(ANSWER));
  const blank = await openBlank(profile, bench.site);
  const choice = { preset: "custom", ...server.config, contextTokens: 128_000 };
  await inPage(
    blank,
    `${startAgent(bench.site, JSON.stringify({ model: server.config, storage: "app" }))}
    for (let n = 0; n < ${TURNS}; n++) for await (const event of agent.send("Question " + n));
    localStorage.setItem("skilltab:model", ${JSON.stringify(JSON.stringify(choice))});`,
  );
  await blank.close();
  const page = await newPage(profile);
  await open(page, bench.site.url);
  const reopen = async () => {
    await page.reload({ waitUntil: "commit" });
    await until(page, `$(".turn:nth-child(${TURNS})")`);
  };
  reportTask(bench, `opening a ${TURNS * 2}-message chat`, await longestTask(page, reopen));
  server.script({ text: `${ANSWER.repeat(8)}**Finished.**`, frameMs: 2 });
  await page.keyboard.insertText("One more");
  const stream = async () => {
    await page.keyboard.press("Enter");
    await until(page, `$(".turn:nth-child(${TURNS + 1}) .answer-actions")`);
  };
  reportTask(bench, "streaming into it", await longestTask(page, stream));
  if (!(await inPage(page, `${UNTIL} return $(".turn:last-child").textContent.includes("Finished.")`)))
    throw new Error("The answer did not arrive.");
  await server.close();
}

async function unzipAlone(bench: Bench, profile: BrowserContext, file: string): Promise<number> {
  const page = await openBlank(profile, bench.site);
  await page.addScriptTag({ path: "node_modules/@zip.js/zip.js/dist/zip.min.js" });
  const time = await inPage(
    page,
    `
    const blob = new Blob([Uint8Array.fromBase64("${await readFile(file, "base64")}")]);
    const times = [];
    for (const useWebWorkers of [true, false]) {
      const start = performance.now();
      const entries = await new zip.ZipReader(new zip.BlobReader(blob), { useWebWorkers }).getEntries();
      await Promise.all(entries.map((entry) => entry.getData(new zip.Uint8ArrayWriter())));
      times.push(performance.now() - start);
    }
    return Math.min(...times);`,
  );
  await page.close();
  return time;
}

/** A page whose Python has loaded, so that nothing else competes. */
async function settled(bench: Bench, profile: BrowserContext): Promise<Page> {
  const page = await newPage(profile);
  await open(page, bench.site.url);
  await sleep(8000);
  return page;
}

async function importInto(page: Page, file: string): Promise<number> {
  const start = performance.now();
  await drop(page, file);
  await until(page, `$(".notice.success") && $("[role=tab] .meta").textContent >= ${SKILLS}`);
  return performance.now() - start;
}

async function bigLibrary(bench: Bench, file: string): Promise<void> {
  const ours: number[] = [];
  const theirs: number[] = [];
  for (let round = 0; round < 3; round++) {
    await withProfile(async (profile) => {
      theirs.push(await unzipAlone(bench, profile, file));
      ours.push(await importInto(await settled(bench, profile), file));
    });
  }
  bench.report({
    name: `Import ${SKILLS} skills, until they are stored and listed`,
    ours: median(ours),
    theirs: median(theirs),
    against: "zip.js unpacking, with workers or without",
    target: { atMost: 2 },
  });

  await withProfile((empty) =>
    withProfile(async (full) => {
      const [emptyPage, fullPage] = [await settled(bench, empty), await settled(bench, full)];
      reportTask(
        bench,
        `importing ${SKILLS} skills`,
        await longestTask(fullPage, () => importInto(fullPage, file).then(() => sleep(1000))),
      );
      const start = (page: Page) => async () => {
        const [, listed] = await open(page, bench.site.url);
        await page.goto("about:blank");
        return listed;
      };
      const [withSkills, without] = await alternate(ROUNDS, start(fullPage), start(emptyPage));
      bench.report({
        name: `Start with ${SKILLS} skills, until they are listed`,
        ours: withSkills,
        theirs: without,
        against: "with none",
        target: { atMost: 1.5 },
      });
    }),
  );
}

export default async function app(bench: Bench): Promise<void> {
  await withProfile((profile) => firstRun(bench, profile));
  await withProfile((profile) => longChat(bench, profile));
  await withFolder(async (dir) => {
    const file = join(dir, "skills.zip");
    await writeFile(file, skillsZip());
    await bigLibrary(bench, file);
  });
}
