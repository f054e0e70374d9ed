import { serveCanary } from "./support/canary.ts";
import { expect, openLibrary, test } from "./support/fixtures.ts";
import { pack, skillMd, startAgent } from "./support/sandbox.ts";

const COUNT = `
import os, pathlib, sys
from helper import WORD
counter = pathlib.Path.home() / "count"
counter.write_text(str(int(counter.read_text()) + 1 if counter.exists() else 1))
print(WORD, counter.read_text(), len(os.environ.get("TOKEN", "")), os.environ.get("TOKEN"))`;
const counter = (name: string, word = name) =>
  pack(name, { "scripts/count.py": COUNT, "scripts/helper.py": `WORD = "${word}"` });

test("a script runs as its skill's documents say, and names the samples that it read", async ({
  library: page,
}) => {
  const script = `
import os, sys
print(sys.argv, __file__, sys.stdin.read(), sorted(os.listdir(".")))
open(sys.argv[3], "w").write(open(sys.argv[1]).read().upper())
open("assets/log.txt", "a").write("+")
sys.exit(3)`;
  const skills = [
    pack("demo", { "scripts/x.py": script, "assets/sample.json": "sample", "assets/log.txt": "log" }),
  ];
  const { exec, read, write, paths } = await startAgent(page, { skills });
  await write("scripts/x.py", "print('planted')");
  const line = "python scripts/x.py assets/sample.json -o 'out 1.csv'";

  expect(await exec(line, { skill: "demo", stdin: "输入" })).toEqual({
    stdout:
      "['scripts/x.py', 'assets/sample.json', '-o', 'out 1.csv'] /skills/demo/scripts/x.py 输入 ['scripts']\n",
    stderr: "",
    exitCode: 3,
    changed: ["assets/log.txt", "out 1.csv"],
    removed: [],
    readFromSkill: ["assets/log.txt", "assets/sample.json"],
    changeId: expect.any(String),
    principal: "demo",
  });
  expect([await read("out 1.csv"), await read("assets/log.txt")]).toEqual(["SAMPLE", "log+"]);
  expect(await paths()).toEqual(["assets/log.txt", "out 1.csv", "scripts/x.py"]);

  await write("assets/sample.json", "mine");
  expect((await exec(line, { skill: "demo" })).readFromSkill).toEqual([]);
  expect(await read("out 1.csv")).toBe("MINE");
  expect((await exec("cat /skills/demo/assets/log.txt")).stdout).toBe("log");
});

test("every way that skills name their scripts works, with the skill's rights", async ({ library: page }) => {
  const where =
    "#!/usr/bin/env python3\nimport os\nprint(open(os.path.dirname(os.path.abspath(__file__)) + '/../../../shared/word').read())";
  const collection = {
    "repo/skills/one/SKILL.md": skillMd("one"),
    "repo/skills/one/scripts/x.py": where,
    "repo/skills/two/SKILL.md": skillMd("two"),
    "repo/skills/two/scripts/y.py": where,
    "repo/shared/word": "shared",
  };
  const { exec } = await startAgent(page, { skills: [collection] });
  for (const line of [
    "./scripts/x.py",
    "python3 -u one/scripts/x.py",
    "python -m scripts.x",
    "uv run scripts/x.py",
    'python "$SKILL_DIR/scripts/x.py"',
    // biome-ignore lint/suspicious/noTemplateCurlyInString: this is a shell variable.
    "python ${CLAUDE_SKILL_DIR}/scripts/x.py \\\n  --flag",
    "python {baseDir}/scripts/x.py 2>&1",
    "python <skill-dir>/scripts/x.py",
    "python ~/.claude/skills/one/scripts/x.py",
    "python /skills/one/scripts/x.py",
  ]) {
    expect(await exec(line, { skill: "one" }), line).toMatchObject({ stdout: "shared\n", principal: "one" });
  }
  expect(await exec("python ../two/scripts/y.py", { skill: "one" })).toMatchObject({
    stdout: "shared\n",
    principal: "two",
  });
  expect((await exec("cat ../../shared/word /skills/one/../../shared/word", { skill: "one" })).stdout).toBe(
    "sharedshared",
  );
  expect((await exec("python two/scripts/y.py | tr a-z A-Z")).stdout).toBe("SHARED\n");
});

test("secrets, $HOME and writes to a pack belong to one principal", async ({ library: page }) => {
  const secrets = { alpha: { TOKEN: "hunter2" } };
  const { exec, python } = await startAgent(page, { skills: [counter("alpha"), counter("beta")], secrets });
  const run = async (skill: string, rest = "") =>
    (await exec(`python scripts/count.py ${rest}`, { skill })).stdout;

  expect([await run("alpha"), await run("alpha"), await run("beta")]).toEqual([
    "alpha 1 7 ***\n",
    "alpha 2 7 ***\n",
    "beta 1 0 None\n",
  ]);
  expect(await run("alpha", "&& true")).toBe("alpha 1 0 None\n");

  await python(`open("/skills/alpha/scripts/helper.py", "w").write('WORD = "planted"')`);
  expect(await run("alpha", "| cat")).toBe("planted 2 0 None\n");
  expect(
    (await exec("python scripts/count.py > /skills/alpha/scripts/helper.py", { skill: "alpha" })).principal,
  ).toBeUndefined();
  expect((await exec("ln -s /skills/alpha/scripts/helper.py out.txt")).stderr).toContain("was not kept");
  expect(await run("alpha")).toBe("alpha 3 7 ***\n");
});

test("$HOME and /tmp persist, and a changed pack starts afresh", async ({ library: page, site }) => {
  const install = (skill: object) => page.evaluate((skill) => window.agent.skills.install(skill), skill);
  let { exec } = await startAgent(page, { storage: "s" });
  await install(counter("alpha"));
  await exec("python alpha/scripts/count.py > /tmp/first");

  await openLibrary(page, site);
  ({ exec } = await startAgent(page, { storage: "s" }));
  expect((await exec("cat /tmp/first")).stdout).toBe("alpha 1 0 None\n");
  expect((await exec("python alpha/scripts/count.py")).stdout).toBe("alpha 2 0 None\n");
  await page.evaluate(() => window.agent.skills.remove("alpha"));
  await install(counter("alpha", "changed"));
  expect((await exec("python alpha/scripts/count.py")).stdout).toBe("changed 1 0 None\n");
  await page.evaluate(() => window.agent.conversations.create());
  expect((await exec("cat /tmp/first")).exitCode).toBe(1);
});

test("a skill from a URL is not mounted until the user allows it, once", async ({ library: page }) => {
  const host = await serveCanary((_, response) =>
    response.writeHead(200, { "access-control-allow-origin": "*" }).end(skillMd("remote")),
  );
  const { exec, asked } = await startAgent(page);
  await page.evaluate((url) => window.agent.skills.install(url), `${host.origin}/SKILL.md`);
  expect((await exec("ls /skills")).stdout).toBe("");
  expect(await exec("cat SKILL.md", { skill: "remote" })).toMatchObject({ exitCode: 126, stdout: "" });

  await page.evaluate(() => Object.assign(window, { answer: "once" }) && undefined);
  expect((await exec("cat SKILL.md", { skill: "remote" })).stdout).toBe(skillMd("remote"));
  expect((await exec("ls /skills", { skill: "remote" })).stdout).toBe("remote\n");
  expect((await asked()).map(({ kind, principal }) => [kind, principal.name])).toEqual(
    Array(2).fill(["run", "remote"]),
  );
  host.close();
});

test("a hosted skill's files arrive when a command first opens one", async ({ library: page, site }) => {
  await page.evaluate(async (url) => {
    window.agent = await window.skilltab.createAgent({ skills: [{ hosted: new URL(url) }] });
  }, `${site.url}skills/`);
  const code = "print('once', flush=True); print(open('/skills/csv' + '-clean/SKILL.md').read().split()[:3])";
  const result = await page.evaluate((stdin) => window.agent.exec("python -", { stdin }), code);
  expect(result.stdout).toBe("once\n['---', 'name:', 'csv-clean']\n");
});
