import { readFileSync } from "node:fs";
import { expect, test } from "./support/fixtures.ts";
import { pack, startAgent } from "./support/sandbox.ts";

const readCase = (name: string) => readFileSync(new URL(`shell-cases/${name}`, import.meta.url), "utf8");

/** Each `.out` is what bash 5.2 with the GNU tools, jq and ripgrep prints for its `.sh`, in an empty folder with LANG=C.UTF-8. */
const CASES: [name: string, exitCode: number, tag?: string][] = [
  ["streams", 0, "@firefox"],
  ["language", 3],
  ["text-tools", 0],
  ["corners", 0, "@firefox"],
  ["archives", 0, "@firefox"],
];

for (const [name, exitCode, tag = ""] of CASES) {
  test(`the shell prints what bash does: ${name} ${tag}`, async ({ library }) => {
    const { exec, write } = await startAgent(library);
    await write("case.sh", readCase(`${name}.sh`));
    const result = await exec("mkdir empty && cd empty && bash ../case.sh");
    expect(result).toMatchObject({ stdout: readCase(`${name}.out`), stderr: "", exitCode });
  });
}

test("a skill's scripts find their neighbours, whatever form the command takes", async ({ library }) => {
  const { exec } = await startAgent(library);
  const files = {
    ...pack("first", {
      "scripts/run.sh":
        '\uFEFF#!/bin/bash\r\ncd "$(dirname "$0")"\r\n. ../../shared/lib.sh\r\n./tool "$NAME"\r\n',
      "scripts/tool": "#!/usr/bin/env -S uv run --script\nimport sys\nprint(*sys.argv[1:])\n",
    }),
    ...pack("second", {}),
    "shared/lib.sh": "NAME=shared\n",
  };
  await library.evaluate((files) => window.agent.skills.install(files), files);
  for (const line of [
    "bash scripts/run.sh",
    "true && ./scripts/run.sh",
    "cd /tmp && sh ~/.claude/skills/first/scripts/run.sh",
    "cd /skills/first && cd ../shared && basename $PWD",
    "cut -d= -f2 ../shared/lib.sh",
    "cut -d= -f2 < /skills/first/../shared/lib.sh",
    "uv venv && source .venv/bin/activate && uv run --no-project -p 3.12 python scripts/tool shared",
    "rg -oF -e shared -- ../shared/lib.sh | grep -o 'shared$'",
  ])
    expect(await exec(line, { skill: "first" }), line).toMatchObject({ stdout: "shared\n", exitCode: 0 });
});

test("an archive cannot be unpacked outside its target", async ({ library }) => {
  const { exec, python, paths } = await startAgent(library);
  await python(`
import io, tarfile, zipfile
with zipfile.ZipFile("up.zip", "w") as archive:
    archive.writestr("../escaped", "x")
with tarfile.open("link.tar", "w") as archive:
    link = tarfile.TarInfo("link")
    link.type, link.linkname = tarfile.SYMTYPE, "/workspace"
    archive.addfile(link)
    archive.addfile(tarfile.TarInfo("link/escaped"), io.BytesIO())`);
  for (const line of ["unzip up.zip -d out", "mkdir -p out && tar xf link.tar -C out"]) {
    const { exitCode, stderr } = await exec(line);
    expect(stderr).toContain("would be unpacked outside /workspace/out");
    expect(exitCode).toBe(line.startsWith("unzip") ? 1 : 2);
  }
  expect(await paths()).not.toContain("escaped");
});

test("only Skilltab's own limits stop a script, and earlier output is kept", async ({ library }) => {
  const { exec } = await startAgent(library, { limits: { pipeBytes: 2 ** 22, shellDepth: 50 } });
  expect(await exec("for ((i = 0; i < 120000; i++)); do :; done; echo $i")).toMatchObject({
    stdout: "120000\n",
  });
  const endless = await exec("f() { echo before; while :; do :; done; }; f", { timeoutMs: 2000 });
  expect(endless).toMatchObject({ stdout: "before\n", exitCode: 124 });
  expect((await exec("timeout 0.3 python -c 'while True: pass'; echo $?")).stdout).toBe("124\n");
  for (const [line, message] of [
    ["f() { f; }; f", "deeper than the limit of 50"],
    ["x='eval $x'; eval $x", "deeper than the limit of 50"],
    ["head -c 1G /dev/zero | wc -c", "limit of 4 MB"],
    ["x=a; while :; do x=$x$x; done", "limit of 4 MB"],
  ] as const)
    expect(await exec(line), line).toMatchObject({ exitCode: 137, stderr: expect.stringContaining(message) });
  expect(await exec("yes | head -n 700000")).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("an endless source gives only 1 MB"),
  });
  const missing = await exec("echo x | ffmpeg");
  expect(missing).toMatchObject({
    exitCode: 127,
    stderr: expect.stringContaining("Not available here: ffmpeg"),
  });
});
