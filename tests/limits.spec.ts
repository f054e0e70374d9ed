import { serveCanary } from "./support/canary.ts";
import { expect, test } from "./support/fixtures.ts";
import { servePackages, wheel } from "./support/package-index.ts";
import { startAgent, viaJavaScript } from "./support/sandbox.ts";

const MB = 1024 * 1024;
const limits = {
  memoryBytes: 128 * MB,
  outputBytes: MB,
  pipeBytes: MB,
  workspaceBytes: 4 * MB,
  workspaceFiles: 100,
  processDepth: 3,
};
const DAMAGE = `import os\nos.remove("kept.txt")\nopen("half.txt", "w").close()\nprint("started", flush=True)\n`;

const FAULTS: [name: string, code: string, exitCode: number, message: string, timeoutMs?: number][] = [
  ["an endless loop", "while True: pass", 124, "time limit of 2 s", 2000],
  ["an output flood", "while True: print('x' * 999)", 137, "printed more than the limit of 1 MB"],
  [
    "a flood into a pipe",
    `import subprocess\nsubprocess.run(["python", "-c", "while 1: print('x' * 999)"], capture_output=True)`,
    137,
    "into a pipe",
  ],
  [
    "a huge file",
    "f = open('big', 'wb')\nwhile True: f.write(bytes(65536))",
    137,
    "more than the limit of 4 MB",
  ],
  ["a sparse file", "open('big', 'wb').truncate(2**31 - 1)", 137, "more than the limit of 4 MB"],
  ["too many files", "for n in range(10**6): open(f'/tmp/{n}', 'w').close()", 137, "limit of 100 files"],
  [
    "a script that runs itself",
    `open("a.py", "w").write("import os; os.system('python a.py')")\nos.system("python a.py")`,
    137,
    "deeper than the limit of 3",
  ],
  ["a stack overflow", "import json\njson.loads('[' * 200000)", 137, "nested too deeply"],
  ["an abort", "os.abort()", 137, "crashed"],
];

test("after each fault the workspace is intact and the next command works @firefox", async ({
  library: page,
}) => {
  test.slow();
  const { python, write, read, paths } = await startAgent(page, { limits });
  await write("kept.txt", "kept");
  for (const [name, code, exitCode, message, timeoutMs] of FAULTS) {
    const result = await python(DAMAGE + code, { timeoutMs });
    expect({ ...result, stdout: result.stdout.slice(0, 8) }, name).toMatchObject({
      exitCode,
      stdout: "started\n",
      stderr: expect.stringContaining(message),
      changed: [],
    });
    expect(result.stdout.length).toBeLessThanOrEqual(limits.outputBytes);
    expect([await paths(), await read("kept.txt")], name).toEqual([["kept.txt"], "kept"]);
  }
  expect((await python("print(open('kept.txt').read())")).stdout).toBe("kept\n");
});

test("a runaway allocation is a MemoryError that names the limit", async ({ library: page }) => {
  const { python } = await startAgent(page, { limits });
  const result = await python("x = []\nwhile True: x.append(bytes(10**7))");
  expect(result).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/MemoryError\n.*memory limit of 128 MB/),
  });
  expect((await python("print(len(bytes(50 * 10**6)))")).stdout).toBe("50000000\n");
});

test("a command's requests, questions, packages and time are limited", async ({ library: page }) => {
  const [api, other] = [await serveCanary(), await serveCanary()];
  const index = await servePackages([wheel("large", "1.0")]);
  const limits = { requestsPerCommand: 20, approvalsPerCommand: 1, packageBytes: 100, commandMs: 1 };
  const { exec } = await startAgent(page, { limits, sandbox: index.settings }, "once");
  const errorsOf = async (line: string) => (await exec(line, { timeoutMs: 60_000 })).stderr;
  expect(await errorsOf(`for n in $(seq 21); do curl -sS ${api.origin}; done`)).toContain(
    "at most 20 requests",
  );
  expect(api.requests).toHaveLength(20);
  expect(await errorsOf(`curl -sS ${api.origin}; curl -sS ${other.origin}`)).toContain(
    "at most 1 permissions",
  );
  expect(other.requests).toEqual([]);
  expect(await errorsOf("pip install large")).toContain("larger than the limit of 100 B");
  expect((await exec("sleep 60")).stderr).toContain("time limit of 0.001 s");
  await Promise.all([api, other, index].map((server) => server.close()));
});

test("the page and other conversations work during a loop, and a signal stops it", async ({
  library: page,
}) => {
  await startAgent(page);
  const [other, stopped] = await page.evaluate(async () => {
    const stop = new AbortController();
    const spinning = window.agent.exec("python -c 'while True: pass'", { signal: stop.signal });
    const other = await (await window.agent.conversations.create()).exec("python -c 'print(1)'");
    stop.abort();
    return [other, await spinning];
  });
  expect([other.stdout, stopped.exitCode]).toEqual(["1\n", 130]);
});

test("a worker that closes itself ends at the time limit, and a lost frame is replaced", async ({
  library: page,
}) => {
  const { python, asked } = await startAgent(page);
  expect(
    (await python(viaJavaScript("close(); await new Promise(() => {})"), { timeoutMs: 500 })).exitCode,
  ).toBe(124);
  // The refused request shows that it runs. Before that, it would simply get a new frame.
  const hanging = python(`import os, time; os.system("curl -s ${page.url()}"); time.sleep(600)`);
  await expect.poll(asked).toHaveLength(1);
  await page.evaluate(() => document.querySelector("iframe").remove());
  expect(await hanging).toMatchObject({ exitCode: 137, stderr: expect.stringContaining("crashed") });
  expect((await python("print(2)")).stdout).toBe("2\n");
});

test("a missing program gets 127 and another way to do the job", async ({ library: page }) => {
  const { exec } = await startAgent(page);
  expect(await exec("soffice --convert-to pdf a.docx")).toMatchObject({
    exitCode: 127,
    stderr: expect.stringMatching(/Not available here: soffice.*python-docx/),
  });
  expect(await exec("python nope.py")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("can't open file '/workspace/nope.py'"),
  });
  expect(await exec("ls", { skill: "nope" })).toMatchObject({
    exitCode: 127,
    stderr: expect.stringContaining("No skill named nope"),
  });
});
