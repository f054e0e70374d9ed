import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

const at = (path: string) => new URL(`../../${path}`, import.meta.url);
const read = (path: string) => readFileSync(at(path), "utf8");

/** Without their tags. */
const titlesIn = (file: string) =>
  Array.from(
    read(file).matchAll(/(?:\btest|\))\(\s*(["`])(.+?)(?: @\w+|\$\{tag\})*\1,/g),
    ([, , title]) => title,
  );

test("every row of the threat model names code and tests that exist", () => {
  const rows = read("docs/threat-model.md").match(/^\| (?!Vector).*/gm) ?? [];
  expect(rows.length).toBeGreaterThan(20);
  for (const row of rows) {
    const [vector, , code = "", tests = ""] = row.slice(2, -2).split(" | ");
    for (const path of code.split(", ")) expect.soft(existsSync(at(path.slice(1, -1))), path).toBe(true);
    for (const named of tests.split("<br>")) {
      const [, file = "", title] = /^`(.+?)` "(.+)"$/.exec(named) ?? [];
      expect.soft(file && titlesIn(file), vector).toContain(title);
    }
  }
});
