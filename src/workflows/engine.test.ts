import { describe, expect, test } from "vitest";
import type { AgentEvent } from "../core/events.ts";
import { DEFAULT_LIMITS } from "../core/limits.ts";
import type { HostTool } from "../core/tool.ts";
import { Grants } from "../sandbox/grants.ts";
import { SkillLibrary } from "../skills/library.ts";
import { MemoryStore } from "../storage/memory-store.ts";
import { ToolRegistry } from "../tools/registry.ts";
import { conform } from "../tools/typed.ts";
import type { Stage } from "./actions.ts";
import { runWorkflow } from "./engine.ts";
import { listWorkflows, removeWorkflow, saveWorkflow } from "./library.ts";
import { recordWorkflow } from "./record.ts";
import type { RunOptions } from "./types.ts";

const SCRIPT = "def execute(params): ...";
const WORD_COUNT = {
  "word_count.yaml": `name: word_count
description: Counts the words in a text.
parameters:
  text: { type: string, description: The text }
  min_length: { type: integer, description: Ignore shorter words, default: 1 }
returns: { type: object, properties: { words: { type: integer } } }`,
  "word_count.py": SCRIPT,
};

/** The real library and registry. Every command answers as word_count would. */
async function setUp(files: Record<string, string> = WORD_COUNT) {
  const store = new MemoryStore();
  const library = await SkillLibrary.open({ store, limits: DEFAULT_LIMITS });
  const installed = await library.install(files);
  const calls: unknown[] = [];
  const broken = new Map<unknown, number>();
  const echo: HostTool = {
    name: "echo",
    description: "",
    inputSchema: { type: "object" },
    execute({ value }: { value: unknown }) {
      calls.push(value);
      const left = broken.get(value) ?? 0;
      broken.set(value, Math.max(left - 1, 0));
      if (left > 0) throw new Error("broken");
      return value === "hang" ? new Promise(() => {}) : value;
    },
  };
  const stage: Stage = {
    conversationId: "c",
    library,
    registry: new ToolRegistry([echo], async () => [], new Grants(store, undefined)),
    mask: (text) => text,
    writeFiles: async () => {},
    useModel: () => Promise.reject(new Error("No model.")),
    async exec(_, { stdin }) {
      calls.push(JSON.parse(String(stdin)));
      return { stdout: '{"words": 2}', stderr: "", exitCode: 0, changed: [], removed: [], readFromSkill: [] };
    },
  };
  const run = (text: string, trigger = {}, options: RunOptions = {}) =>
    runWorkflow(stage, DEFAULT_LIMITS, text, trigger, options);
  return { run, stage, calls, broken, installed, holdings: { store, library, limits: DEFAULT_LIMITS } };
}

const steps = (...lines: string[]) =>
  `name: test\nsteps:\n${lines.map((line) => `  - { ${line} }\n`).join("")}`;
const echo = (value: string, more = "") => `tool: echo, input: { value: ${value} }, ${more}`;

describe("typed skills", () => {
  test("install with no SKILL.md, many to a folder, with their pack's workflows", async () => {
    const other = "\uFEFF---\r\nname: to_upper\r\ndescription: Shouts.\r\nparameters:\r\n  text: str\r\n";
    const { installed, holdings } = await setUp({
      "pack/skills/word_count.yaml": WORD_COUNT["word_count.yaml"],
      "pack/skills/word_count.py": SCRIPT,
      "pack/skills/to_upper.yml": other,
      "pack/skills/to_upper.js": "export const execute = () => 1",
      "pack/workflows/count.yaml": steps("skill: word_count"),
    });
    expect(installed.diagnostics).toEqual([]);
    expect(
      installed.installed.map(({ name, files, typed }) => [name, files, typed?.[0]?.inputSchema.required]),
    ).toEqual([
      ["to_upper", ["to_upper.js", "to_upper.yml"], ["text"]],
      ["word_count", ["word_count.py", "word_count.yaml"], ["text"]],
    ]);
    expect(await listWorkflows(holdings)).toMatchObject([{ name: "test", skill: "to_upper" }]);
  });

  test("may be declared in front matter", async () => {
    const { installed } = await setUp({
      "SKILL.md": `---\n${WORD_COUNT["word_count.yaml"]}\n---\nCount.`,
      "scripts/main.py": SCRIPT,
    });
    expect(installed).toMatchObject({
      diagnostics: [],
      installed: [{ typed: [{ path: "scripts/main.py", isMain: true }] }],
    });
  });

  test("read numbers, yes and no, and keys as people type them", async () => {
    const yaml = `\`\`\`yaml
Name: word_count
Description: Counts.
Parameters:
  share: { type: number, enum: [0.5, 1.0], maximum: 1.0, default: "1" }
  exact: { type: boolean, default: yes }
  code: { type: string, default: 12 }
  note: { type: string, required: no }
\`\`\``;
    const { installed } = await setUp({ ...WORD_COUNT, "word_count.yaml": yaml });
    expect(installed.installed[0]?.typed?.[0]?.inputSchema).toEqual({
      type: "object",
      additionalProperties: false,
      properties: {
        share: { type: "number", enum: [0.5, 1], maximum: 1, default: 1 },
        exact: { type: "boolean", default: true },
        code: { type: "string", default: "12" },
        note: { type: "string" },
      },
    });
  });

  test.each([
    [{ "word_count.py": "print(1)" }, "must define execute"],
    [{ "word_count.yaml": "name: a\ndescription:\n" }, "word_count.yaml needs a description"],
    [{ "word_count.yaml": "name: a\ndescription: b\nparameters:\n  a: 1\n - b" }, "(line 5)"],
    [
      { "word_count.yaml": WORD_COUNT["word_count.yaml"].replace("string", "strng") },
      'parameters.text has the type "strng"',
    ],
  ])("say why they cannot be installed", async (change, message) => {
    const { installed } = await setUp({ ...WORD_COUNT, ...change });
    expect(installed).toMatchObject({
      installed: [],
      diagnostics: [{ message: expect.stringContaining(message) }],
    });
  });

  test("take a numeral for a number, and name the field of any other mismatch", async () => {
    const { inputSchema, outputSchema } = (await setUp()).installed.installed[0]?.typed?.[0] ?? {};
    const input = (value: unknown) => conform(value, inputSchema, "input", "f");
    expect(input({ text: "30", min_length: "30" })).toEqual({ text: "30", min_length: 30 });
    expect(input({ text: "", min_length: null })).toEqual({ text: "", min_length: 1 });
    for (const min_length of ["1.5", "", "x", true, [1]])
      expect(() => input({ text: "", min_length })).toThrow('"min_length"');
    for (const value of [{}, { text: 30 }, { text: null }]) expect(() => input(value)).toThrow('"text"');
    expect(() => input({ text: "", extra: 1 })).toThrow('"extra"');
    expect(() => conform({ words: "many" }, outputSchema, "result", "f")).toThrow('"words"');
  });
});

describe("the check", () => {
  test.each([
    ["skill: word_cont", 'no skill "word_cont"'],
    ["tool: nope", 'no tool "nope"'],
    [echo("{{nope}}"), '"nope" is unknown'],
    [echo("{{trigger.nope}}"), 'the trigger has no "nope"'],
    [echo("{{count.wrds}}"), 'no field "wrds"'],
    [echo("{{later}}", "output: later"), "before the step that makes it"],
    [echo("1", "if: {{nope}} > 1"), '"nope" is unknown'],
    [echo("1", "for_each: {{count.words}}"), "must be of type array"],
    [echo("1", "on_fail: continue"), 'no key "on_fail"'],
    [echo("1", "timeout: 5m"), "seconds"],
    ["skill: word_count, input: { text: {{count}} }", "is of type object"],
    ["skill: word_count, input: { text: {{count.words}} }", "is of type integer"],
    ["skill: word_count, input: { text: a, min_length: many }", '"min_length"'],
    ["skill: word_count, input: { text: a, txt: a }", 'no parameter "txt"'],
    ["skill: word_count", 'needs "text"'],
    ["run: a, tool: b", "exactly one of"],
    ["run: a, run: b", "not valid YAML"],
  ])("reports %s with its line, before anything runs", async (step, message) => {
    const { run, calls } = await setUp();
    const result = await run(steps("skill: word_count, input: { text: a }, output: count", step));
    expect(result).toMatchObject({
      status: "failed",
      steps: [],
      diagnostics: [{ line: 4, message: expect.stringContaining(message) }],
    });
    expect(calls).toEqual([]);
  });

  test.each(["", "- a", "steps: []", "#".repeat(300_000)])(
    "refuses text that is no workflow (%#)",
    async (text) => {
      expect(await (await setUp()).run(text)).toMatchObject({
        status: "failed",
        error: expect.stringMatching(/^Line 1: /),
      });
    },
  );
});

describe("a run", () => {
  test("reads unquoted references, in a file from Windows", async () => {
    const { run, calls } = await setUp();
    const text = `\uFEFFName: x
steps:
  - skill: word_count
    input:
      text: {{trigger.list[0]}} and {{ trigger.n }}
      min_length: {{trigger.n}}
    output: count
  - tool: echo
    input: { value: [{{count.words}}, https://x/{{count.words}}, 007] }
    Output: list`;
    const { status, outputs } = await run(text.replaceAll("\n", "\r\n"), { list: ["a"], n: "30" });
    expect([status, outputs]).toEqual(["ok", { count: { words: 2 }, list: [2, "https://x/2", "007"] }]);
    expect(calls[0]).toEqual({ text: "a and 30", min_length: 30 });
  });

  test("reads YAML in a Markdown fence", async () => {
    const { run } = await setUp();
    expect((await run(`\`\`\`yaml\n${steps(echo("1", "output: a"))}\`\`\`\n`)).outputs).toEqual({ a: 1 });
  });

  test("retries, falls back, skips, times out and goes on, and shows all of it", async () => {
    const { run, broken } = await setUp();
    broken.set("flaky", 2).set("dead", 9);
    const result = await run(
      steps(
        echo("flaky", "retry: { max_attempts: 3, delay: 0.01 }, output: a"),
        echo("dead", `fallback: { ${echo("after {{error}}")} }, output: b`),
        echo("hang", "timeout: 0.01, on_failure: continue, output: c"),
        echo("{{c}}", "if: {{c}}, output: d"),
      ),
    );
    expect(result.outputs).toEqual({ a: "flaky", b: "after broken" });
    expect(result).toMatchObject({
      status: "ok",
      steps: [
        { status: "ok", attempts: [{ error: "broken" }, { error: "broken" }, {}] },
        { status: "ok", attempts: [{ error: "broken" }, { isFallback: true }] },
        { status: "failed", continued: true, error: expect.stringContaining("0.01 s") },
        { status: "skipped" },
      ],
    });
  });

  test("does not ask again for an origin that the user refused", async () => {
    const { run, stage } = await setUp();
    const stderr = "Network access to https://a.example was not allowed.\n";
    stage.exec = async () => ({
      stdout: "",
      stderr,
      exitCode: 1,
      changed: [],
      removed: [],
      readFromSkill: [],
    });
    const result = await run(steps("run: curl a.example, retry: { max_attempts: 3 }"));
    expect(result.steps[0]?.attempts).toHaveLength(1);
  });

  test("does not go on with what a failed step never made", async () => {
    const { run, broken } = await setUp();
    broken.set("dead", 1);
    const result = await run(steps(echo("dead", "on_failure: continue, output: a"), echo("{{a}}")));
    expect(result.error).toBe("Step 2 (echo, line 4) failed: {{a}} has no value, because step 1 failed.");
  });

  test("resumes at the item that failed, or at a step that was edited", async () => {
    const { run, broken, calls } = await setUp();
    broken.set(2, 1);
    const text = steps(
      echo("[1, 2, 3]", "output: list"),
      echo("{{n}}", "for_each: {{list}}, as: n, output: all"),
    );
    const failed = await run(text);
    expect(failed.error).toContain("Item 2 of 3: broken");
    calls.length = 0;
    expect((await run(text, {}, { resume: failed })).outputs.all).toEqual([1, 2, 3]);
    expect(calls).toEqual([2, 3]);
    expect((await run(text.replace("1, 2, 3", "4"), {}, { resume: failed })).outputs.all).toEqual([4]);
  });

  test("keeps the other items when one fails and the step continues", async () => {
    const { run, broken } = await setUp();
    broken.set(1, 1);
    const result = await run(
      steps(echo("{{index}}", "for_each: [a, b, c], on_failure: continue, output: all")),
    );
    expect(result).toMatchObject({
      status: "ok",
      outputs: { all: [0, null, 2] },
      steps: [{ status: "failed", continued: true }],
    });
  });

  test("can be cancelled, which no fallback or continue survives", async () => {
    const { run, calls } = await setUp();
    const stop = new AbortController();
    const text = steps(echo("hang", `on_failure: continue, fallback: { ${echo("1")} }`), echo("2"));
    const running = run(text, {}, { signal: stop.signal });
    await expect.poll(() => calls).toEqual(["hang"]);
    stop.abort();
    expect(await running).toMatchObject({
      status: "failed",
      cancelled: true,
      steps: [{ status: "cancelled" }, { status: "pending" }],
    });
    expect(calls).toEqual(["hang"]);
  });
});

test("the library saves, lists and removes workflows", async () => {
  const { holdings } = await setUp();
  await saveWorkflow(holdings, steps(echo("{{trigger.url}}")));
  expect(await listWorkflows(holdings)).toMatchObject([{ name: "test", inputSchema: { required: ["url"] } }]);
  await expect(saveWorkflow(holdings, "steps: [{ run: ls }]")).rejects.toMatchObject({ code: "bad-name" });
  await expect(saveWorkflow(holdings, steps("run: ls"), { replaces: false })).rejects.toMatchObject({
    code: "name-taken",
  });
  await removeWorkflow(holdings, "test");
  expect(await listWorkflows(holdings)).toEqual([]);
});

test("a conversation's successful calls become a workflow that chains them", async () => {
  const called = (
    id: string,
    name: string,
    input: unknown,
    output: string,
    isError = false,
  ): AgentEvent[] => [
    { type: "tool-call", id, name, input },
    { type: "tool-result", id, name, output, isError, durationMs: 0 },
  ];
  const events = [
    ...called("1", "load_skill", {}, "Instructions"),
    ...called("2", "echo", { value: "wrong" }, "Error", true),
    ...called("3", "echo", { value: "some {{braces}}" }, "some {{braces}}"),
    ...called("4", "word_count", { text: "some {{braces}}" }, '{"words":2}'),
  ];
  const text = recordWorkflow("Count it", events, {
    typed: new Map([["word_count", "word_count"]]),
    tools: new Set(["echo"]),
  });
  expect(text).toContain('text: "{{step_1}}"');
  expect((await (await setUp()).run(text)).outputs).toEqual({
    step_1: "some {{braces}}",
    step_2: { words: 2 },
  });
});
