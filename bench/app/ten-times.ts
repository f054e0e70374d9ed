/** Each job at its usual size and at ten times that, as a user does it. */
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { BrowserContext, Page } from "@playwright/test";
import { type Bench, inPage, sleep, withFolder, withProfile } from "../harness.ts";
import { ANSWER, skillsZip, storeChat } from "./inputs.ts";
import { drop, newPage, open, type Tasks, tasksDuring, UNTIL, until } from "./page.ts";

const MB = 1024 * 1024;
/** The app draws earlier ones on request. */
const DRAWN_TURNS = 250;

interface Setting {
  bench: Bench;
  profile: BrowserContext;
  page: Page;
  dir: string;
  size: number;
  /** Times one step. */
  step(name: string, work: () => Promise<unknown>): Promise<void>;
}

interface Job {
  /** With the larger size in it. */
  name: string;
  usual: number;
  run(setting: Setting): Promise<void>;
}

const act = (page: Page, code: string, then: string) =>
  inPage(page, `${UNTIL} ${code}; await until(() => ${then}); await new Promise(requestAnimationFrame);`);

const show = (page: Page, id: string, selector: string) =>
  act(page, `location.hash = "${id}"`, `$("${selector}")`);

async function type(page: Page, selector: string, text: string, then: string): Promise<void> {
  await act(page, `$("${selector}").select()`, "true");
  await page.keyboard.type(text, { delay: 30 });
  await until(page, then);
}

async function ask(page: Page, text: string, answer: string): Promise<void> {
  await type(page, ".composer textarea", text, "true");
  await page.keyboard.press("Enter");
  await until(page, `$(".turn:last-child .answer")?.textContent.includes("${answer}") && !$(".icon-stop")`);
}

const bash = (command: string) => ({ toolCalls: [{ name: "bash", input: { command } }] });

async function skills({ bench, profile, page, dir, size, step }: Setting): Promise<void> {
  const server = await storeChat(bench, profile, 0);
  server.script("Hello.");
  await writeFile(join(dir, "skills.zip"), skillsZip(size));
  await open(page, bench.site.url);
  await step("import", async () => {
    await drop(page, join(dir, "skills.zip"));
    await until(page, `$(".notice.success") && $("[role=tab] .meta").textContent >= ${size}`);
  });
  await step("reload", () => open(page, bench.site.url).then(() => until(page, `$(".skill .badge.accent")`)));
  await step("search", () =>
    type(page, ".panel input[type=search]", "skill-499", `$(".skill strong").textContent === "skill-499"`),
  );
  await step("switch off", () => act(page, `$(".switch").click()`, `$(".skill.off")`));
  await step("complete", () => type(page, ".composer textarea", "/skill-49", `$(".completion")`));
  await step("send", () => ask(page, "Hi", "Hello."));
  await step("studio", () => show(page, "studio", ".drafts"));
  await step("workflows", () => show(page, "workflows", ".flow-list li"));
  await server.close();
}

async function attachment({ bench, profile, page, dir, size, step }: Setting): Promise<void> {
  const server = await storeChat(bench, profile, 0);
  server.script(bash("wc -c big.csv"), ({ last }) => last, "Again.");
  await writeFile(join(dir, "big.csv"), Buffer.alloc(size * MB, "north,1250.00\n"));
  await open(page, bench.site.url);
  await step("send", async () => {
    await drop(page, join(dir, "big.csv"));
    await until(page, `$(".composer .chip")`);
    await ask(page, "Count", `${size * MB} big.csv`);
  });
  await step("answer again", () =>
    act(
      page,
      `$(".answer-actions .icon-retry").parentNode.click()`,
      `$(".answer")?.textContent.includes("Again.")`,
    ),
  );
  await step("preview", () =>
    act(page, `$(".chip-main").click()`, `$("dialog[open]") && !$("dialog .spinner")`),
  );
  await step("reload", () => open(page, bench.site.url).then(() => until(page, `$(".chip-main:enabled")`)));
  await server.close();
}

async function files({ bench, profile, page, dir, size, step }: Setting): Promise<void> {
  const server = await storeChat(bench, profile, 0);
  server.script(
    bash(
      `python -c "import pathlib; [p.write_text('new ' + p.name) for p in pathlib.Path('data').iterdir()]"`,
    ),
    "Rewritten.",
  );
  await mkdir(join(dir, "data"));
  for (let n = 0; n < size; n++) await writeFile(join(dir, `data/file-${n}.txt`), `Row ${n}\n`);
  await open(page, bench.site.url);
  await step("drop", () => drop(page, join(dir, "data")).then(() => until(page, `$(".composer .chip")`)));
  await step("send", () => ask(page, "Rewrite", "Rewritten."));
  await step("list", () => show(page, "files", ".panel .row"));
  await step("search", () =>
    type(page, ".panel input[type=search]", "file-999.", `!$(".panel .row + .row")`),
  );
  await step("undo", () =>
    act(page, `$(".tool-change .link").click()`, `$(".tool-change .link").textContent === "Redo"`),
  );
  await step("reload", async () => {
    await page.reload({ waitUntil: "commit" });
    await until(page, `$(".chip-main:enabled")`);
  });
  await server.close();
}

async function chat({ bench, profile, page, size, step }: Setting): Promise<void> {
  const turns = size / 2;
  const drawn = Math.min(turns, DRAWN_TURNS);
  const server = await storeChat(bench, profile, turns);
  server.script({ text: `${ANSWER.repeat(8)}Finished.`, frameMs: 2 }, "From the widget.");
  await step("open", async () => {
    await page.goto(bench.site.url, { waitUntil: "commit" });
    await until(page, `$(".turn:nth-child(${drawn})")`);
  });
  await step("type", () => type(page, ".composer textarea", "A question of some length", "true"));
  await step("send", () => ask(page, "One more", "Finished."));
  await step("trace", () => show(page, "trace", ".verdict"));
  await step("model call", () =>
    act(page, `$(".trace .icon-spark").parentNode.click()`, `$(".trace .tool-text")`),
  );
  await page.goto(`${bench.site.url}blank.html`);
  await step("widget", () =>
    act(
      page,
      `await import("./widget.js");
      window.widget = Object.assign(document.createElement("skill-tab"), { storage: "app", model: ${JSON.stringify(server.config)} });
      document.body.append(widget);
      await widget.send("And here?")`,
      `$(".turn:last-child")?.textContent.includes("From the widget.") && $(".turn:nth-child(${drawn})")`,
    ),
  );
  await server.close();
}

const JOBS: Job[] = [
  { name: "5,000 skills", usual: 500, run: skills },
  { name: "A 100 MB attachment", usual: 10, run: attachment },
  { name: "10,000 files", usual: 1000, run: files },
  { name: "A 2,000-message chat", usual: 200, run: chat },
];

/** `heap` is the most that the page held after any step, in MB. */
function measure(bench: Bench, job: Job, size: number): Promise<{ steps: Map<string, Tasks>; heap: number }> {
  return withProfile((profile) =>
    withFolder(async (dir) => {
      const page = await newPage(profile);
      const session = await profile.newCDPSession(page);
      const steps = new Map<string, Tasks>();
      let heap = 0;
      const step: Setting["step"] = async (name, work) => {
        steps.set(name, await tasksDuring(page, () => work().then(() => sleep(200))));
        await session.send("HeapProfiler.collectGarbage");
        const { usedSize, embedderHeapUsedSize, backingStorageSize } =
          await session.send("Runtime.getHeapUsage");
        heap = Math.max(heap, (usedSize + embedderHeapUsedSize + backingStorageSize) / MB);
      };
      await job.run({ bench, profile, page, dir, size, step });
      return { steps, heap };
    }),
  );
}

export async function tenTimes(bench: Bench): Promise<void> {
  for (const job of JOBS) {
    const [usual, large] = [await measure(bench, job, job.usual), await measure(bench, job, job.usual * 10)];
    const shared = { against: "at a tenth of the size", target: { atMost: 10 } };
    for (const [name, { total, cpu }] of large.steps) {
      bench.report({
        name: `${job.name}: ${name}, main-thread processor time (longest task ${cpu.toFixed(0)} ms)`,
        ours: total,
        theirs: (usual.steps.get(name) as Tasks).total,
        ...shared,
      });
    }
    bench.report({
      name: `${job.name}: the page's heap`,
      ours: large.heap,
      theirs: usual.heap,
      unit: "MB",
      ...shared,
    });
  }
}
