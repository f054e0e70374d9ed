import { execFileSync } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { BrowserContext } from "@playwright/test";
import {
  alternate,
  type Bench,
  inPage,
  nativePython,
  openBlank,
  runStock,
  sleep,
  startAgent,
  timeProgram,
  withFolder,
  withProfile,
} from "./harness.ts";

/** Ten standard imports, arguments, one file in and one out: the shape of most skill scripts. */
const SCRIPT = `
import argparse, collections, csv, dataclasses, datetime, json, pathlib, re, statistics, sys

@dataclasses.dataclass
class Sale:
    region: str
    day: datetime.date
    amount: float

parser = argparse.ArgumentParser()
parser.add_argument("table", nargs="?", default="sales.csv")
parser.add_argument("-o", "--output", default="report.json")
args = parser.parse_args()
groups = collections.defaultdict(list)
with open(args.table, newline="") as file:
    for row in csv.DictReader(file):
        amount = float(re.sub(r"[^0-9.]", "", row["amount"]))
        groups[row["region"]].append(Sale(row["region"], datetime.date.fromisoformat(row["day"]), amount))
report = {region: statistics.median(sale.amount for sale in sales) for region, sales in groups.items()}
pathlib.Path(args.output).write_text(json.dumps(report))
json.dump(report, sys.stdout, indent=2)
`;
const ROWS = Array.from(
  { length: 100 },
  (_, row) => `r${row % 7},2026-03-${10 + (row % 19)},$${row * 3}.50\n`,
);
const TABLE = `region,day,amount\n${ROWS.join("")}`;
const SKILL = {
  "report/SKILL.md": "---\nname: report\ndescription: Sums up sales.\n---\n",
  "report/scripts/report.py": SCRIPT,
};

const RUN = `timed("python scripts/report.py sales.csv -o report.json", { skill: "report" })`;
const SET_UP = `await agent.skills.install(${JSON.stringify(SKILL)}); await agent.files.write("sales.csv", ${JSON.stringify(TABLE)});`;
const STOCK_RUN = `pyodide.FS.writeFile("sales.csv", ${JSON.stringify(TABLE)}); pyodide.runPython(${JSON.stringify(SCRIPT)})`;
const FILL = `
  const skills = {};
  for (let n = 0; n < 1000; n++) {
    skills["s" + n + "/SKILL.md"] = "---\\nname: s" + n + "\\ndescription: Skill number " + n + ".\\n---\\n" + "Text. ".repeat(1000);
    for (let file = 0; file < 4; file++) skills["s" + n + "/scripts/f" + file + ".py"] = ("# " + n + " " + file + "\\n").repeat(300);
  }
  if ((await agent.skills.install(skills)).installed.length !== 1000) throw new Error("The skills were not installed.");
  for (let n = 0; n < 200; n++) await agent.files.write("data/" + n + ".bin", new Uint8Array(2 ** 20).fill(n));`;

async function openAgent(profile: BrowserContext, { site }: Bench, storage: string, more = "") {
  const page = await openBlank(profile, site);
  await inPage(
    page,
    `${startAgent(site, `{ storage: "${storage}" }`)} ${SET_UP} ${more} for (let n = 0; n < 3; n++) await ${RUN};`,
  );
  await sleep(2000);
  return page;
}

async function afterAPause(bench: Bench): Promise<void> {
  const python = nativePython();
  await withFolder(async (dir) => {
    await writeFile(join(dir, "report.py"), SCRIPT);
    await writeFile(join(dir, "sales.csv"), TABLE);
    await withProfile(async (profile) => {
      const empty = await openAgent(profile, bench, "empty");
      const full = await openAgent(profile, bench, "full", FILL);
      const paused = (run: () => number | Promise<number>) => () => sleep(1000).then(run);
      const [ours, native, crowded] = await alternate(
        21,
        paused(() => inPage(empty, `return ${RUN}`)),
        paused(() => timeProgram(python, ["report.py", "sales.csv", "-o", "report.json"], dir)),
        paused(() => inPage(full, `return ${RUN}`)),
      );
      const against = `native ${execFileSync(python, ["-V"], { encoding: "utf8" }).trim()}`;
      bench.report({
        name: "A typical script after a second's pause (a spare worker is ready)",
        ours,
        theirs: native,
        against,
        target: { atMost: 0.5 },
      });
      bench.report({
        name: "The same with 1,000 skills and a 200 MB workspace",
        ours: crowded,
        theirs: ours,
        against: "an empty agent",
        target: { atMost: 1.2 },
      });
    });
  });
}

async function backToBack(bench: Bench): Promise<void> {
  await withProfile(async (profile) => {
    const page = await openAgent(profile, bench, "bench");
    const stockPage = await openBlank(profile, bench.stock);
    const times = (count: number, body: string) =>
      `const start = performance.now(); for (let n = 0; n < ${count}; n++) { ${body} } return performance.now() - start;`;
    await inPage(stockPage, times(3, runStock(bench.stock, STOCK_RUN)));
    const ours = await inPage(page, times(20, `await ${RUN}`));
    await sleep(1000);
    const theirs = await inPage(stockPage, times(20, runStock(bench.stock, STOCK_RUN)));
    bench.report({
      name: "Twenty commands back to back",
      ours,
      theirs,
      against: "stock Pyodide in a new worker each",
      target: { timesFaster: 8 },
    });
  });
}

/** From the start of navigation to the first result, then leaves time for caches to fill. */
async function visit(
  profile: BrowserContext,
  bench: Bench,
  side: "ours" | "stock",
  first: boolean,
): Promise<number> {
  const page = await openBlank(profile, side === "ours" ? bench.site : bench.stock);
  const ours = `${startAgent(bench.site, `{ storage: "bench" }`)} ${first ? SET_UP : ""} await ${RUN};`;
  const time = await inPage(
    page,
    `${side === "ours" ? ours : runStock(bench.stock, STOCK_RUN)} return performance.now();`,
  );
  await sleep(first ? 3000 : 500);
  await page.close();
  await sleep(500);
  return time;
}

async function visits(bench: Bench): Promise<void> {
  const firstVisit = (side: "ours" | "stock") => () =>
    withProfile((profile) => visit(profile, bench, side, true));
  const [ours, theirs] = await alternate(3, firstVisit("ours"), firstVisit("stock"));
  bench.report({
    name: "First visit: page load to first result, over loopback",
    ours,
    theirs,
    against: "stock Pyodide",
    target: { atMost: 1.1 },
  });
  await withProfile(async (profile) => {
    await visit(profile, bench, "ours", true);
    await visit(profile, bench, "stock", true);
    const [ours, theirs] = await alternate(
      7,
      () => visit(profile, bench, "ours", false),
      () => visit(profile, bench, "stock", false),
    );
    bench.report({
      name: "Return visit: page load to first result",
      ours,
      theirs,
      against: "stock Pyodide with a warm HTTP cache",
      target: { timesFaster: 3 },
    });
  });
}

async function memory(bench: Bench): Promise<void> {
  await withProfile(async (profile) => {
    const page = await openAgent(profile, bench, "bench");
    const session = await profile.browser()?.newBrowserCDPSession();
    const megabytesAfter = async (commands: number) => {
      await inPage(page, `for (let n = 0; n < ${commands}; n++) await ${RUN};`);
      await sleep(5000);
      const ids = (await session?.send("SystemInfo.getProcessInfo"))?.processInfo.map(({ id }) => id);
      const sizes = execFileSync("ps", ["-o", "rss=", "-p", String(ids)], { encoding: "utf8" });
      return (
        sizes
          .trim()
          .split(/\s+/)
          .reduce((sum, kilobytes) => sum + Number(kilobytes), 0) / 1024
      );
    };
    const theirs = await megabytesAfter(7);
    const ours = await megabytesAfter(190);
    bench.report({
      name: "Resident memory of the whole browser after 200 commands",
      ours,
      theirs,
      against: "after 10",
      unit: "MB",
      target: { atMost: 1.2 },
    });
  });
}

export default async function sandbox(bench: Bench): Promise<void> {
  const only = process.env.CASE;
  for (const run of [afterAPause, backToBack, visits, memory])
    if (!only || run.name === only) await run(bench);
}
