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

/** The pipe to the browser limits a message, so files travel in pieces. */
const PIECE_BYTES = 8 * 1024 * 1024;

/** By path in the workspace: the one from this folder, or else the name alone. */
async function inputsOf(given: string[]): Promise<Map<string, string>> {
  const inputs = new Map<string, string>();
  for (const path of given) {
    const info = await stat(path).catch(() => Promise.reject(usageError(`--file ${path} does not exist.`)));
    const place = pathWithin(process.cwd(), resolve(path)) ?? basename(resolve(path));
    if (!info.isDirectory()) inputs.set(place, path);
    else
      for await (const { name, real } of walkFolder(path, () => true))
        inputs.set(join(place, name).replaceAll("\\", "/"), real);
  }
  return inputs;
}

type Pieces = { pieces?: Blob[] };

async function upload(call: Session["call"], path: string, bytes: Buffer): Promise<void> {
  for (let at = 0; at < bytes.length; at += PIECE_BYTES) {
    await call(
      async (_, base64) => {
        const page = globalThis as Pieces;
        page.pieces = [...(page.pieces ?? []), await (await fetch(`data:;base64,${base64}`)).blob()];
      },
      bytes.toString("base64", at, at + PIECE_BYTES),
    );
  }
  await call(
    (agent, path) => agent.files.write(path, new Blob((globalThis as Pieces).pieces?.splice(0))),
    path,
  );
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
    return withSession({ sources: [source], options, output, signal }, async ({ skills, call }) => {
      if (skills.length > 1) throw usageError(`Choose one with --skill: ${skills.join(", ")}.`);
      for (const [path, file] of inputs) await upload(call, path, await readFile(file));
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
