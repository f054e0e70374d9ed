import { execFileSync } from "node:child_process";
import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { expect, test } from "vitest";
import { seeded } from "../../tests/support/seeded.ts";
import { SkilltabError } from "../core/errors.ts";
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
function throws(job: () => unknown): boolean {
  try {
    job();
    return false;
  } catch (error) {
    if (error instanceof SkilltabError) return true;
    throw error;
  }
}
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
  const values = fc.sample(awkward, { seed: SEEDED.seed, numRuns: 300 });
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

test("whatever line is accepted, bash never runs the value", () => {
  const piece = fc.constantFrom(
    ...`{{x}} {{x}} {{x}} echo a a= a[ a[1] ]=1 ] ' " \\ $ $( \${a \${a} :- : ( ) { } \` # ; | <<< <<E [ case in esac`.split(
      " ",
    ),
    ...[" ", " ", " ", "\n", "\\\n", "echo ", "'a'", '"a"', "$(echo)"],
  );
  const RUN = "echo ran >&3";
  const values = [
    `$(${RUN})`,
    `a[$(${RUN})]`,
    `\`${RUN}\``,
    `';${RUN};'`,
    `";${RUN};"`,
    `\n${RUN}\n`,
    `);${RUN};(`,
  ];
  const ran = (lines: string[]) =>
    execFileSync("bash", [], {
      input: `exec 3>&1 >/dev/null 2>&1; PATH=; ${lines.map((line) => `(eval '${line.replaceAll("'", "'\\''")}') </dev/null`).join("\n")}\ntrue`,
      encoding: "utf8",
    });
  expect(ran([`echo "${values[0]}"`])).toBe("ran\n");
  const accepted = fc
    .tuple(fc.array(piece, { maxLength: 6 }), fc.array(piece, { maxLength: 4 }))
    .map(([before, after]) => `${before.join("")}{{x}}${after.join("")}`)
    .filter((template) => !throws(() => compileCommand(template)));
  fc.assert(
    fc.property(
      accepted,
      (template) => ran(values.map((value) => compileCommand(template)(() => value))) === "",
    ),
    seeded(60),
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
  "a[b[1]+{{x}}]=1",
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
  ["{{id}} == 12345678901234567891", false],
  ["{{id}} == 12345678901234567890", true],
  ["{{padded}} > {{list[1]}}", true],
  ["{{tiny}} < 1", true],
  ["{{python}} == True", true],
  ["{{zero}} or {{none}}", false],
])("the condition %s is %s", (condition, expected) => {
  const values = { n: "10", word: "ok", empty: [], list: [1, 2], no: "false", trick: "1 or true" };
  const printed = {
    id: "12345678901234567890",
    padded: "  10",
    tiny: 1e-7,
    python: "True",
    zero: "0.0",
    none: "[]",
  };
  expect(holds(parseCondition(condition), among({ ...values, ...printed }))).toBe(expected);
});

test("a condition on numbers means what it does in JavaScript, whether they are text or not", () => {
  const number = fc.integer({ min: -20, max: 20 }).map((halves) => halves / 2);
  const clause = fc.tuple(
    fc.constantFrom("and", "or"),
    fc.boolean(),
    fc.constantFrom("==", "!=", "<", "<=", ">", ">="),
    number,
  );
  fc.assert(
    fc.property(
      number,
      fc.array(clause, { minLength: 1, maxLength: 4 }),
      fc.constantFrom(" ", ""),
      (x, clauses, gap) => {
        const written = clauses.map(
          ([join, not, sign, y]) => `${join} ${not ? "not " : ""}{{x}}${gap}${sign}${gap}${y}`,
        );
        const script = clauses.map(
          ([join, not, sign, y]) => `${join === "or" ? "||" : "&&"} ${not ? "!" : ""}(${x} ${sign} ${y})`,
        );
        const [condition = "", expression = ""] = [written, script].map((parts) =>
          parts.join(" ").replace(/^\S+/, ""),
        );
        for (const value of [x, String(x)])
          expect(holds(parseCondition(condition), among({ x: value }))).toBe(runInNewContext(expression));
      },
    ),
    seeded(100),
  );
});
