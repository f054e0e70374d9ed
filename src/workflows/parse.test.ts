import fc from "fast-check";
import { expect, test } from "vitest";
import { seeded } from "../../tests/support/seeded.ts";
import { awkwardText, written, YAML_BOMBS, yamlSoup, yamlStyle } from "../../tests/support/yaml-samples.ts";
import { DEFAULT_LIMITS } from "../core/limits.ts";
import { parseWorkflow, triggerOf } from "./parse.ts";

const parse = (text: string) => parseWorkflow(text, DEFAULT_LIMITS.workflowBytes);
const step = (lines: string) => parse(`steps:\n  - ${lines.replaceAll("\n", "\n    ")}`);
const messages = (lines: string) => step(lines).source.diagnostics.map(({ message }) => message);

test("any workflow that a YAML writer wrote is read back", () => {
  const reference = fc.constantFrom("{{a}}", '{{a["b c"]}}', "{{a['b']}}", "\\{{a}}");
  const text = fc.array(fc.oneof(awkwardText, reference), { maxLength: 3 }).map((parts) => parts.join(""));
  const input = fc.record(
    { text, list: fc.array(fc.oneof(text, fc.integer(), fc.boolean())) },
    { noNullPrototype: true },
  );
  fc.assert(
    fc.property(input, yamlStyle, (input, style) => {
      const { source, steps } = parse(
        written({ steps: [{ tool: "t", input }], name: "a" }, { ...style, lineWidth: 0 }),
      );
      expect(source.diagnostics).toEqual([]);
      expect(steps[0]?.input).toEqual(input);
    }),
    seeded(300),
  );
});

test("any text gives steps, or errors that name one of its lines", () => {
  const keys = "run tool input if for_each retry max_attempts fallback on_failure output".split(" ");
  const soup = yamlSoup(
    ...keys.map((key) => `\n    ${key}: `),
    "\nparameters: ",
    "{{a}}",
    "{{trigger.b}}",
    "{{",
    " == ",
  );
  fc.assert(
    fc.property(soup, (rest) => {
      const text = `steps:\n  - run: ${rest}`;
      const workflow = parse(text);
      const { source, steps } = workflow;
      expect(JSON.stringify([triggerOf(workflow), steps, source.diagnostics])).not.toMatch(/ref\d+x/);
      expect(source.hasErrors || steps.length > 0).toBe(true);
      for (const { line, message } of source.diagnostics) {
        expect(line).toBeLessThanOrEqual(text.split(/\r\n?|\n/).length);
        expect(message).not.toMatch(/Cannot read|is not a function|Cannot convert|call stack/);
      }
    }),
    seeded(500),
  );
});

test.each(YAML_BOMBS)("refuses YAML that would take too much (%#)", (bomb) => {
  expect(parse(`steps: [{ run: ls }]\n${bomb}`).source.diagnostics).toMatchObject([
    { severity: "error", message: expect.stringMatching(/nested|aliases/) },
  ]);
});

test("anchors and merges still share settings", () => {
  const { steps } = parse("steps:\n  - &a { run: ls, timeout: 2 }\n  - { <<: *a, run: pwd }");
  expect(steps[1]).toMatchObject({ target: "pwd", timeoutMs: 2000 });
});

test("a workflow full of mistakes reports the first hundred", () => {
  const keys = Array.from({ length: 5000 }, (_, n) => `k${n}: 1`).join("\n");
  const { source } = parse(`${keys}\nsteps: 1`);
  expect([source.diagnostics.length, source.hasErrors]).toEqual([101, true]);
});

test("a leading ! negates, although to YAML it is a tag", () => {
  expect(step("run: ! grep a\nif: ! {{a}}").steps).toMatchObject([
    { target: "! grep a", condition: [[{ isNegated: true }]] },
  ]);
});

test.each([
  [String.raw`"\{{a}}"`, String.raw`\{{a}}`],
  ['"{{a["b"]}}"', '{{a["b"]}}'],
  ["+441632960000", "+441632960000"],
])("the value %s is %s", (typed, value) => {
  expect(step(`tool: t\ninput: ${typed}`).steps[0]?.input).toBe(value);
});

test.each([
  ["run: a\nif: x\nwhen: y", 'Line 4: "when" and "if"'],
  ["run: a\nstdin: *{{a}}", "Line 3: This is not valid YAML: *{{a}} names no anchor"],
  ["run: a\nif:", 'Line 3: "if" is empty'],
  ["run: a\nfallback:\n  run: b\n  fallback: { run: c }", 'Line 5: There is no key "fallback"'],
  ["run: a\nfallback: { run: b }\non_failure: { run: c }", "one fallback"],
])("nothing that was written is dropped in silence: %j", (lines, message) => {
  expect(messages(lines)).toEqual([expect.stringContaining(message)]);
});
