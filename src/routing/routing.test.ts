import fc from "fast-check";
import { expect, test } from "vitest";
import { skillOf } from "../../tests/support/scripted-agent.ts";
import { listSkills } from "./catalogue.ts";
import { rankAbilities } from "./rank.ts";
import { cutMiddle, estimateTokens, fits } from "./tokens.ts";

const abilities = [
  skillOf("csv-clean", { description: "Profile and clean tables." }),
  skillOf("meeting-notes", { description: "Decisions from a transcript.", body: "Write minutes." }),
  skillOf("rates", { description: "按汇率换算货币，支持ＰＤＦ报告" }),
];

test.each([
  ["Please clean my table", "csv-clean"],
  ["write the MINUTES", "meeting-notes"],
  ["帮我查一下今天的汇率", "rates"],
  ["pdf", "rates"],
  ["Hello, can you do this for me?", undefined],
  ["", undefined],
])("%j ranks %s first", (query, name) => {
  expect(rankAbilities(abilities, query)[0]?.name).toBe(name);
});

test("descriptions are shortened before any skill is left out", () => {
  const skills = ["a", "b", "c", "d"].map((name) =>
    skillOf(name, { description: "very\nlong ".repeat(100) }),
  );
  const lines = listSkills(skills, 400);
  expect(lines).toHaveLength(4);
  expect(estimateTokens(lines.join("\n"))).toBeLessThanOrEqual(400);
});

test("cut text fits its room, and no character is halved", () => {
  const text = fc.string({
    unit: fc.constantFrom("a", "7", "\n", "é", "字", "😀"),
    maxLength: 600,
    size: "max",
  });
  const room = fc.record({
    tokens: fc.integer({ min: 20, max: 200 }),
    chars: fc.integer({ min: 20, max: 400 }),
  });
  fc.assert(
    fc.property(text, room, (whole, room) => {
      const cut = cutMiddle(whole, room, () => "[cut]");
      expect(fits(cut, room)).toBe(true);
      expect(cut).not.toMatch(/\p{Surrogate}/u);
    }),
    { seed: 1 },
  );
});
