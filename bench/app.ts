import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import type { BrowserContext, Page } from "@playwright/test";
import { ANSWER, skillsZip, storeChat } from "./app/inputs.ts";
import { drop, newPage, open, reportTask, settled, tasksDuring, UNTIL, until } from "./app/page.ts";
import { tenTimes } from "./app/ten-times.ts";
import {
  alternate,
  type Bench,
  inPage,
  median,
  openBlank,
  sleep,
  withFolder,
  withProfile,
} from "./harness.ts";

const SKILLS = 1000;
const TURNS = 250;
const ROUNDS = 5;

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
  reportTask(bench, "running the first script", await tasksDuring(page, run));
}

async function longChat(bench: Bench, profile: BrowserContext): Promise<void> {
  const server = await storeChat(bench, profile, TURNS);
  const page = await newPage(profile);
  await open(page, bench.site.url);
  const reopen = async () => {
    await page.reload({ waitUntil: "commit" });
    await until(page, `$(".turn:nth-child(${TURNS})")`);
  };
  reportTask(bench, `opening a ${TURNS * 2}-message chat`, await tasksDuring(page, reopen));
  server.script({ text: `${ANSWER.repeat(8)}**Finished.**`, frameMs: 2 });
  await page.keyboard.insertText("One more");
  const stream = async () => {
    await page.keyboard.press("Enter");
    await until(page, `$(".turn:nth-child(${TURNS + 1}) .answer-actions")`);
  };
  reportTask(bench, "streaming into it", await tasksDuring(page, stream));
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
        await tasksDuring(fullPage, () => importInto(fullPage, file).then(() => sleep(1000))),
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
    await writeFile(file, skillsZip(SKILLS));
    await bigLibrary(bench, file);
  });
  await tenTimes(bench);
}
