import { describe, expect, test, vi } from "vitest";
import { call, scriptedAgent, skillOf } from "../../tests/support/scripted-agent.ts";
import type { Approval } from "../core/exec.ts";
import type { ModelPart } from "../core/model.ts";
import type { HostTool } from "../core/tool.ts";
import { checkHostTools } from "./host-tools.ts";

type Setup = Parameters<typeof scriptedAgent>[1];

async function run(calls: ModelPart[], setup: Setup = {}, files: Record<string, string | Uint8Array> = {}) {
  const agent = await scriptedAgent([calls, ["Done"]], { skills: [skillOf("notes")], ...setup });
  const { results, reason } = await agent.ask("Go", { files });
  expect(reason).toBe("complete");
  const read = async (path: string) => Buffer.from(await agent.chat.files.read(path)).toString();
  return { ...agent, results, outputs: results.map(({ output }) => output), read };
}

describe("a bad call", () => {
  test.each([
    ["made up", {}, /no tool "made up".*load_skill/],
    ["bash", '{"command": "ec', /not one complete JSON object/],
    ["bash", { cmd: "ls" }, /required property "command".*no argument "cmd"/],
    ["execute_python", { path: "a.py", args: "-x 1" }, /"args": .*Expected "array"\.\n/],
    ["execute_python", { path: "a.py", args: [1] }, /"args\/0": .*Expected "string"/],
    ["execute_python", {}, /exactly one of/],
    ["load_skill", { skill_name: "note-taker" }, /no skill "note-taker".*notes/],
    [
      "run_skill_script",
      { skill_name: "notes", script_name: "../../workspace/x.py" },
      /has no file.*scripts\/run\.py/,
    ],
    ["read_skill_resource", { skill_name: "notes", resource_name: "/etc/x" }, /has no file/],
    ["write_file", { path: "/skills/notes/x", content: "" }, /inside \/workspace/],
  ])("to %s with %j runs nothing and tells the model why", async (name, input, message) => {
    const { results, commands } = await run([call(name, input)]);
    expect(results).toMatchObject([{ isError: true, output: expect.stringMatching(message) }]);
    expect(commands).toEqual([]);
  });
});

describe("skills", () => {
  const load = call("load_skill", { skill_name: "notes" });

  test("are disclosed in stages, and loaded once", async () => {
    const resource = call("read_skill_resource", { skill_name: "Notes", resource_name: "guide.md" });
    const { requests, outputs, prompt } = await run([load, load, resource]);
    expect(requests[0]?.prompt[0]?.content).toContain("- notes: Does notes.");
    expect(JSON.stringify(requests[0])).not.toContain("The body");
    expect(outputs[0]).toMatch(/The body of notes.*scripts\/run.py, references\/guide.md/s);
    expect(outputs[2]).toBe("references/guide.md of notes");
    expect(prompt().match(/The body/g)).toHaveLength(1);
  });

  test("run a script with its arguments quoted, and name the samples it read", async () => {
    const script = call("run_skill_script", {
      skill_name: "notes",
      script_name: "notes/scripts/run.py",
      args: ["a b", "$(x)"],
    });
    const { commands, results } = await run(
      [load, script, call("execute_python", { path: "x.py", code: null })],
      {
        exec: () => ({
          stdout: "out\n",
          stderr: "bad",
          exitCode: 2,
          changed: ["o.csv"],
          readFromSkill: ["assets/s.csv"],
        }),
      },
    );
    expect(commands).toEqual([
      { command: "/skills/notes/scripts/run.py 'a b' '$(x)'", skill: "notes", loaded: ["notes"] },
      { command: "python x.py", loaded: ["notes"] },
    ]);
    expect(results[1]).toMatchObject({
      isError: true,
      exitCode: 2,
      changed: ["o.csv"],
      readFromSkill: ["assets/s.csv"],
    });
    expect(results[1]?.output).toMatch(/^out\n.*bad.*exit code 2.*o\.csv.*not the user's: assets\/s\.csv/s);
  });

  test("with disable-model-invocation load by /name alone, with their arguments", async () => {
    const body = "All: $ARGUMENTS. First: $0, then $ARGUMENTS[1]. It costs $5 or $1.50. {baseDir}/x";
    const { ask, requests, prompt } = await scriptedAgent(
      [[load], ["No"], [load], ["Yes"], ["Again"], ["Path"]],
      {
        skills: [skillOf("notes", { modelInvocable: false, body })],
      },
    );
    expect((await ask("Take notes")).results[0]?.output).toContain("typing /notes");
    expect(requests[0]?.prompt[0]?.content).not.toContain("notes");

    const { events, results } = await ask('/notes "a b" $0$&');
    const filled = 'All: "a b" $0$&. First: a b, then $0$&. It costs $5 or $1.50. /skills/notes/x';
    expect(events[1]).toMatchObject({
      type: "skill",
      name: "notes",
      instructions: expect.stringContaining(filled),
    });
    expect(results[0]?.alreadyLoaded).toBe(true);
    await ask('/notes "a b" $0$&');
    expect(prompt().match(/It costs/g)).toHaveLength(1);
    expect((await ask("/notes/a.txt is gone")).events.map(({ type }) => type)).not.toContain("skill");
  });

  test("that are too long can be read to the end", async () => {
    const body = Array.from({ length: 900 }, (_, index) => `Rule ${index} 规则 😀`).join("\n");
    const setup = { skills: [skillOf("notes", { body })], contextTokens: 4096 };
    let page = (await run([load], setup)).outputs[0] ?? "";
    let offset = Number(/offset (\d+)/.exec(page)?.[1]);
    let read = body.slice(0, offset);
    expect(page).toContain(read.trim());
    while (offset) {
      const input = { skill_name: "notes", resource_name: "SKILL.md", offset };
      page = (await run([call("read_skill_resource", input)], setup)).outputs[0] ?? "";
      offset = Number(/offset (\d+)/.exec(page)?.[1]);
      read += page.replace(/\n\[\d+ more.*$/, "");
    }
    expect(read).toBe(body);
  });

  test("that were switched off after loading no longer run", async () => {
    const skills = [skillOf("notes")];
    const script = call("run_skill_script", { skill_name: "notes", script_name: "scripts/run.py" });
    const { ask, commands } = await scriptedAgent([[load], ["Loaded"], [script], ["No"]], { skills });
    await ask("One");
    skills[0] = skillOf("notes", { disabled: true, modelInvocable: false });
    expect((await ask("Two")).results[0]?.output).toContain("switched the skill notes off");
    expect(commands).toEqual([]);
  });

  test("are found by search, or listed when nothing matches", async () => {
    const skills = [skillOf("notes"), skillOf("tides"), skillOf("secret-tides", { modelInvocable: false })];
    const { outputs } = await run(
      ["tide", "zzz"].map((query) => call("search_skills", { query })),
      { skills },
    );
    expect(outputs).toEqual(["- tides: Does tides.", "No skill matches. All skills:\nnotes\ntides"]);
  });
});

describe("files", () => {
  test("long output is cut in the middle, and kept whole", async () => {
    const stdout = Array.from({ length: 5000 }, (_, index) => `row ${index}`).join("\n");
    const { results, read } = await run([call("bash", { command: "x" })], {
      exec: () => ({ stdout }),
      limits: { toolOutputChars: 500 },
    });
    const { output = "", fullOutput = "" } = results[0] ?? {};
    expect(output.length).toBeLessThanOrEqual(500);
    expect(output).toMatch(new RegExp(`^row 0.*read_file.*${fullOutput}.*row 4999$`, "s"));
    expect(await read(fullOutput)).toBe(stdout);
  });

  test("an edit keeps a BOM and CRLF, and refuses what is unclear or not UTF-8", async () => {
    const edit = (path: string, old_text: string) => call("edit_file", { path, old_text, new_text: "$&\nz" });
    const { outputs, read } = await run(
      [edit("a.txt", "b\nc"), edit("a.txt", "a"), edit("a.txt", "q"), edit("old.txt", "a")],
      {},
      {
        "a.txt": "\ufeffa\r\nb\r\nc\r\na",
        "old.txt": new Uint8Array([97, 0xe9]),
      },
    );
    expect(await read("a.txt")).toBe("\ufeffa\r\n$&\r\nz\r\na");
    expect(outputs.join("\n")).toMatch(/Saved a.txt.*2 times.*not in the file.*not UTF-8/s);
  });

  test("reading masks secrets, refuses binary files and names what exists", async () => {
    const calls = ["/workspace/key.txt", "a.bin", "gone.txt"].map((path) => call("read_file", { path }));
    const files = { "key.txt": "key=hunter2", "a.bin": new Uint8Array([0, 1]) };
    const { outputs } = await run(calls, { exec: () => ({ exitCode: 1 }) }, files);
    expect(outputs.join("\n")).toMatch(/^key=\*\*\*\n.*not UTF-8 text.*\n.*workspace has: a.bin, key.txt/);
  });
});

describe("a host's tool", () => {
  const pay = (execute: HostTool["execute"]): HostTool => ({
    name: "pay",
    description: "Pays.",
    inputSchema: Object.freeze({ type: "object" }),
    needsApproval: true,
    execute,
  });

  test("is denied by default, and asked about until the answer is always", async () => {
    const execute = vi.fn(() => ({ paid: 1 }));
    expect((await run([call("pay")], { tools: [pay(execute)] })).results[0]?.isError).toBe(true);
    expect(execute).not.toHaveBeenCalled();

    const answers: Approval[] = ["deny", "once", "always"];
    const approve = vi.fn(() => answers.shift() ?? "deny");
    const { outputs, chat } = await run(Array(4).fill(call("pay")), { tools: [pay(execute)], approve });
    expect(outputs).toEqual([expect.stringContaining("did not allow"), ...Array(3).fill('{"paid":1}')]);
    expect(approve).toHaveBeenCalledTimes(3);
    expect(approve).toHaveBeenCalledWith({
      kind: "tool",
      principal: { kind: "conversation", id: chat.id },
      target: "pay",
    });
  });

  test("that no provider would take is refused by name", () => {
    const good = pay(() => "");
    expect(() => checkHostTools([{ ...good, name: "pay now" }])).toThrow(/"pay now" needs a name/);
    expect(() => checkHostTools([good, good])).toThrow(/twice/);
  });
});
