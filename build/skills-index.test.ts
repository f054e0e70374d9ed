import { mkdir, mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createServer } from "vite";
import { expect, onTestFinished, test, vi } from "vitest";
import { skillMd } from "../tests/support/archives.ts";
import { skillsIndex } from "./skills-index.ts";

test("the dev server's index is live, and a change reloads the page", async () => {
  const root = await realpath(await mkdtemp(join(tmpdir(), "skilltab-")));
  await mkdir(join(root, "public/skills/a"), { recursive: true });
  const server = await createServer({
    root,
    configFile: false,
    plugins: [skillsIndex()],
    server: { host: "127.0.0.1", port: 0 },
  });
  onTestFinished(async () => {
    await server.close();
    await rm(root, { recursive: true });
  });
  await server.listen();
  const index = async () => (await fetch(`${server.resolvedUrls?.local[0]}skills/index.json`)).json();
  expect(await index()).toMatchObject({ skills: [], diagnostics: [] });

  const send = vi.spyOn(server.ws, "send");
  await vi.waitFor(
    async () => {
      await writeFile(join(root, "public/skills/a/SKILL.md"), skillMd("a"));
      expect(send).toHaveBeenCalledWith({ type: "full-reload" });
    },
    { timeout: 10_000, interval: 200 },
  );
  expect(await index()).toMatchObject({ root: "a", skills: [{ name: "a", files: ["SKILL.md"] }] });
});
