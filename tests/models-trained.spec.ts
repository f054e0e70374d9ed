import { basename, dirname } from "node:path";
import type { AgentEvent } from "../src/index.ts";
import { expect, test } from "./support/fixtures.ts";
import { trainedModel } from "./support/gguf/trained.ts";
import { serveSite } from "./support/site.ts";

declare const skilltab: typeof import("../src/index.ts");

const MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct";

const SKILL = {
  "add-up/SKILL.md": `---
name: add-up
description: Adds up the numbers in a file and gives the total.
---
Run \`python scripts/total.py FILE\` and tell the user the total.
`,
  "add-up/scripts/total.py": `"""Adds up the numbers in a file."""
import argparse
from pathlib import Path

parser = argparse.ArgumentParser()
parser.add_argument("file", type=Path)
total = sum(map(int, parser.parse_args().file.read_text().split()))
Path("total.txt").write_text(str(total))
print(f"The total is {total}.")
`,
};

test("a trained model goes from a request to a script to an answer", async ({ library }) => {
  test.setTimeout(600_000);
  const model = await trainedModel(MODEL);
  if ("missing" in model) {
    console.warn(
      `\n*** SKIPPED: no trained model was run. ${MODEL} cannot be had here. ***\n${model.missing}`,
    );
    return test.skip(true, `${MODEL} cannot be had here.`);
  }
  const host = await serveSite(dirname(model.path));
  // The date is in the prompt, and must not change what the model writes.
  await library.clock.setFixedTime("2026-01-15T12:00:00");
  const numbers = [317, 1208, 4455, 96];

  const { events, saved } = await library.evaluate(
    async ({ source, skill, attachment }) => {
      const agent = await skilltab.createAgent({
        model: { provider: "gguf", source, temperature: 0 },
        skills: [skill],
        limits: { steps: 3 },
      });
      const events: AgentEvent[] = [];
      const files = { "sales.txt": attachment };
      for await (const event of agent.send("Add up the numbers in this file. What is the total?", { files }))
        if (event.type !== "progress") events.push(event);
      const saved = await agent.files
        .read("total.txt")
        .then((bytes) => new TextDecoder().decode(bytes), String);
      await agent.dispose();
      return { events, saved };
    },
    { source: host.url + basename(model.path), skill: SKILL, attachment: numbers.join("\n") },
  );
  await host.close();

  const total = String(numbers.reduce((sum, number) => sum + number));
  expect(events.filter(({ type }) => type === "tool-call")).toMatchObject([{ input: { file: "sales.txt" } }]);
  expect(saved).toBe(total);
  expect(events.map((event) => (event.type === "text" ? event.text : "")).join("")).toContain(total);
  expect(events.at(-1)).toMatchObject({ type: "done", reason: "complete" });
  const [first, second] = events.filter((event) => event.type === "model-call");
  expect(second?.usage?.cachedInputTokens).toBeGreaterThanOrEqual(first?.usage?.inputTokens ?? Infinity);
});
