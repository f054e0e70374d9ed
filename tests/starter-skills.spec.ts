import { readdirSync, readFileSync } from "node:fs";
import type * as Skilltab from "../src/index.ts";
import { expect, test } from "./support/fixtures.ts";

const SKILLS = new URL("../public/skills/", import.meta.url);

for (const skill of readdirSync(SKILLS)) {
  const cases: Skilltab.SmokeCase[] = JSON.parse(
    readFileSync(new URL(`${skill}/evals/smoke.json`, SKILLS), "utf8"),
  );

  test(`${skill} passes its smoke cases in the sandbox`, async ({ library, site }) => {
    const kinds = new Set(cases.map(({ name }) => name.split(":")[0]));
    expect([...kinds].sort()).toEqual(["bad input", "boundary", "normal"]);

    const { results } = await library.evaluate(
      async ({ siteUrl, skill }) => {
        const { createAgent } = Reflect.get(window, "skilltab") as typeof Skilltab;
        const agent = await createAgent({ skills: [{ hosted: new URL("skills/", siteUrl) }] });
        return (await agent.studio()).smoke(skill);
      },
      { siteUrl: site.url, skill },
    );

    expect(results).toHaveLength(cases.length);
    for (const [index, { name, failures, exitCode, stdout, stderr, changed }] of results.entries()) {
      expect.soft(failures, `${name}\n${stdout}${stderr}`).toEqual([]);
      // A starter also never shows a traceback, changes its input, or leaves a file behind when it fails.
      expect.soft(stderr, name).not.toContain("Traceback");
      for (const input of Object.keys(cases[index]?.files ?? {}))
        expect.soft(changed, name).not.toContain(input);
      if (exitCode !== 0) expect.soft(changed, name).toEqual([]);
    }
  });
}
