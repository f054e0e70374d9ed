import fc from "fast-check";
import { expect, test } from "vitest";
import { seeded } from "../../tests/support/seeded.ts";
import { awkwardText, written, YAML_BOMBS, yamlSoup, yamlStyle } from "../../tests/support/yaml-samples.ts";
import { DEFAULT_LIMITS } from "../core/limits.ts";
import { Refusal } from "../files/archives/refusal.ts";
import { safeName } from "./names.ts";
import { normalText } from "./pack.ts";
import { parseSkillMd } from "./skill-md.ts";

const SEEDED = seeded(500);
const CLEAN = "---\nname: a\ndescription: Does it.\nmetadata:\n  by: me\n---\n# Title\n\n---\nBody\n";

function parse(text: string | Uint8Array) {
  const bytes = typeof text === "string" ? new TextEncoder().encode(text) : text;
  const { fields, warnings } = parseSkillMd(bytes, { path: "a/SKILL.md", folder: "a" }, DEFAULT_LIMITS);
  const { bodyStart, ...rest } = fields;
  const body = normalText(new TextDecoder().decode(bytes)).slice(bodyStart).trim();
  return { ...rest, body, codes: warnings.map(({ code }) => code) };
}

function unlessRefused<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

const withLines = (lines: string) => parse(`---\nname: a\n${lines}\n---\nBody`);

test.each([
  ["a BOM", `\uFEFF${CLEAN}`],
  ["CRLF", CLEAN.replaceAll("\n", "\r\n")],
  ["CR", CLEAN.replaceAll("\n", "\r")],
  ["blank lines first", `\n \n${CLEAN}`],
  ["spaces after the fences", CLEAN.replace("---\n", "--- \n").replace("me\n---", "me\n---  ")],
  ["a named language", CLEAN.replace("---", "---yaml")],
  ["a tab", CLEAN.replace("  by", "\tby")],
  ["no-break spaces", CLEAN.replace("  by", "\u00a0\u00a0by").replaceAll(": ", ":\u00a0")],
])("%s gives the clean file's result", (_, text) => {
  expect(parse(text)).toEqual(parse(CLEAN));
});

test.each([
  ["description: Use when: asked", "Use when: asked"],
  ["description: Use when: asked\n  or told: so", "Use when: asked or told: so"],
  ['description: "Fast" and `good`', '"Fast" and `good`'],
  ["description: 'it's fine'", "it's fine"],
  ["description: *Bold* start", "*Bold* start"],
  ["description: *Bold*", "*Bold*"],
  ["description：中文说明", "中文说明"],
  ["description: >\n  Folded\n  text", "Folded text"],
  ["description: |\n  Two\n  lines", "Two\nlines"],
  ["description: [TODO: write]", "[TODO: write]"],
  ["description: Fixes issue #12 fast", "Fixes issue #12 fast"],
  ["description: Text # a comment", "Text"],
  ["Description: 1.10", "1.10"],
  ["description: !important notes", "!important notes"],
  ["description: !!Urgent notes", "!!Urgent notes"],
  ["description: [Beta]: Does it", "[Beta]: Does it"],
  ["description: !!str 12", "12"],
  ["description: !Note [draft]", "!Note [draft]"],
  ["description: ! not this", "! not this"],
  ["description: Fixes #12", "Fixes #12"],
])("reads %j", (lines, description) => {
  expect(withLines(lines).description).toBe(description);
});

test("a repair is reported and leaves the other keys as they are", () => {
  expect(
    withLines("description: x: y\ntags: [a, b]\nmetadata:\n  note: a: b\n  version: 1.10\n  n: 3"),
  ).toMatchObject({
    frontMatter: { tags: ["a", "b"], metadata: { note: "a: b", version: "1.10", n: 3 } },
    codes: ["front-matter-repaired"],
  });
});

test("a comment with no space after its # does not change a setting", () => {
  const lines =
    "description: x\ndisable-model-invocation: true #risky\nuser-invocable: no #hidden\nlicense: MIT #x";
  expect(withLines(lines)).toMatchObject({
    modelInvocable: false,
    userInvocable: false,
    frontMatter: { license: "MIT" },
  });
});

test("a long run of blank lines leaves the next line in its block", () => {
  expect(withLines(`metadata:${"\n".repeat(300)}  by: me`).frontMatter.metadata).toEqual({ by: "me" });
});

test("reads Claude Code's dialect", () => {
  const lines =
    "when_to_use: Often\nargument-hint: [file] [n]\ndisable-model-invocation: yes\nuser-invocable: false";
  expect(withLines(lines)).toMatchObject({
    description: "Body",
    whenToUse: "Often",
    argumentHint: "[file] [n]",
    modelInvocable: false,
    userInvocable: false,
  });
  expect(parse("# Title\n\nFirst\nparagraph.\n\nSecond.")).toMatchObject({
    name: "a",
    description: "First paragraph.",
  });
});

test.each([
  ["../../etc", "etc"],
  ["My Skill/v2", "my-skill-v2"],
  ["会议纪要", "会议纪要"],
  ["010", "010"],
  ["..", "a"],
])("the name %j becomes %j", (name, safe) => {
  expect(parse(`---\nname: ${name}\ndescription: x\n---`)).toMatchObject({
    name: safe,
    codes: [expect.stringMatching(/^name-/)],
  });
});

test.each<[string | Uint8Array, string]>([
  ...["js", "JS", " javascript", "coffee"].map((language): [string, string] => [
    `---${language}\n(globalThis.ran = true, { name: "a" })\n---\nBody`,
    "front-matter-executable",
  ]),
  ['---\nname: !!js/function "function () {}"\n---\nBody', "front-matter-executable"],
  ["---\nname: a\nBody", "front-matter-invalid"],
  ["---\nname: [a\ndescription: x\n---\nBody", "front-matter-invalid"],
  ["---\n- a list\n---\nBody", "front-matter-invalid"],
  ...YAML_BOMBS.map((yaml): [string, string] => [`---\n${yaml}\n---\nBody`, "front-matter-invalid"]),
  [`Here is your skill:\n${CLEAN}`, "front-matter-invalid"],
  [`---\na: ${"x".repeat(70_000)}\n---`, "too-large"],
  [Uint8Array.of(0xff, 0xfe, 0x2d, 0), "not-utf8"],
  ["", "skill-empty"],
])("refusal %#", (text, code) => {
  expect(() => parse(text)).toThrow(expect.objectContaining({ code }));
  expect(globalThis).not.toHaveProperty("ran");
});

test("a YAML error names its line in the file", () => {
  expect(() => parse("---\nname: a\ndescription: x\ntags: [a, b\nlicense: MIT\n---")).toThrow(/line [45]/);
});

test("any front matter that a YAML writer wrote is read back", () => {
  const metadata = fc.dictionary(
    fc.stringMatching(/^[a-z_-]{1,5}$/),
    fc.oneof(awkwardText, fc.integer(), fc.boolean(), fc.array(awkwardText)),
    { noNullPrototype: true },
  );
  const description = awkwardText.filter((text) => text.trim() !== "");
  fc.assert(
    fc.property(description, metadata, yamlStyle, (description, metadata, style) => {
      const data = { name: "a", metadata, description, license: "MIT" };
      const { frontMatter, ...fields } = parse(`---\n${written(data, style)}---\nBody`);
      expect(frontMatter).toEqual(data);
      expect(fields).toMatchObject({ description: description.trim(), body: "Body" });
    }),
    SEEDED,
  );
});

test("a sentence typed without quotes keeps all its words, or is refused", () => {
  const mark = fc.constantFrom(..."!*-?[]{}|>'\"%@`,:é", ": ", "- ", " #1", "! ", " ");
  const word = fc.tuple(
    fc.array(mark, { maxLength: 2 }),
    fc.stringMatching(/^w[a-z]$/),
    fc.array(mark, { maxLength: 2 }),
  );
  fc.assert(
    fc.property(fc.array(word, { minLength: 1, maxLength: 4 }), (words) => {
      const sentence = words.map((parts) => parts.flat().join("")).join(" ");
      fc.pre(!/^ *#|["'\]} ] #|[:?>|-] #/.test(sentence));
      const read = unlessRefused(() => withLines(`description: ${sentence}`).description);
      if (read !== undefined) expect(read.match(/w[a-z]/g)).toEqual(sentence.match(/w[a-z]/g));
    }),
    SEEDED,
  );
});

test("any text gives a skill with a safe name, or a refusal", () => {
  fc.assert(
    fc.property(yamlSoup("name: ", "description: ", "../"), (soup) => {
      const { name = "refused" } = unlessRefused(() => parse(`---\nname: ${soup}\n---\nBody`)) ?? {};
      expect(name).toMatch(/^[^\s./\\-][^\s./\\]*$/);
      expect(safeName(name)).toBe(name);
    }),
    SEEDED,
  );
});
