import { expect, test } from "vitest";
import { call, scriptedAgent, skillOf } from "../../tests/support/scripted-agent.ts";
import { signatureOf } from "../core/signature.ts";

const signature = signatureOf({ parameters: { rows: { type: "array", items: "object" } } });
const table = skillOf("sum_rows", {
  description: "Sums the rows of a ledger.",
  typed: [
    { name: "sum_rows", description: "Sums the rows of a ledger.", path: "a.py", isMain: true, ...signature },
    { name: "part", description: "A helper.", path: "b.py", ...signature },
  ],
  workflows: [{ path: "w.yaml", text: "name: nightly\nsteps: [{ run: ls, output: files }]" }],
});
const exec = () => ({ stdout: "3" });

test("a large model sees a typed skill and a workflow at once, and a skill's parts once it is loaded", async () => {
  const agent = await scriptedAgent(
    [[call("load_skill", { skill_name: "sum_rows" })], [call("nightly")], ["Done."]],
    { skills: [table], exec },
  );
  const { results } = await agent.ask("Hello");
  const [before, after] = agent.requests.map(({ tools }) => tools.slice(10).map(({ name }) => name));
  expect([before, after]).toEqual([
    ["sum_rows", "nightly"],
    ["sum_rows", "part", "nightly"],
  ]);
  expect(results[1]?.output).toBe('{"status":"ok","outputs":{"files":"3"}}');
});

test("a small model is led to the typed call, with its true schema", async () => {
  const agent = await scriptedAgent([[call("sum_rows", { rows: [{}] })], ["3"]], {
    skills: [table],
    exec,
    contextTokens: 4096,
  });
  const { results } = await agent.ask("Sum the rows of my ledger");
  expect(agent.requests[0]?.toolChoice).toBe("required");
  expect(agent.requests[0]?.callable?.find(({ name }) => name === "sum_rows")?.inputSchema).toEqual(
    signature.inputSchema,
  );
  expect(agent.commands).toMatchObject([{ command: "run-typed /skills/sum_rows/a.py", skill: "sum_rows" }]);
  expect(results[0]?.output).toBe("3");
});

test("a skill that is switched off offers nothing", async () => {
  const off = { ...table, disabled: true, modelInvocable: false };
  const agent = await scriptedAgent([[call("sum_rows", { rows: [] }), call("nightly")], ["No."]], {
    skills: [off],
    exec,
  });
  expect((await agent.ask("Hello")).results.map(({ isError }) => isError)).toEqual([true, true]);
  expect(agent.commands).toEqual([]);
});
