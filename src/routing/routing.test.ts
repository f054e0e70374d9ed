import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { skillOf } from "../../tests/support/scripted-agent.ts";
import { seeded } from "../../tests/support/seeded.ts";
import { MemoryStore } from "../storage/memory-store.ts";
import { listSkills } from "./catalogue.ts";
import { withoutExclusions } from "./exclusions.ts";
import { LastingIndex } from "./lasting-index.ts";
import { rankAbilities, rankShards } from "./rank.ts";
import { SkillRanker } from "./skill-ranker.ts";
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
    seeded(),
  );
});

test("a request in one language finds a skill in the other, and says by which words", () => {
  expect(rankAbilities(abilities, "请清理这个表格")).toMatchObject([
    { name: "csv-clean", words: ["清理", "表格"] },
  ]);
  expect(rankAbilities(abilities, "today's exchange rate")[0]?.name).toBe("rates");
});

test.each([
  "Merges PDFs. NOT for scans (use ocr).",
  "Merges PDFs. Do not use for scans.",
  "Merges PDFs. For scans, use the ocr skill instead.",
  "Merges PDFs. 不适用于扫描件。",
])("what a description rules out does not count for it: %s", (description) => {
  expect(withoutExclusions(`${description} Keeps bookmarks.`)).toMatch(/^Merges PDFs\. +Keeps bookmarks\.$/);
});

test("an index outlasts a reload, and a change reads only the bodies near it", async () => {
  const store = new MemoryStore();
  const body = vi.fn(async () => "Tide tables.");
  const listed = Array.from({ length: 64 }, (_, index) => ({
    name: `s${index}`,
    description: "",
    version: "1",
    body,
  }));
  const open = (all: typeof listed) =>
    new LastingIndex(store, "index/").shardsOf(all, new AbortController().signal);
  const first = await open(listed);
  body.mockClear();
  expect(await open(listed)).toEqual(first);
  expect(body).not.toHaveBeenCalled();

  const changed = await open([
    ...listed.slice(1),
    { name: "s0", description: "Moon phases.", version: "2", body },
  ]);
  expect(rankShards(changed, "moon")).toMatchObject([{ name: "s0" }]);
  expect(body.mock.calls.length).toBeLessThan(10);
});

test("meaning finds what words do not, is kept, and its failure leaves the words", async () => {
  const store = new MemoryStore();
  const library = { list: async () => abilities, body: async () => "", onChange() {} };
  const embed = vi.fn(async (text: string) => Float32Array.from(/tables|tidy/.test(text) ? [1, 0] : [0, 1]));
  const open = async () => {
    const { signal } = new AbortController();
    const ranker = new SkillRanker(library, store, signal);
    await ranker.useEmbedder({ id: "toy", load: async () => {}, embed }, signal);
    return ranker;
  };
  await open();
  const ranker = await open();
  expect(embed).toHaveBeenCalledTimes(abilities.length);
  expect(await ranker.rank("tidy up")).toMatchObject([{ name: "csv-clean", words: [], similarity: 1 }]);
  embed.mockRejectedValue(new Error("Crashed."));
  expect(await ranker.rank("transcript")).toMatchObject([{ name: "meeting-notes" }]);
});
