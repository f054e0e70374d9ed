import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { seeded } from "../../../tests/support/seeded.ts";
import { DEFAULT_LIMITS } from "../../core/limits.ts";
import type { LintOptions, Template } from "../studio-types.ts";
import { skillFrom, TEMPLATES } from "../templates.ts";
import { lintFiles } from "./index.ts";

const DESCRIPTION = "description: Totals invoices by customer. Use when asked about unpaid bills.";
const md = (front = DESCRIPTION, body = "Body.") => `---\nname: bills\n${front}\n---\n${body}\n`;

function lint(
  files: string | Record<string, string | Uint8Array<ArrayBuffer>>,
  options: LintOptions = {},
  folder = "bills",
) {
  const entries = Object.entries(typeof files === "string" ? { "SKILL.md": files } : files);
  return lintFiles(
    new Map(entries.map(([path, data]) => [path, new Blob([data])])),
    folder,
    options,
    DEFAULT_LIMITS,
  );
}
const brief = async (...given: Parameters<typeof lint>) =>
  (await lint(...given)).map(({ code, path, line }) => `${code} ${path}:${line}`.replace("SKILL.md:", ""));

// Each verdict is the one that skills-ref 0.1.0 gives.
describe("strict", () => {
  test.each([
    ["CRLF", md().replaceAll("\n", "\r\n")],
    ["a value that looks like a number", md("description: 1.10")],
    ["a quoted value that goes on in the first column", md('description: "One\ntwo"')],
    ["a tab in quotes", md('description: "a\tb"')],
    ["1,024 characters beyond the basic plane", md(`description: ${"😀".repeat(1024)}`)],
    ["three dashes, which end the front matter", md("description: a --- b\nunknown: 1")],
    ["nested metadata", md(`${DESCRIPTION}\nmetadata:\n  a:\n    - b`)],
  ])("accepts %s", async (_, text) => expect(await brief(text, { strict: true })).toEqual([]));

  test.each([
    ["a BOM", `\uFEFF${md()}`, "front-matter-invalid 1"],
    ["a blank line first", `\n${md()}`, "front-matter-invalid 1"],
    ["no closing line", "---\nname: bills\n", "front-matter-invalid 1"],
    ["a colon in a sentence", md("description: Use when: asked"), "front-matter-invalid 3"],
    ["a flow list", md(`${DESCRIPTION}\nallowed-tools: [Read]`), "front-matter-invalid 4"],
    ["an anchor", md("description: &a b"), "front-matter-invalid 3"],
    ["a tag", md("description: !!str b"), "front-matter-invalid 3"],
    ["a tab outside quotes", md("description: a\tb"), "front-matter-invalid 3"],
    ["a key twice", md(`${DESCRIPTION}\n${DESCRIPTION}`), "front-matter-invalid 4"],
    ["another key", md(`${DESCRIPTION}\nversion: 1`), "unknown-key 4"],
    ["an empty description", md("description:"), "description-missing 3"],
    ["a long description", md(`description: ${"x".repeat(1025)}`), "description-long 3"],
    ["a long compatibility", md(`${DESCRIPTION}\ncompatibility: ${"x".repeat(501)}`), "compatibility-long 4"],
    ["another folder", md().replace("bills", "other"), "name-mismatch 2"],
  ])("refuses %s", async (_, text, finding) =>
    expect(await brief(text, { strict: true })).toEqual([finding]),
  );

  test("takes names of any script, in lower case and with single hyphens", async () => {
    const codes = (name: string) =>
      brief(md().replace("bills", name), { strict: true }, name.normalize("NFC"));
    for (const name of ["技能", "мой-навык", "cafe\u0301", "2048"]) expect(await codes(name)).toEqual([]);
    for (const name of ["НАВЫК", "a_b", "a--b", "-a", "a".repeat(65)])
      expect(await codes(name)).toEqual(["name-invalid 2"]);
  });
});

test("by default, a file as people save it passes, and only broken YAML is an error", async () => {
  expect(await lint(`\uFEFF${md().replaceAll("\n", "\r\n")}`)).toEqual([]);
  expect(await lint(md(`${DESCRIPTION}\nargument-hint: [file]`))).toMatchObject([
    { severity: "warning", code: "unknown-key" },
  ]);
  expect(await lint(md(`${DESCRIPTION} Also: receipts.`))).toMatchObject([{ severity: "error", line: 3 }]);
  expect(await lint({ "SKILL.md": new Uint8Array([0xff, 0xfe, 45, 0]) })).toMatchObject([
    { code: "not-utf8", fix: "Save it again with the UTF-8 encoding." },
  ]);
});

const script = (body: string, source: string, more = {}) => ({
  "SKILL.md": md(DESCRIPTION, body),
  "scripts/a.py": source,
  ...more,
});
const ARGPARSE =
  'import argparse\np = argparse.ArgumentParser()\np.add_argument("-o", "--out", required=True)\np.parse_args()';
const typed = (type: string) =>
  script("", "def execute(params): pass", {
    "scripts/a.yaml": `name: a\ndescription: A.\nparameters:\n  text: { type: ${type} }\n`,
  });
const TOKEN = `ghp_${"Zq8Lm3Vb7".repeat(4)}`;

test.each([
  [
    "description-vague 3",
    md("description: Helps with things."),
    md("description: 汇总发票金额，按客户统计未付账单。"),
  ],
  ["description-no-trigger 3", md("description: Totals the invoices of each customer by month."), md()],
  ["description-markup 3", md(`${DESCRIPTION} Takes <file>.`), md()],
  ["body-long 505", md(DESCRIPTION, "a\n".repeat(501)), md(DESCRIPTION, "a\n".repeat(500))],
  [
    "link-missing 5",
    md(DESCRIPTION, "[a](refs/a.md#top)"),
    md(DESCRIPTION, "`[a](a.md)` [b](https://b.org/b.md)\n```\n[c](c.md)\n```"),
  ],
  [
    "script-missing 5",
    script("python scripts/b.py", ""),
    script("python scripts/a.py, like `scripts/b.py`", ""),
  ],
  [
    "arguments-unexplained 5",
    script("Run scripts/a.py now", ARGPARSE),
    script("Run scripts/a.py with `-o x`", ARGPARSE),
  ],
  ["absolute-path scripts/a.py:2", script("", '\nopen("/Users/kim/a")'), script("", 'open("/home/user/a")')],
  [
    "package-undeclared scripts/a.py:1",
    script("", "import yaml"),
    script("", "import yaml", { "requirements.txt": "PyYAML>=6" }),
  ],
  [
    "not-in-browser scripts/a.py:1",
    script("", "import torch"),
    script("", "import torch", { "SKILL.md": md(`${DESCRIPTION}\ncompatibility: Needs PyTorch.`) }),
  ],
  [
    "secret .env:1",
    script("", "", { ".env": `KEY=${TOKEN}` }),
    script("", "", { ".env": `KEY=ghp_${"x".repeat(36)}` }),
  ],
  [
    "bad-tests evals/smoke.json:1",
    script("", "", { "evals/smoke.json": '[{"name":"a","command":"b","stdout":["c"]}]' }),
    md(),
  ],
  [
    "workflow-unknown-key w.yaml:4",
    script("", "", { "w.yaml": "name: w\nsteps:\n  - run: ls\n    retyr: 1\n" }),
    script("", "", { "w.yaml": "name: w\nsteps:\n  - run: ls\n" }),
  ],
  ["bad-signature scripts/a.yaml:1", typed("txet"), typed("string")],
])("%s is found, and its mended twin is clean", async (finding, faulty, mended) => {
  expect(await brief(faulty)).toEqual([finding]);
  expect(JSON.stringify(await lint(faulty))).not.toContain(TOKEN);
  expect(await brief(mended)).toEqual([]);
});

test("a typed skill needs no SKILL.md to be checked, and a bad declaration is an error there", async () => {
  const files = (type: string) => ({
    "a.py": "import torch\ndef execute(params): pass",
    "a.yaml": `name: a\ndescription: A.\nparameters:\n  text: ${type}\n`,
  });
  expect(await brief(files("string"))).toEqual(["skill-md-missing 1", "not-in-browser a.py:1"]);
  expect((await lint(files("txet")))[0]).toMatchObject({ severity: "error", code: "bad-signature" });
});

test.each(Object.keys(TEMPLATES) as Template[])("the %s template is clean", async (template) => {
  expect(
    await lint(Object.fromEntries(skillFrom("bills", TEMPLATES[template])), { strict: true, advice: true }),
  ).toEqual([]);
});

test("any half-typed file gives findings with a line and a fix, never an exception", async () => {
  const piece = fc.constantFrom(
    ..."--- \n \n name: description: a : [ ] { \" ' * & ! # | > - \t ? << %".split(" "),
    " ",
  );
  const text = fc.array(piece, { maxLength: 25 }).map((pieces) => `---\n${pieces.join("")}\n---\n`);
  const property = fc.asyncProperty(text, fc.boolean(), async (typed, strict) => {
    for (const { line, fix } of await lint(typed, { strict, advice: true }))
      expect(line >= 1 && fix !== "").toBe(true);
  });
  await fc.assert(property, seeded(300));
});
