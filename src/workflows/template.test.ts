import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { seeded } from "../../tests/support/seeded.ts";
import { planCommand } from "../sandbox/plan.ts";
import { compileCommand } from "./command.ts";
import { holds, parseCondition } from "./condition.ts";
import { escapeBraces, fill, follow, type Resolve } from "./template.ts";

const SEEDED = seeded(300);
const TRICKY = [
  "'",
  '"',
  "\\",
  "$(echo run)",
  "`echo run`",
  "$HOME",
  "{{",
  "}}",
  "{{x}}",
  "\n",
  " ",
  ";",
  "*",
  "#",
  "{baseDir}/",
  "é",
];
const awkward = fc
  .array(fc.oneof(fc.constantFrom(...TRICKY), fc.string({ maxLength: 3 })))
  .map((it) => it.join(""));
const among =
  (values: unknown): Resolve =>
  ({ root, keys }) =>
    follow(values, [root, ...keys]);

test("a lone reference keeps its value, and a value is never read as a template", () => {
  fc.assert(
    fc.property(fc.oneof(fc.jsonValue(), awkward), (x) => {
      const text = typeof x === "string" ? x : JSON.stringify(x);
      expect(fill({ a: "{{x}}", b: ["{{ x }}"], c: "<{{x}}|{{x}}>" }, among({ x }))).toEqual({
        a: x,
        b: [x],
        c: `<${text}|${text}>`,
      });
    }),
    SEEDED,
  );
});

test("escaped text comes back as it was", () => {
  fc.assert(
    fc.property(awkward, (text) => void expect(fill(escapeBraces(text), among({ x: "filled" }))).toBe(text)),
    SEEDED,
  );
});

test("bash reads a value as exactly its own text, inside any quotes", () => {
  const values = fc.sample(awkward, SEEDED);
  const line = compileCommand(
    String.raw`printf '%s\0' {{x}} "<{{x}}>" '<{{x}}>' a\'{{x}} "$(echo u)'s"{{x}} # it's over`,
  );
  const script = values.map((value) => line(() => value)).join("\n");
  const printed = execFileSync("bash", [], {
    input: script,
    encoding: "utf8",
  });
  expect(printed.split("\0").slice(0, -1)).toEqual(
    values.flatMap((x) => [x, `<${x}>`, `<${x}>`, `a'${x}`, `u's${x}`]),
  );
});

test("a command with values stays one plain command", () => {
  const active = {
    skill: { name: "s", dir: "/skills/s" },
    realDir: "/skills/s",
    packDir: "/skills/s",
  } as never;
  const context = {
    mounts: { skills: new Map(), entries: new Map(), blobs: new Map() },
    named: active,
    loaded: [],
    files: new Map(),
  };
  const line = compileCommand('python x.py {{x}} "{{x}}"');
  fc.assert(
    fc.property(
      awkward,
      (x) =>
        void expect(
          planCommand(
            line(() => x),
            context,
          ).command,
        ).toEqual(["python", "x.py", x, x]),
    ),
    SEEDED,
  );
});

test.each([
  "{{x}}",
  "echo `echo {{x}}`",
  'echo "$(echo {{x}})"',
  "cat <<E\n{{x}}\nE",
  "echo $(( {{x}} ))",
  "[[ {{x}} -gt 1 ]]",
  `echo \${{x}}`,
  "echo # {{x}}",
  "a[{{x}}]=1",
  'echo "$(case a in a) echo {{x}};; esac)"',
  "cat <\\\n<E\n{{x}}",
])("refuses a value where quotes would not protect it: %s", (line) => {
  expect(() => compileCommand(line)).toThrow("{{x}}");
});

test("only own fields are reached, and expressions are refused", () => {
  expect(
    fill(
      ["{{x.constructor}}", "{{x.__proto__}}", "{{x.a[1]}}", '{{x["b c"].length}}'],
      among({ x: { a: [1, 2], "b c": "abc" } }),
    ),
  ).toEqual([null, null, 2, 3]);
  expect(() => fill("{{1 + 1}}", among({}))).toThrow("nothing is evaluated");
  expect(() => fill("{{name}", among({}))).toThrow('has no "}}"');
});

test.each([
  ["{{n}} > 9", true],
  ["{{n > 10}}", false],
  ["{{word}} == ok and not {{empty}}", true],
  ["'{{word}}' != 'ok' or {{missing}}", false],
  ["{{list}} contains 2", true],
  ["{{no}}", false],
  ["{{trick}} == ok", false],
  ["false", false],
])("the condition %s is %s", (condition, expected) => {
  const values = { n: "10", word: "ok", empty: [], list: [1, 2], no: "false", trick: "1 or true" };
  expect(holds(parseCondition(condition), among(values))).toBe(expected);
});
