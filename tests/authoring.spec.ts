import { expect, openLibrary, test } from "./support/fixtures.ts";
import { serveModel } from "./support/model-server.ts";
import { startAgent } from "./support/sandbox.ts";

test("a skill is written, mended, tested and exported, and works in a fresh profile", async ({
  library,
  site,
  browser,
}) => {
  const cases = [{ query: "How many syllables has my poem?", should_trigger: true }];
  await startAgent(library, { storage: "author" });
  const first = await library.evaluate(async (cases) => {
    const studio = await window.agent.studio();
    const draft = await studio.drafts.create({ template: "python", name: "verse" });
    const main = new TextDecoder().decode(await draft.read("SKILL.md"));
    await draft.write(
      "SKILL.md",
      `${main.replace("a word count", "the syllables of a poem")}[More](more.md)\n`,
    );
    return { triggers: await studio.triggers("verse", { cases }), findings: await draft.lint() };
  }, cases);
  expect(first.triggers).toMatchObject({
    hitRate: 0,
    results: [{ reason: expect.stringContaining("share no word") }],
  });
  expect(first.findings).toMatchObject([{ code: "link-missing", path: "SKILL.md", line: 11 }]);

  await openLibrary(library, site);
  await startAgent(library, { storage: "author" });
  const second = await library.evaluate(async (cases) => {
    const studio = await window.agent.studio();
    const [info] = await studio.drafts.list();
    const draft = await studio.drafts.open(info.id);
    await draft.save();
    const wrong = {
      name: "wrong",
      command: "echo a > a.txt; exit 3",
      stdoutIncludes: ["a"],
      writes: { "a.txt": ["b"], "c.txt": [] },
    };
    return {
      info,
      triggers: await studio.triggers("verse", { cases }),
      smoke: await studio.smoke("verse"),
      failures: (await studio.smoke("verse", { cases: [wrong] })).results[0].failures,
      left: [(await window.agent.conversations.list()).length, await window.agent.files.list()],
      main: [...(await draft.read("SKILL.md"))],
      zip: [...new Uint8Array(await (await draft.export("skill")).arrayBuffer())],
    };
  }, cases);
  expect(second).toMatchObject({
    info: { unsaved: true },
    triggers: { passed: true, hitRate: 1 },
    smoke: { passed: true, results: { length: 3 } },
    failures: [
      "The exit code is 3, not 0.",
      'stdout lacks "a".',
      'a.txt lacks "b".',
      "c.txt was not written.",
    ],
    left: [1, []],
  });

  const fresh = await browser.newPage();
  await openLibrary(fresh, site);
  const { exec, write } = await startAgent(fresh);
  const imported = await fresh.evaluate(async (zip) => {
    const { diagnostics } = await window.agent.skills.install(new File([new Uint8Array(zip)], "verse.skill"));
    return { diagnostics, main: [...(await window.agent.skills.read("verse", "SKILL.md"))] };
  }, second.zip);
  expect(imported).toEqual({ diagnostics: [], main: second.main });
  await write("a.txt", "so it goes on");
  expect((await exec("python scripts/count.py a.txt", { skill: "verse" })).stdout).toBe("Words: 4\n");
  await fresh.close();
});

test("the other templates pass their own tests", async ({ library }) => {
  await startAgent(library);
  const { reports, count } = await library.evaluate(async () => {
    const studio = await window.agent.studio();
    const reports = [];
    for (const template of ["prompt", "js", "typed"]) {
      const draft = await studio.drafts.create({ template, name: "mine" });
      reports.push(await studio.triggers("mine"), await studio.smoke("mine"));
      await studio.drafts.remove(draft.id);
    }
    await studio.drafts.create({ template: "workflow", name: "flow" });
    await window.agent.files.write("a.txt", "one two");
    await window.agent.workflows.run("count_file", { file: "a.txt" });
    return { reports, count: new TextDecoder().decode(await window.agent.files.read("count.txt")) };
  });
  expect(count).toBe("Words: 2\n");
  expect(reports.filter(({ passed }) => !passed)).toEqual([]);
  expect(reports.map(({ results }) => results.length)).toEqual([2, 0, 2, 3, 2, 2]);
});

test("a conversation becomes a skill with the code that worked, and no secret", async ({ library }) => {
  const server = await serveModel("openai", [
    { toolCalls: [{ name: "execute_python", input: { code: "print(undefined)" } }] },
    { toolCalls: [{ name: "execute_python", input: { code: "print(6 * 7) # hunter2" } }] },
    "It is 42.",
  ]);
  await startAgent(library, { model: server.config, secrets: { other: { KEY: "hunter2" } } });
  const made = await library.evaluate(async () => {
    for await (const _ of window.agent.send("Multiply six by seven"));
    const studio = await window.agent.studio();
    const draft = await studio.drafts.create({
      conversation: window.agent.conversations.current.id,
      name: "multiply",
    });
    const read = async (path: string) => new TextDecoder().decode(await draft.read(path));
    return {
      paths: (await draft.list()).map(({ path }) => path),
      main: await read("SKILL.md"),
      script: await read("scripts/step1.py"),
      triggers: (await studio.triggers("multiply")).passed,
    };
  });
  await server.close();
  expect(made).toEqual({
    paths: ["SKILL.md", "evals/triggers.json", "scripts/step1.py"],
    main: expect.stringContaining("python scripts/step1.py"),
    script: "print(6 * 7) # ***",
    triggers: true,
  });
});
