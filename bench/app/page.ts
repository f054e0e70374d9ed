/** Drives the app, and times its main thread. */
import type { BrowserContext, Page } from "@playwright/test";
import { type Bench, inPage, sleep } from "../harness.ts";

const TASK_MS = 50;

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  dur?: number;
  tdur?: number;
}

/** The page's main thread, in milliseconds. */
export interface Tasks {
  /** The longest task by the clock, and in processor time. */
  wall: number;
  cpu: number;
  /** The processor time of all tasks. */
  total: number;
}

export async function tasksDuring(page: Page, work: () => Promise<unknown>): Promise<Tasks> {
  const session = await page.context().newCDPSession(page);
  const events: TraceEvent[] = [];
  session.on("Tracing.dataCollected", ({ value }) => events.push(...(value as unknown as TraceEvent[])));
  await session.send("Tracing.start", {
    categories: "-*,disabled-by-default-devtools.timeline,blink.user_timing",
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
  const total = tasks.reduce((sum, { tdur = 0 }) => sum + tdur, 0) / 1000;
  return { wall: longest("dur"), cpu: longest("tdur"), total };
}

/** Code for `inPage`. Playwright's own locators would add tasks to the page. */
export const UNTIL = `
  const $ = (selector) =>
    (document.getElementById("app") ?? window.widget?.shadowRoot.querySelector(".stage"))?.shadowRoot?.querySelector(selector);
  const until = async (test) => {
    for (const end = Date.now() + 300_000; !test(); await new Promise((resolve) => setTimeout(resolve, 5)))
      if (Date.now() > end) throw new Error("It never came true: " + test);
  };`;

export const until = (page: Page, test: string) =>
  inPage(page, `${UNTIL} await until(() => ${test}); return performance.now();`);

/** Gives the time at which the message box was there, and the time at which the skills were listed. */
export async function open(page: Page, url: string): Promise<[usable: number, listed: number]> {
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

export async function newPage(profile: BrowserContext): Promise<Page> {
  const page = await profile.newPage();
  await page.setViewportSize({ width: 1440, height: 900 });
  return page;
}

export async function drop(page: Page, file: string): Promise<void> {
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: [file], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"] as const)
    await session.send("Input.dispatchDragEvent", { type, x: 600, y: 300, data });
}

export function reportTask({ report }: Bench, name: string, { wall, cpu }: Tasks): void {
  report({
    name: `Longest task: ${name} (${cpu.toFixed(0)} ms of processor)`,
    ours: wall,
    theirs: TASK_MS,
    against: "the budget",
    target: { atMost: 1 },
  });
}

/** A page whose Python has loaded, so that nothing else competes. */
export async function settled(bench: Bench, profile: BrowserContext): Promise<Page> {
  const page = await newPage(profile);
  await open(page, bench.site.url);
  await sleep(8000);
  return page;
}
