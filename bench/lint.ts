/** Needs SKILLS_CORPUS, a folder with 1,000 skills or more, and a PYTHON that has skills-ref. */
import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { alternate, type Bench, nativePython } from "./harness.ts";

const SKILLS = 1000;
const VALIDATE = `import json, sys
from skills_ref.validator import validate
print(json.dumps([not validate(path) for path in sys.argv[1:]]))`;

function run(program: string, args: string[]): { ms: number; json: unknown } {
  const start = performance.now();
  const { stdout, stderr } = spawnSync(program, args, { encoding: "utf8", maxBuffer: 2 ** 28 });
  if (!stdout) throw new Error(`${program} printed nothing: ${stderr}`);
  return { ms: performance.now() - start, json: JSON.parse(stdout) };
}

export default async function lint({ report }: Bench): Promise<void> {
  const corpus = process.env.SKILLS_CORPUS;
  if (!corpus) return console.error("The lint suite is skipped: SKILLS_CORPUS is not set.");
  const cli = resolve(process.env.SKILLTAB_DIST ?? "dist", "cli/skilltab.mjs");
  const python = nativePython();
  const ours = (paths: string[]) => run(process.execPath, [cli, "lint", "--strict", "--json", ...paths]);
  const theirs = (paths: string[]) => run(python, ["-c", VALIDATE, ...paths]);

  const { skills = [] } = ours([corpus]).json as { skills?: { path: string; ok: boolean }[] };
  if (skills.length < SKILLS) throw new Error(`${corpus} has only ${skills.length} skills.`);
  const paths = skills.map(({ path }) => resolve(path));
  const verdicts = theirs(paths).json as boolean[];
  const differing = paths.filter((_, at) => skills[at]?.ok !== verdicts[at]);
  if (differing.length > 0) throw new Error(`The verdicts differ on ${differing.join(", ")}.`);

  const sample = Array.from(
    { length: SKILLS },
    (_, at) => paths[Math.floor((at * paths.length) / SKILLS)] as string,
  );
  const [oursMs, theirsMs] = await alternate(
    5,
    () => ours(sample).ms,
    () => theirs(sample).ms,
  );
  report({
    name: `lint --strict on 1,000 skills (the verdicts are equal on all ${paths.length})`,
    ours: oursMs,
    theirs: theirsMs,
    against: "skills-ref in one Python process",
    target: { timesFaster: 2 },
  });
}
