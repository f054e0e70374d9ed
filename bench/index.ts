/** `npm run bench -- [suite ...]`. Every figure is taken beside its alternative, in the same run. */
import { readdir } from "node:fs/promises";
import { cpus, loadavg } from "node:os";
import { serveSite } from "../tests/support/site.ts";
import type { Bench, Row } from "./harness.ts";

const NOT_SUITES = ["index", "harness"];

function report({ name, ours, theirs, against, unit = "ms", target }: Row): void {
  const figure = (value: number) => `${value.toFixed(value < 100 ? 1 : 0)} ${unit}`;
  const faster = target && "timesFaster" in target;
  const ratio = faster ? `${(theirs / ours).toFixed(1)} × faster` : `${(ours / theirs).toFixed(2)} ×`;
  const met = target && (faster ? theirs / ours >= target.timesFaster : ours / theirs <= target.atMost);
  const verdict = target
    ? `${faster ? `≥ ${target.timesFaster}` : `≤ ${target.atMost}`} ×, ${met ? "met" : "MISSED"}`
    : "none";
  console.log(`| ${name} | ${figure(ours)} | ${figure(theirs)}, ${against} | ${ratio} | ${verdict} |`);
}

const files = await readdir(new URL(".", import.meta.url));
const suites = files
  .flatMap((file) => /^([\w-]+)\.ts$/.exec(file)?.[1] ?? [])
  .filter((name) => !NOT_SUITES.includes(name));
const wanted = process.argv.slice(2);
const unknown = wanted.find((name) => !suites.includes(name));
if (unknown) throw new Error(`There is no suite ${unknown}. There are: ${suites.join(", ")}.`);

const bench: Bench = { site: await serveSite(), stock: await serveSite("node_modules/pyodide"), report };
console.log(`${cpus().length} × ${cpus()[0]?.model}; load at the start ${loadavg()[0]?.toFixed(1)}\n`);
console.log("| Case | Skilltab | Against | Ratio | Target |\n|---|---|---|---|---|");
try {
  for (const suite of wanted.length > 0 ? wanted : suites)
    await (await import(`./${suite}.ts`)).default(bench);
} finally {
  await Promise.all([bench.site.close(), bench.stock.close()]);
}
