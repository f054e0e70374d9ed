import { expect, test } from "vitest";
import { parseOptions } from "./options.ts";

test("options may be joined, long, repeated and placed after operands", () => {
  const { all, operands } = parseOptions(["-vo1", "a", "--output=2", "-o", "3", "--", "-v"], "v o|output=");
  expect(all).toEqual([
    ["v", undefined],
    ["o", "1"],
    ["o", "2"],
    ["o", "3"],
  ]);
  expect(operands).toEqual(["a", "-v"]);
});

test("after a plus, the first operand ends the options", () => {
  expect(parseOptions(["-v", "program", "-v"], "+v").operands).toEqual(["program", "-v"]);
});

test("an unknown option and a missing value are named", () => {
  expect(() => parseOptions(["-x"], "v")).toThrow("the option -x is not supported here");
  expect(() => parseOptions(["--output"], "o|output=")).toThrow("--output needs a value");
});
