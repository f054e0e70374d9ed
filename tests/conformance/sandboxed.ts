import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Page } from "@playwright/test";
import { quoteCommand } from "../../src/core/exec.ts";
import type { Agent } from "../../src/index.ts";
import { type Invocation, isWritten, type Outcome } from "./manifest.ts";

declare const agent: Agent;

/** Runs in a new agent on a page that has the library open. */
export async function runSandboxed(
  invocation: Invocation,
  {
    collection,
    page,
    sandbox,
    timeoutMs,
  }: { collection: string; page: Page; sandbox: object; timeoutMs: number },
): Promise<Outcome> {
  const { skill_path, shared, argv, files, stdin } = invocation;
  const root = shared.length > 0 ? collection : join(collection, skill_path);
  const archive = execFileSync("tar", ["-czf", "-", "-C", dirname(root), basename(root)], {
    maxBuffer: 2 ** 30,
  }).toString("base64");
  const skillMd = readFileSync(join(collection, skill_path, "SKILL.md")).toString();
  const command = quoteCommand(argv);

  const options = `{ sandbox: ${JSON.stringify(sandbox)}, approve: ({ kind }) => (kind === "package" ? "once" : "deny") }`;
  await page.evaluate(`skilltab.createAgent(${options}).then((made) => { window.agent = made; })`);
  try {
    const { result, paths, skillDirs } = await page.evaluate(
      async ({ archive, skillMd, files, command, stdin, timeoutMs }) => {
        const blob = await (await fetch(`data:application/gzip;base64,${archive}`)).blob();
        const { installed, diagnostics } = await agent.skills.install(blob);
        const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
        for (const { name, dir, files: held } of installed) {
          if (!held.includes("SKILL.md")) continue;
          if (decoder.decode(await agent.skills.read(name, "SKILL.md")) !== skillMd) continue;
          for (const [path, text] of Object.entries(files)) await agent.files.write(path, text);
          const result = await agent.exec(command, { skill: name, stdin, timeoutMs });
          const paths = (await agent.files.list()).map(({ path }) => path);
          // Only a skill of a collection lies elsewhere than its name says.
          const real =
            /\/packs\//.test(result.stdout) || result.changed.length > 0
              ? (
                  await agent.exec('python3 -c "import sys; print(sys.argv[1])" $SKILL_DIR', { skill: name })
                ).stdout.trim()
              : dir;
          return { result, paths, skillDirs: [real, dir] };
        }
        throw new Error(`The skill was not installed: ${JSON.stringify(diagnostics)}`);
      },
      { archive, skillMd, files, command, stdin: stdin ?? undefined, timeoutMs },
    );
    const written = new Map<string, Buffer>();
    for (const path of paths.filter((path) => isWritten(invocation, path))) {
      written.set(
        path,
        Buffer.from(await page.evaluate(async (path) => [...(await agent.files.read(path))], path)),
      );
    }
    return { ...result, files: written, folders: [...skillDirs, "/workspace"] };
  } finally {
    await page.evaluate(() => agent.dispose());
  }
}
