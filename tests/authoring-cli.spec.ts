import { readFile, stat } from "node:fs/promises";
import { expect } from "@playwright/test";
import { writeZip } from "../src/files/archives/write-zip.ts";
import { Cli, test } from "./cli-driver.ts";
import { chromiumLaunch } from "./support/browsers.ts";
import { serveModel } from "./support/model-server.ts";

const MAIN =
  "---\nname: shout\ndescription: Turns a text into capital letters. Use when asked to shout.\n---\nShout.\n";

test("lint reports each finding with its line, for folders and archives", async ({ cli }) => {
  const extra = MAIN.replace("\n---", "\nversion: 1\n---");
  const zip = await writeZip([["shout/SKILL.md", new Blob([extra])]]);
  await cli.write({
    "all/shout/SKILL.md": extra,
    "all/b/SKILL.md": MAIN,
    "a.skill": new Uint8Array(await zip.arrayBuffer()),
    "none/a.txt": "",
    "none/config.yaml": "port: 1",
    "none/config.py": "",
    "typed/a.yaml": "name: a\ndescription: A.\nparameters: { text: txet }",
    "typed/a.py": "def execute(params): pass",
  });

  expect(await cli.run("lint", "all/shout")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("all/shout/SKILL.md:4: warning:"),
  });
  expect(await cli.run("lint", "all")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("Skills: 2, errors: 1, warnings: 1"),
  });
  expect(await cli.run("lint", "typed")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("typed/a.yaml:1: error: parameters.text"),
  });
  const strict = await cli.run("lint", "--strict", "--json", "a.skill");
  expect([strict.code, JSON.parse(strict.stdout)]).toMatchObject([
    1,
    { ok: false, skills: [{ path: "a.skill/shout", findings: [{ code: "unknown-key", line: 4 }] }] },
  ]);
  for (const source of ["none", "gone", "none/a.txt"]) expect((await cli.run("lint", source)).code).toBe(1);
  expect((await cli.run("lint", "--stict")).code).toBe(2);
});

test("test and run use the sandbox of a browser that they start", async ({ cli, playwright }) => {
  const browser = ["--browser", chromiumLaunch.executablePath ?? playwright.chromium.executablePath()];
  const grade = (passed: boolean) => ({
    toolCalls: [{ name: "grade", input: { evidence: "The answer", passed } }],
  });
  const server = await serveModel("openai", ["HI", grade(true), "hi", grade(false)]);
  const bytes = Uint8Array.from({ length: 256 }, (_, at) => at);
  await cli.write({
    "shout/SKILL.md": MAIN,
    "shout/evals/smoke.json": JSON.stringify([
      { name: "capitals", command: "echo a | tr a-z A-Z", stdoutIncludes: ["A"] },
      { name: "wrong", command: "false" },
    ]),
    "shout/evals/triggers.json": '[{ "query": "Shout this in capital letters", "should_trigger": true }]',
    "shout/evals/evals.json": '{ "evals": [{ "prompt": "Shout hi", "expected_output": "HI" }] }',
    "in/a b.bin": bytes,
  });

  process.env.SKILLTAB_API_KEY = server.config.apiKey;
  const withKey = new Cli(cli.dir, cli.wheels, cli.wheels.url);
  delete process.env.SKILLTAB_API_KEY;
  const tested = await withKey.run(
    "test",
    "shout",
    ...browser,
    "--model",
    "scripted",
    "--base-url",
    server.config.baseURL,
  );
  await server.close();
  expect(tested.stdout).toMatch(/FAIL +wrong\n +\$ false\n +The exit code is 1, not 0\./);
  expect(tested.stdout).toContain("with the skill 1 of 1, without it 0 of 1");
  expect(tested).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("Passed: 3, failed: 1, errors: 0"),
  });

  const snapshot = async () => (await stat(cli.path("cache/skilltab/python-snapshot"))).ino;
  const kept = await snapshot();
  const mirrors = [
    "--pyodide-url",
    cli.wheels.settings.pyodidePackages,
    "--index-url",
    cli.wheels.settings.pypiIndex,
  ];
  const line = `python -c "import yaml"; python -c "import shutil; shutil.copy('in/a b.bin', 'copy.bin')"; printf 'a\\tb'; curl -s ${cli.wheels.url}; exit 7`;
  const ran = await cli.run("run", "shout", ...browser, ...mirrors, "-f", "in", "-o", "out", "--", line);
  expect(ran).toMatchObject({
    code: 7,
    stdout: "a\tb",
    stderr: expect.stringContaining("add --allow http://"),
  });
  expect(new Uint8Array(await readFile(cli.path("out/copy.bin")))).toEqual(bytes);
  expect(cli.wheels.requests.join().toLowerCase()).toContain("pyyaml-");
  expect(await snapshot(), "The second run uses the first one's snapshot").toBe(kept);

  expect((await cli.run("test", "shout", "--browser", "gone")).stderr).toContain("There is no browser gone");
  expect((await cli.run("test", "shout", "--browser", process.execPath)).stderr).toContain("ended early");
});
