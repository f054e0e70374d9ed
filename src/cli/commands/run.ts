import { mkdir, readFile, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { walkFolder } from "../../../build/skills-index.ts";
import { SkilltabError } from "../../core/errors.ts";
import { quoteCommand } from "../../core/exec.ts";
import { isPlainPath } from "../../files/paths.ts";
import type { Agent } from "../../index.ts";
import { SESSION_HELP, SESSION_OPTIONS, type Session, withSession } from "../authoring/session.ts";
import { defineCommand, usageError } from "../command.ts";
import { pathWithin } from "../server/http.ts";

/** By path in the workspace: the one from this folder, or else the name alone. */
async function inputsOf(given: string[]): Promise<Map<string, string>> {
  const inputs = new Map<string, string>();
  const add = (place: string, file: string) => {
    const other = inputs.get(place);
    if (other && resolve(other) !== resolve(file))
      throw usageError(`${other} and ${file} would both be ${place} in the workspace. Rename one.`);
    inputs.set(place, file);
  };
  for (const path of given) {
    const info = await stat(path).catch(() => Promise.reject(usageError(`--file ${path} does not exist.`)));
    const place = pathWithin(process.cwd(), resolve(path)) ?? basename(resolve(path));
    if (!info.isDirectory()) add(place, path);
    else
      for await (const { name, real } of walkFolder(path, () => true))
        add(join(place, name).replaceAll("\\", "/"), real);
  }
  return inputs;
}

async function fetchInPage(agent: Agent, files: [path: string, url: string][]): Promise<void> {
  for (const [path, url] of files) await agent.files.write(path, await (await fetch(url)).blob());
}

async function base64InPage(agent: Agent, path: string): Promise<string> {
  const blob = new Blob([await agent.files.read(path)]);
  const reader = new FileReader();
  await new Promise((resolve, reject) =>
    Object.assign(reader, { onload: resolve, onerror: reject }).readAsDataURL(blob),
  );
  return String(reader.result).split(",")[1] ?? "";
}

async function download(call: Session["call"], path: string, folder: string): Promise<void> {
  if (!isPlainPath(path.replaceAll("\\", "/")))
    throw new SkilltabError("unsafe-path", `${path} cannot be saved.`);
  const file = join(folder, path);
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, await call(base64InPage, path), "base64");
}

export default defineCommand({
  help: `Usage: skilltab run <skill> [options] -- <command...>

Runs one command in the sandbox of a headless browser, with the skill active, and exits with the command's code.
A command given as one argument is a shell line.

  skill               A folder or an archive
  -f, --file <path>   Copy this file or folder into the empty workspace
  -o, --out <dir>     Save the files that the command wrote here, in place of any of the same name
  --stdin             Give the command the text on standard input
${SESSION_HELP}`,
  options: {
    ...SESSION_OPTIONS,
    file: { type: "string", short: "f", multiple: true },
    out: { type: "string", short: "o" },
    stdin: { type: "boolean" },
  },
  async run({ args: [source, ...words], options, output, signal }) {
    if (!source || !words[0])
      throw usageError("Name a skill and a command: skilltab run ./my-skill -- python scripts/main.py");
    const line = words.length === 1 ? words[0] : quoteCommand(words);
    const inputs = await inputsOf(options.file ?? []);
    const stdin = options.stdin ? await text(process.stdin) : undefined;
    return withSession({ sources: [source], options, output, signal }, async ({ skills, share, call }) => {
      if (skills.length > 1) throw usageError(`Choose one with --skill: ${skills.join(", ")}.`);
      const shared: [string, string][] = [];
      for (const [path, file] of inputs) shared.push([path, share(await readFile(file))]);
      await call(fetchInPage, shared);
      const { exitCode, stdout, stderr, changed, removed } = await call(
        (agent, { line, ...rest }) => agent.exec(line, rest),
        { line, skill: skills[0], stdin },
      );
      const files = new Set(
        await call(async (agent) => (await agent.files.list()).map(({ path }) => path), undefined),
      );
      const written = changed.filter((path) => files.has(path));
      if (options.out !== undefined) for (const path of written) await download(call, path, options.out);
      output.relay({ ok: exitCode === 0, exitCode, stdout, stderr, changed, removed });
      if (written.length > 0)
        output.note(
          `${options.out === undefined ? "Not saved, as there is no --out" : `Saved in ${options.out}`}: ${written.join(", ")}`,
        );
      return exitCode;
    });
  },
});
