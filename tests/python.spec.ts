import { readFileSync } from "node:fs";
import { strToU8, zipSync } from "fflate";
import { differences } from "./conformance/compare.ts";
import { expect, openLibrary, test } from "./support/fixtures.ts";
import { pack, removeJspi, startAgent } from "./support/sandbox.ts";

const readCase = (name: string) =>
  readFileSync(new URL(`conformance/cases/${name}`, import.meta.url), "utf8");
const STDIN = "Ada\nsecret\nrest";

/** Each `.out` is what CPython 3.14 on Linux prints for its `.py`, given STDIN through a pipe. */
const CASES: [name: string, exitCode: number, tag?: string][] = [
  ["subprocess_run", 7],
  ["subprocess_popen", 0, "@firefox"],
  ["threads", 0, "@firefox"],
  ["processes", 0],
  ["event_loop", 0],
  ["event_loop_children", 0],
  ["signals", 143],
  ["standard_input", 0],
  ["files", 0],
  ["system", 0],
  ["recursion", 0, "@firefox"],
];

for (const [name, exitCode, tag = ""] of CASES) {
  test(`Python prints what CPython does: ${name} ${tag}`, async ({ library }) => {
    const { exec, write, read } = await startAgent(library);
    await write("case.py", readCase(`${name}.py`));
    const result = await exec("python3 case.py", { stdin: STDIN, timeoutMs: 40_000 });
    expect(result, result.stderr).toMatchObject({ stdout: readCase(`${name}.out`), exitCode });
    if (name === "files") expect(await read("out.txt")).toBe("never closed\n");
  });
}

test("tracebacks, options and virtual environments", async ({ library }) => {
  const skill = pack("tools", {
    "scripts/__init__.py": "",
    "scripts/greet.py": "import sys\nprint(__package__, sys.argv[1:])",
    "scripts/fail.py": "import time\ntime.sleep(-1)",
  });
  const { exec, python } = await startAgent(library, { skills: [skill] });
  const failed = await exec("python3 scripts/fail.py", { skill: "tools" });
  expect(failed.stderr.match(/File ".*"/g)).toEqual(['File "/skills/tools/scripts/fail.py"']);
  expect((await exec("python -m scripts.greet a", { skill: "tools" })).stdout).toBe("scripts ['a']\n");
  const venv = `python3 -m venv .venv && . .venv/bin/activate && .venv/bin/python -c 'print(1)'`;
  expect(await exec(venv)).toMatchObject({ stdout: "1\n", exitCode: 0 });
  const binary = "import sys; sys.stdout.buffer.write(sys.stdin.buffer.read()[::-1])";
  expect((await exec(`echo /wBh | base64 -d | python3 -c '${binary}' | base64`)).stdout).toBe("YQD/\n");
  expect((await python("import webbrowser; print(webbrowser.open('report.html'))")).stdout).toBe("False\n");
});

test("a script can start more Pythons than a worker can hold", async ({ library }) => {
  const { python } = await startAgent(library);
  const code = `from subprocess import Popen
children = [Popen(["python3", "-c", "raise SystemExit(1)"]) for _ in range(70)]
print(sum(child.wait() for child in children))`;
  expect(await python(code)).toMatchObject({ stdout: "70\n", stderr: "" });
});

test("the conformance runner overlooks only folders, masks and a zip's dates", () => {
  const outcome = (folder: string, text: string, mtime: string, exitCode = 0) => ({
    exitCode,
    stdout: `${folder}/a.zip in ${mtime}`,
    stderr: folder,
    files: new Map([["a.zip", Buffer.from(zipSync({ "a.txt": strToU8(text) }, { mtime }))]]),
    folders: [folder],
  });
  const scratch = test.info().outputPath();
  const differing = (other: ReturnType<typeof outcome>, mask: RegExp[]) =>
    differences(outcome("/native", "a", "2001"), other, mask, scratch).map((diff) => diff.split("\n")[0]);
  expect(differing(outcome("/workspace", "a", "2002"), [/\d{4}/g])).toEqual([]);
  expect(differing(outcome("/workspace", "b", "2002", 1), [])).toEqual([
    "exit code:",
    "stdout:",
    "file a.zip:a.txt:",
  ]);
});

test("what cannot work says why", async ({ library, site }) => {
  const address = `('127.0.0.1', ${new URL(site.url).port})`;
  const { python } = await startAgent(library);
  for (const [code, message] of [
    [`import socket; socket.create_connection(${address})`, "There is no network"],
    [`import socket; socket.socket().connect(${address})`, "There is no network"],
    ["import subprocess; subprocess.run(['ffmpeg'])", "Not available here: ffmpeg"],
    ["import os; os.fork()", "Use subprocess or multiprocessing"],
  ] as const) {
    expect(await python(code)).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(message) });
  }
});

test("local time is the browser's", async ({ browser, site }) => {
  const page = await browser.newPage({ timezoneId: "Asia/Kolkata" });
  await openLibrary(page, site);
  const { python } = await startAgent(page);
  const code = "import time; print(time.strftime('%R %z', time.localtime(0)), time.timezone)";
  expect((await python(code)).stdout).toBe("05:30 +0530 -19800\n");
  await page.close();
});

test("without JSPI, asyncio and thread pools work, and the rest says what is missing", async ({
  page,
  site,
}) => {
  await removeJspi(page);
  await openLibrary(page, site);
  const { python } = await startAgent(page);
  const loop = readCase("event_loop.py");
  expect((await python(loop)).stdout).toBe(readCase("event_loop.out"));
  const pool = "from concurrent.futures import *\nprint(list(ThreadPoolExecutor().map(abs, [-1, -2])))";
  expect((await python(pool)).stdout).toBe("[1, 2]\n");
  for (const code of ["import os; os.system('ls')", "import threading; threading.Thread().start()"])
    expect((await python(code)).stderr).toContain("stack switching (JSPI)");
});

test("Emscripten's JavaScript library is there once a shared library asks for it @firefox", async ({
  library,
}) => {
  const { exec } = await startAgent(library);
  const code = "import ctypes; print(ctypes.CDLL(None).emscripten_run_script_int(b'6 * 7'))";
  expect(await exec(`python -c "${code}"`)).toMatchObject({ stdout: "42\n", stderr: "" });
});
