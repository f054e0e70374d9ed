import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { seeded } from "../../tests/support/seeded.ts";
import { quoteCommand } from "../core/exec.ts";
import { parseSimpleCommand, rebuild } from "./command-line.ts";

const variables = new Map([["HOME", "/home/user"]]);
const words = (line: string) => parseSimpleCommand(line, variables)?.words.map(({ text }) => text);

test.each([
  "a; b",
  "a && b",
  "a | b",
  "a &",
  "a\nb",
  "a $(b)",
  "a `b`",
  'a "$(b)"',
  'a "`b`"',
  "a <(b)",
  "a $SECRET",
  "A=1 a",
  "a {1,2}",
  "(a)",
  "a 'open",
  "a 3> f",
  "a <<E\n$(b)\nE",
  "a <<E\nx\nE\nb\nE",
  "a # c\nb",
  "a > *.py",
  "a >",
  "",
])("%j is not simple", (line) => expect(words(line)).toBeUndefined());

test("redirects, patterns and here-documents are rebuilt from their parts", () => {
  const command = parseSimpleCommand(`a 'x y'/*.csv >"o;ut" 2>&1 <<'E'\n$(b)\nE\n`, variables);
  expect(command?.hereDocument).toBe("$(b)\n");
  expect(rebuild(command)).toBe("a 'x y'/*.csv > 'o;ut' 2>&1");
});

test("quoted words come back as they were", () => {
  fc.assert(
    fc.property(fc.array(fc.string({ unit: "binary" })), (args) => {
      expect(words(quoteCommand(["a", ...args]))).toEqual(["a", ...args]);
    }),
    seeded(500),
  );
});

test("bash reads the same words from every line that counts as simple", () => {
  const piece = fc.constantFrom(
    "a",
    "b",
    " ",
    " ",
    "'",
    '"',
    "\\",
    "\n",
    "$",
    "$HOME",
    "~/",
    "#",
    ";",
    "!",
    "é",
    "-",
    "`",
    "\t",
  );
  const lines = fc
    .sample(fc.array(piece, { maxLength: 8 }), { seed: 1, numRuns: 4000 })
    .map((pieces) => `show x ${pieces.join("")}`)
    .filter(words);
  expect(lines.length).toBeGreaterThan(300);
  const input = `HOME=/home/user; show() { printf '%s\\1' show "$@"; printf '\\0'; }\n${lines.map((line) => quoteCommand(["eval", line])).join("\n")}`;
  const seen = execFileSync("bash", { input, encoding: "utf8" }).split("\0");
  for (const [index, line] of lines.entries())
    expect(words(line), line).toEqual(seen[index].split("\x01").slice(0, -1));
});
