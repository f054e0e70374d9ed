/**
 * The same work through the library, the widget, the app and the CLI, beside the script run natively.
 * In a page, a time runs from attaching the file to the end of the answer; the model is a stand-in that replies at once.
 */
import { cp, mkdir, symlink, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import type { Page } from "@playwright/test";
import { strToU8, zipSync } from "fflate";
import sirv from "sirv";
import { type ModelServer, serveModel } from "../tests/support/model-server.ts";
import { listen } from "../tests/support/site.ts";
import {
  alternate,
  type Bench,
  inPage,
  nativePython,
  sleep,
  timeProgram,
  withFolder,
  withProfile,
} from "./harness.ts";
import { FACES } from "./interfaces/faces.ts";
import { JOBS, type Job, skillFiles } from "./interfaces/jobs.ts";

const CLI = resolve(process.env.SKILLTAB_DIST ?? "dist", "cli/skilltab.mjs");
const SKILL_COUNTS = [10, 1000];
const ROUNDS = 3;

const CASES = JOBS.flatMap((job) =>
  job.sizes.map((size) => {
    // A name of its own, since an attachment whose name is taken gets another.
    const file = `${size}-${job.file}`;
    const words = job.words.map((word) => (word === job.file ? file : word));
    return { job: { ...job, file, words }, size, folder: `${job.skill}-${size}` };
  }),
);

async function writeInputs(dir: string): Promise<void> {
  const write = async (path: string, data: string | Uint8Array) => {
    await mkdir(dirname(join(dir, path)), { recursive: true });
    await writeFile(join(dir, path), data);
  };
  await cp("public/skills", join(dir, "skills"), { recursive: true });
  await symlink(resolve("node_modules"), join(dir, "node_modules"));
  for (const { job, size, folder } of CASES) await write(`${folder}/${job.file}`, job.make(size));
  for (const count of SKILL_COUNTS) {
    const files = Object.entries(skillFiles(count));
    await write(
      `${count}.zip`,
      zipSync(Object.fromEntries(files.map(([path, text]) => [path, strToU8(text)]))),
    );
    for (const [path, text] of files) await write(`${count}/${path}`, text);
  }
}

/** Times `call`, which has the file at `url` as `file`. */
function timeWith(page: Page, url: string, call: string): Promise<number> {
  return inPage(
    page,
    `const file = new File([await (await fetch("${url}")).blob()], "${url.split("/").at(-1)}");
    const start = performance.now();
    await ${call};
    return performance.now() - start;`,
  );
}

async function ask(page: Page, server: ModelServer, { skill, words }: Job, url: string): Promise<number> {
  const input = { skill_name: skill, script_name: words[0], args: words.slice(1) };
  let output = "The script did not run.\n[Failed";
  server.script({ toolCalls: [{ name: "run_skill_script", input }] }, ({ last }) => {
    output = last;
    return "Done.";
  });
  const time = await timeWith(page, url, `ask("Use ${skill} on this file", file)`);
  if (/^Error|\[Failed/.test(output)) throw new Error(output);
  return time;
}

async function measure({ site, report }: Bench, dir: string, inputs: string, server: ModelServer) {
  const python = nativePython();
  const programOf = (script: string) => (script.endsWith(".py") ? python : process.execPath);
  const each = async (face: string, run: (job: Job, folder: string) => number | Promise<number>) => {
    for (const { job, size, folder } of CASES) {
      const [script = "", ...args] = job.words;
      const [ours, theirs] = await alternate(
        ROUNDS,
        () => sleep(1000).then(() => run(job, folder)),
        () =>
          sleep(500).then(() =>
            timeProgram(
              programOf(script),
              [join(dir, "skills", job.skill, script), ...args],
              join(dir, folder),
            ),
          ),
      );
      report({
        name: `${face}: \`${job.skill}\`, ${size} ${job.unit}`,
        ours,
        theirs,
        against: "the script, natively",
      });
    }
  };
  const unzip = (count: number) =>
    timeProgram(python, ["-m", "zipfile", "-e", `${count}.zip`, "unzipped"], dir);
  const installed = (name: string, count: number, ours: number) =>
    report({
      name: `${name} ${count} skills`,
      ours,
      theirs: unzip(count),
      against: "native Python unzipping them",
    });
  const isWanted = (face: string) => !process.env.CASE || process.env.CASE === face;

  for (const [face, open] of Object.entries(FACES).filter(([face]) => isWanted(face))) {
    await withProfile(async (profile) => {
      const page = await open(profile, site, server.config);
      await each(face, (job, folder) => ask(page, server, job, `${inputs}${folder}/${job.file}`));
      for (const count of SKILL_COUNTS)
        installed(`${face}: install`, count, await timeWith(page, `${inputs}${count}.zip`, "install(file)"));
    });
  }
  if (!isWanted("CLI")) return;
  const mirrors = ["--index-url", "--registry", "--pyodide-url"].flatMap((flag) => [flag, inputs]);
  const cli = (args: string[], cwd = dir) => timeProgram(process.execPath, [CLI, ...args], cwd);
  await each("CLI", ({ skill, file, words }, folder) =>
    cli(
      ["run", join(dir, "skills", skill), ...mirrors, "-f", file, "-o", "out", "--", ...words],
      join(dir, folder),
    ),
  );
  for (const count of SKILL_COUNTS) {
    installed("CLI: lint", count, cli(["lint", `${count}`]));
    installed("CLI: pack", count, cli(["pack", `${count}`, "--out", `site-${count}`, ...mirrors]));
    installed("CLI: index", count, cli(["index", `${count}`]));
  }
}

export default function interfaces(bench: Bench): Promise<void> {
  return withFolder(async (dir) => {
    await writeInputs(dir);
    const files = sirv(dir, {
      dev: true,
      setHeaders: (it) => it.setHeader("access-control-allow-origin", "*"),
    });
    const [inputs, server] = await Promise.all([listen(files), serveModel("openai", [])]);
    await measure(bench, dir, inputs.url, server).finally(() =>
      Promise.all([inputs.close(), server.close()]),
    );
  });
}
