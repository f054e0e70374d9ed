import { alternate, type Bench, inPage, openBlank, sleep, startAgent, withProfile } from "./harness.ts";

const SKILL = {
  "add_one.yaml": "name: add_one\ndescription: Adds one.\nparameters: { n: integer }\nreturns: integer",
  "add_one.py": 'def execute(params):\n    return params["n"] + 1',
};
const ECHO = '{ name: "echo", description: "", inputSchema: { type: "object" }, execute: ({ n }) => n }';
const STEPS = 10;
const CHAIN = Array.from({ length: STEPS }, (_, at) => {
  return `  - { skill: add_one, input: { n: ${at === 0 ? 0 : `{{n${at - 1}}}`} }, output: n${at} }`;
}).join("\n");
const LOOPS = [
  ["a host tool", "tool: echo", 1000, 9],
  ["a Python skill", "skill: add_one", 1000, 1],
] as const;

export default function workflows({ site, report }: Bench): Promise<void> {
  return withProfile(async (profile) => {
    const page = await openBlank(profile, site);
    await inPage(page, startAgent(site, `{ skills: [${JSON.stringify(SKILL)}], tools: [${ECHO}] }`));
    const timed = async (body: string) => {
      await sleep(1000);
      return inPage(page, `const start = performance.now(); ${body}; return performance.now() - start;`);
    };
    const run = (steps: string, length = 0) =>
      timed(`
        const list = Array.from({ length: ${length} }, (_, at) => at);
        const { error } = await agent.workflows.run(${JSON.stringify(`steps:\n${steps}`)}, { list });
        if (error) throw new Error(error)`);
    await run(CHAIN);

    const command = `run-typed /skills/add_one/add_one.py '{"n": 1}'`;
    const one = `await timed(${JSON.stringify(command)})`;
    const [ours, inARow, alone] = await alternate(
      5,
      () => run(CHAIN),
      () => timed(`for (let step = 0; step < ${STEPS}; step++) ${one}`),
      async () => STEPS * (await timed(one)),
    );
    const name = "A workflow of ten Python steps";
    report({
      name,
      ours,
      theirs: inARow,
      against: "its commands in a row, by `exec`",
      target: { atMost: 1.2 },
    });
    report({
      name,
      ours,
      theirs: alone,
      against: "ten times one command, after a second's pause",
      target: { atMost: 1.2 },
    });

    for (const [what, step, length, rounds] of LOOPS) {
      const loop = `  - { ${step}, for_each: {{trigger.list}}, input: { n: {{item}} }, output: all }`;
      const [many, few] = await alternate(
        rounds,
        () => run(loop, length),
        () => run(loop, length / 10),
      );
      report({
        name: `\`for_each\` over ${length} items, ${what}`,
        ours: many,
        theirs: few * 10,
        against: "ten times a tenth of them",
        target: { atMost: 1.2 },
      });
    }
  });
}
