import type { BrowserContext } from "@playwright/test";
import { strToU8, zipSync } from "fflate";
import { type ModelServer, serveModel } from "../../tests/support/model-server.ts";
import { type Bench, inPage, openBlank, startAgent } from "../harness.ts";

export const ANSWER = `## Findings

The **north** region grew by 12%, and \`sales.csv\` has [one gap](https://example.com). 注意：这是示例。

| Region | Total |
|---|--:|
| North | 1,250.00 |
| South | 980.50 |

1. Check the dates.
2. Remove the duplicate.

\`\`\`python
totals = {region: sum(rows) for region, rows in groups.items()}
\`\`\`

`;

/** Each skill has a SKILL.md, a script and a reference, of a few kB. */
export function skillsZip(count: number): Uint8Array {
  const words = (seed: number, length: number) =>
    Array.from({ length }, (_, index) => (((seed * 31 + index) * 2654435761) % 9973).toString(36)).join(" ");
  const files = Array.from({ length: count }, (_, n) => [
    [
      `skill-${n}/SKILL.md`,
      `---\nname: skill-${n}\ndescription: Does job ${words(n, 30)}\n---\n${words(n + 1, 1200)}\n`,
    ],
    [`skill-${n}/scripts/run.py`, `print("${words(n + 2, 800)}")\n`],
    [`skill-${n}/references/notes.md`, words(n + 3, 800)],
  ]).flat();
  return zipSync(Object.fromEntries(files.map(([path, text]) => [path, strToU8(text ?? "")])));
}

/** Leaves the app with a conversation of that many turns, and with the scripted model that answered them. */
export async function storeChat(bench: Bench, profile: BrowserContext, turns: number): Promise<ModelServer> {
  const server = await serveModel("openai", Array(turns).fill(ANSWER));
  const blank = await openBlank(profile, bench.site);
  const model = { ...server.config, contextTokens: 8000 };
  await inPage(
    blank,
    `${startAgent(bench.site, JSON.stringify({ model, storage: "app" }))}
    for (let n = 0; n < ${turns}; n++) for await (const event of agent.send("Question " + n));
    localStorage.setItem("skilltab:model", ${JSON.stringify(JSON.stringify({ preset: "custom", ...model, contextTokens: 128_000 }))});`,
  );
  await blank.close();
  return server;
}
