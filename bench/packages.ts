import { execFileSync } from "node:child_process";
import { cp, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import shipped from "../build/wheels.json" with { type: "json" };
import { fetchWheel } from "../build/wheels.ts";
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

const WHEELS = [shipped.openpyxl, shipped["et-xmlfile"]];
const SCRIPT = `
import openpyxl
book = openpyxl.Workbook()
for row in range(100): book.active.append([row, f"item {row}", row * 1.5])
book.save("out.xlsx")
print(sum(row[2] for row in openpyxl.load_workbook("out.xlsx").active.values))
`;
const MAKE_TABLES = `
import csv, datetime, openpyxl
rows = [["Order", "Date", "Region", "Product", "Units", "Revenue"]] + [
    [n, datetime.date(2026, 1 + n % 12, 1 + n % 28), "Region " + "ABCDEFG"[n % 7], f"Product {n % 50}", n % 9, n * 37 % 99991 / 10]
    for n in range(100_000)]
book = openpyxl.Workbook()
for row in rows: book.active.append(row)
book.save("sales.xlsx")
with open("sales.csv", "w", newline="") as file: csv.writer(file).writerows(rows)
`;

async function secondRun(bench: Bench): Promise<void> {
  await withProfile(async (profile) => {
    const page = await openBlank(profile, bench.site);
    const stockPage = await openBlank(profile, bench.stock);
    const urls = WHEELS.map(({ file_name }) => `${bench.site.url}packages/${file_name}`);
    const stock = runStock(
      bench.stock,
      `await pyodide.loadPackage(${JSON.stringify(urls)}, { messageCallback() {} }); pyodide.runPython(${JSON.stringify(SCRIPT)})`,
    );
    const timeStock = () =>
      inPage(stockPage, `const start = performance.now(); ${stock} return performance.now() - start;`);
    await timeStock();
    const [ours, theirs] = await alternate(
      7,
      // A new store each round, so that every sample is a true second run.
      () =>
        inPage(
          page,
          `${startAgent(bench.site, "{ storage: crypto.randomUUID() }")}
          await agent.files.write("report.py", ${JSON.stringify(SCRIPT)});
          await timed("python report.py");
          await new Promise((resolve) => setTimeout(resolve, 1000));
          return timed("python report.py").finally(() => agent.dispose());`,
        ),
      () => sleep(1000).then(timeStock),
    );
    bench.report({
      name: "The second run of a script that imports openpyxl",
      ours,
      theirs,
      against: "stock Pyodide with a warm HTTP cache",
      target: { timesFaster: 5 },
    });
  });
}

async function spreadsheet(bench: Bench): Promise<void> {
  const python = nativePython();
  await withFolder(async (dir) => {
    // Unpacked, so that native Python keeps bytecode as it would for an installed package.
    for (const { file_name, sha256 } of WHEELS) {
      await writeFile(join(dir, file_name), await fetchWheel(file_name, sha256));
      execFileSync(python, ["-m", "zipfile", "-e", file_name, "site"], { cwd: dir });
    }
    await cp("public/skills", join(dir, "skills"), { recursive: true });
    process.env.PYTHONPATH = join(dir, "site");
    timeProgram(python, ["-c", MAKE_TABLES], dir);
    await withProfile(async (profile) => {
      const page = await openBlank(profile, bench.site);
      await inPage(
        page,
        startAgent(bench.site, `{ skills: [{ hosted: new URL("${bench.site.url}skills/") }] }`),
      );
      for (const file of ["sales.xlsx", "sales.csv"]) {
        const data = await readFile(join(dir, file), "base64");
        await inPage(
          page,
          `await agent.files.write("${file}", await (await fetch("data:;base64,${data}")).blob());`,
        );
        const args = ["scripts/summarize.py", file, "--by", "Region", "--value", "Revenue"];
        const [ours, theirs] = await alternate(
          5,
          () => inPage(page, `return timed("python ${args.join(" ")}", { skill: "spreadsheet" });`),
          () =>
            sleep(1000).then(() => timeProgram(python, args.with(0, `skills/spreadsheet/${args[0]}`), dir)),
        );
        bench.report({
          name: `\`spreadsheet\`: revenue by region from ${file}, 100,000 rows`,
          ours,
          theirs,
          against: `native ${execFileSync(python, ["-V"], { encoding: "utf8" }).trim()}`,
          target: { atMost: 3 },
        });
      }
    }).finally(() => delete process.env.PYTHONPATH);
  });
}

export default async function packages(bench: Bench): Promise<void> {
  const only = process.env.CASE;
  for (const run of [secondRun, spreadsheet]) if (!only || run.name === only) await run(bench);
}
