/**
 * Public skills' scripts, beside native Python. SKILLTAB_MANIFEST and SKILLTAB_CORPUS are as for the conformance run
 * (docs/compatibility.md). The scripts also run natively, with your rights: read them first.
 */
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Page } from "@playwright/test";
import { quoteCommand } from "../src/core/exec.ts";
import { copySkill, type Invocation, readManifest } from "../tests/conformance/manifest.ts";
import {
  alternate,
  type Bench,
  inPage,
  median,
  nativePython,
  openBlank,
  sleep,
  startAgent,
  withFolder,
  withProfile,
} from "./harness.ts";

const json = JSON.stringify;

async function compare(
  page: Page,
  invocation: Invocation,
  cwd: string,
  python: string,
): Promise<[number, number]> {
  const { argv, files, stdin } = invocation;
  const archive = execFileSync("tar", ["-czf", "-", "-C", dirname(cwd), basename(cwd)], {
    maxBuffer: 2 ** 30,
  });
  const skill = await inPage<string>(
    page,
    `await agent.conversations.create();
    for (const [path, text] of Object.entries(${json(files)})) await agent.files.write(path, text);
    const archive = new Blob([Uint8Array.fromBase64("${archive.toString("base64")}")]);
    return (await agent.skills.install(archive)).installed[0].name;`,
  );
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  }
  const exitCodes = new Set<unknown>();
  const times = await alternate(
    3,
    async () => {
      await sleep(700);
      const [time, exitCode] = await inPage<number[]>(
        page,
        `const start = performance.now();
        const { exitCode } = await agent.exec(${json(quoteCommand(argv))}, ${json({ skill, stdin: stdin ?? "" })});
        return [performance.now() - start, exitCode];`,
      );
      exitCodes.add(exitCode);
      return time as number;
    },
    async () => {
      await sleep(250);
      const start = performance.now();
      exitCodes.add(spawnSync(python, argv.slice(1), { cwd, input: stdin ?? "" }).status);
      return performance.now() - start;
    },
  );
  if (exitCodes.size > 1)
    console.error(`Line ${invocation.line} exited with ${[...exitCodes].join(" and ")}.`);
  return times;
}

export default async function publicScripts({ site, report }: Bench): Promise<void> {
  const { SKILLTAB_MANIFEST: manifest, SKILLTAB_CORPUS: corpus } = process.env;
  if (!manifest || !corpus) return console.error("Skipped: it needs SKILLTAB_MANIFEST and SKILLTAB_CORPUS.");
  const python = nativePython();
  const rows: { name: string; ours: number; theirs: number }[] = [];
  await withProfile(async (profile) => {
    const page = await openBlank(profile, site);
    await inPage(page, `${startAgent(site, "{ storage: 'bench' }")} await timed("python -c 0");`);
    for (const invocation of readManifest(manifest).filter(({ argv }) => argv[0]?.startsWith("python"))) {
      const [ours, theirs] = await withFolder((dir) => {
        copySkill(invocation, corpus, dir);
        return compare(page, invocation, join(dir, invocation.skill_path), python);
      });
      rows.push({ name: basename(invocation.argv[1] ?? ""), ours, theirs });
    }
  });
  const against = "native Python";
  const faster = rows.filter(({ ours, theirs }) => ours < theirs).length;
  report({
    name: `The median of ${rows.length} public scripts (${faster} beat native), a spare worker ready`,
    ours: median(rows.map(({ ours }) => ours)),
    theirs: median(rows.map(({ theirs }) => theirs)),
    against,
    target: { atMost: 1 },
  });
  for (const row of rows.sort((a, b) => b.ours / b.theirs - a.ours / a.theirs).slice(0, 5))
    report({ ...row, name: `Among the five worst: ${row.name}`, against });
}
