import fc from "fast-check";
import type { Token } from "markdown-it";
import { expect, test } from "vitest";
import { seeded } from "../../../tests/support/seeded.ts";
import { linkTarget } from "./links.ts";
import { BlockParser } from "./parse.ts";

const shape = (blocks: Token[][]) =>
  blocks.map((tokens) => tokens.map(({ type, content, hidden }) => [type, content, hidden]));

test("a text parsed as it grows gives the blocks of a fresh parse", () => {
  const line = fc.constantFrom(
    "",
    "",
    "text",
    "# h",
    "- a",
    "  b",
    "1. a",
    "2. b",
    "```",
    "> q",
    "a|b",
    "-|-",
    "---",
    "    c",
  );
  fc.assert(
    fc.property(fc.array(line, { maxLength: 14 }), fc.constantFrom("\n", "\r\n"), (lines, end) => {
      const text = lines.join(end);
      const parser = new BlockParser();
      for (let length = 1; length <= text.length; length++) {
        const start = text.slice(0, length);
        expect(shape(parser.parse(start, true))).toEqual(shape(new BlockParser().parse(start, false)));
      }
    }),
    seeded(300),
  );
});

test("settled blocks are not parsed again", () => {
  const parser = new BlockParser();
  const [first] = parser.parse("a\n\nb\n\nc\n\nd", true);
  expect(parser.parse("a\n\nb\n\nc\n\nd and more", true)[0]).toBe(first);
});

test.each(["out 1.csv", "./out%201.csv", "/workspace/out%201.csv", "sandbox:/workspace/out%201.csv"])(
  "%s names a workspace file",
  (href) => expect(linkTarget(href)).toEqual({ kind: "file", path: "out 1.csv" }),
);

test.each([
  "javascript:alert(1)",
  "blob:x",
  "data:text/html,x",
  "//host/x",
  "/index.html",
  "#top",
  "",
  "http://",
])("%s leads nowhere", (href) => expect(linkTarget(href)).toBeUndefined());
