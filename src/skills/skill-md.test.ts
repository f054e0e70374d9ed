import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { seeded } from "../../tests/support/seeded.ts";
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

const aliasBomb = Array.from(
  { length: 9 },
  (_, n) => `k${n}: &k${n} [${n ? `*k${n - 1},`.repeat(9) : "x"}]`,
).join("\n");

test.each<[string | Uint8Array, string]>([
  ...["js", "JS", " javascript", "coffee"].map((language): [string, string] => [
    `---${language}\n(globalThis.ran = true, { name: "a" })\n---\nBody`,
    "front-matter-executable",
  ]),
  ['---\nname: !!js/function "function () {}"\n---\nBody', "front-matter-executable"],
  ["---\nname: a\nBody", "front-matter-invalid"],
  ["---\nname: [a\ndescription: x\n---\nBody", "front-matter-invalid"],
  ["---\n- a list\n---\nBody", "front-matter-invalid"],
  ["---\na: &a [*a]\n---\nBody", "front-matter-invalid"],
  [`---\n${aliasBomb}\n---\nBody`, "front-matter-invalid"],
  [`Here is your skill:\n${CLEAN}`, "front-matter-invalid"],
  [`---\na: ${"x".repeat(70_000)}\n---`, "too-large"],
  [Uint8Array.of(0xff, 0xfe, 0x2d, 0), "not-utf8"],
  [`---\na: ${"[".repeat(30_000)}${"]".repeat(30_000)}\n---\nBody`, "front-matter-invalid"],
  [`---\na:\n  ${"- ".repeat(30_000)}x\n---\nBody`, "front-matter-invalid"],
  ["", "skill-empty"],
])("refusal %#", (text, code) => {
  expect(() => parse(text)).toThrow(expect.objectContaining({ code }));
  expect(globalThis).not.toHaveProperty("ran");
});

test("a YAML error names its line in the file", () => {
  expect(() => parse("---\nname: a\ndescription: x\ntags: [a, b\nlicense: MIT\n---")).toThrow(/line [45]/);
});

test("any description that a YAML writer wrote is read back", () => {
  const words = fc
    .string({ unit: fc.constantFrom(..."ab :#-'\"\n[{*&!é中") })
    .filter((text) => text.trim() !== "");
  fc.assert(
    fc.property(words, (description) => {
      expect(parse(`---\n${stringify({ name: "a", description })}---\nBody`)).toMatchObject({
        description: description.trim(),
        body: "Body",
      });
    }),
    SEEDED,
  );
});

test("any text gives a skill with a safe name, or a refusal", () => {
  const piece = fc.constantFrom(
    "---\n",
    "name: ",
    "description: ",
    "\n",
    "  ",
    ": ",
    "../",
    "__proto__",
    "&a ",
    "*a",
    "? ",
  );
  fc.assert(
    fc.property(fc.array(fc.oneof(piece, fc.string({ unit: "binary", maxLength: 4 }))), (pieces) => {
      try {
        const { name } = parse(`---\nname: ${pieces.join("")}\n---\nBody`);
        expect(name).toMatch(/^[^\s./\\-][^\s./\\]*$/);
        expect(safeName(name)).toBe(name);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
      }
    }),
    SEEDED,
  );
});
