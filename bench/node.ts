import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import {
  alternate,
  type Bench,
  inPage,
  openBlank,
  sleep,
  startAgent,
  timeProgram,
  withFolder,
  withProfile,
} from "./harness.ts";

/** Arguments, one file in and one out, and a printed summary: the shape of most skill scripts. */
const BODY = `
const options = { output: { type: "string", short: "o" } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const totals = {};
for (const line of fs.readFileSync(path.resolve(positionals[0]), "utf8").trim().split("\\n").slice(1)) {
  const [region, amount] = line.split(",");
  totals[region] = (totals[region] ?? 0) + Number(amount);
}
fs.writeFileSync(values.output, JSON.stringify(totals, null, 2));
console.log("Totals:", totals);`;
const FILES = {
  "report.cjs": `const fs = require("fs"), path = require("path"), { parseArgs } = require("util");${BODY}`,
  "report.mjs": `import fs from "node:fs"; import path from "node:path"; import { parseArgs } from "node:util";${BODY}`,
  "sales.csv": `region,amount\n${Array.from({ length: 100 }, (_, row) => `r${row % 7},${row * 3}.5\n`).join("")}`,
};

export default function node({ site, report }: Bench): Promise<void> {
  return withFolder((dir) =>
    withProfile(async (profile) => {
      const page = await openBlank(profile, site);
      await inPage(page, startAgent(site));
      for (const [name, text] of Object.entries(FILES)) {
        await writeFile(join(dir, name), text);
        await inPage(page, `await agent.files.write("${name}", ${JSON.stringify(text)})`);
      }
      await inPage(page, 'await timed("node -v")');
      for (const [kind, script] of [
        ["CommonJS", "report.cjs"],
        ["ES module", "report.mjs"],
      ]) {
        const args = [script as string, "sales.csv", "-o", "totals.json"];
        const [ours, theirs] = await alternate(
          9,
          () => sleep(1000).then(() => inPage(page, `return timed("node ${args.join(" ")}")`)),
          () => sleep(1000).then(() => timeProgram(process.execPath, args, dir)),
        );
        report({
          name: `A typical Node script (${kind}) after a second's pause`,
          ours,
          theirs,
          against: "native node",
          target: { atMost: 1 },
        });
      }
    }),
  );
}
