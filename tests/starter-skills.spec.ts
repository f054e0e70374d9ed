import { readdirSync, readFileSync } from "node:fs";
import type * as Skilltab from "../src/index.ts";
import { expect, test } from "./support/fixtures.ts";

interface SmokeCase {
  name: string;
  command: string;
  files?: Record<string, string>;
  exitCode: number;
  stdoutIncludes?: string[];
  stderrIncludes?: string[];
  writes?: Record<string, string[]>;
}

const SKILLS = new URL("../public/skills/", import.meta.url);

for (const skill of readdirSync(SKILLS)) {
  const cases: SmokeCase[] = JSON.parse(readFileSync(new URL(`${skill}/evals/smoke.json`, SKILLS), "utf8"));

  test(`${skill} passes its smoke cases in the sandbox`, async ({ library, site }) => {
    const kinds = new Set(cases.map(({ name }) => name.split(":")[0]));
    expect([...kinds].sort()).toEqual(["bad input", "boundary", "normal"]);

    const agent = await library.evaluateHandle((siteUrl) => {
      const { createAgent } = Reflect.get(window, "skilltab") as typeof Skilltab;
      return createAgent({ skills: [{ hosted: new URL("skills/", siteUrl) }] });
    }, site.url);

    for (const smoke of cases) {
      await test.step(smoke.name, async () => {
        const { result, written } = await agent.evaluate(
          async (agent, { skill, command, files }) => {
            const conversation = await agent.conversations.create();
            for (const [path, text] of Object.entries(files)) await conversation.files.write(path, text);
            const result = await conversation.exec(command, { skill });
            const written: Record<string, string> = {};
            for (const path of result.changed) {
              written[path] = new TextDecoder().decode(await conversation.files.read(path));
            }
            return { result, written };
          },
          { skill, command: smoke.command, files: smoke.files ?? {} },
        );

        expect.soft(result.exitCode, result.stderr).toBe(smoke.exitCode);
        expect.soft(result.stderr).not.toContain("Traceback");
        for (const text of smoke.stdoutIncludes ?? []) expect.soft(result.stdout).toContain(text);
        for (const text of smoke.stderrIncludes ?? []) expect.soft(result.stderr).toContain(text);
        for (const [path, texts] of Object.entries(smoke.writes ?? {})) {
          expect.soft(result.changed).toContain(path);
          for (const text of texts) expect.soft(written[path]).toContain(text);
        }
        for (const input of Object.keys(smoke.files ?? {})) expect.soft(result.changed).not.toContain(input);
        if (smoke.exitCode !== 0) expect.soft(result.changed).toEqual([]);
      });
    }
  });
}
