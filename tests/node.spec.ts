import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { strFromU8, unzipSync } from "fflate";
import { serveCanary } from "./support/canary.ts";
import { expect, test } from "./support/fixtures.ts";
import { NODE_CASES, STDIN } from "./support/node-cases.ts";
import { madePackage, realPackages, serveRegistry } from "./support/npm-registry.ts";
import { pack, startAgent } from "./support/sandbox.ts";

function runNative(files: Record<string, string>) {
  const cwd = mkdtempSync(join(tmpdir(), "skilltab-node-"));
  try {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      writeFileSync(join(cwd, path), text);
    }
    const options = { cwd, input: STDIN, encoding: "utf8", env: { PATH: process.env.PATH } } as const;
    const { stdout, status } = spawnSync(process.execPath, Object.keys(files).slice(0, 1), options);
    return { stdout, exitCode: status };
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

const NO_REGISTRY = { sandbox: { npmRegistry: false } };

test("scripts print what native Node prints @firefox", async ({ library }) => {
  const { exec, write } = await startAgent(library, NO_REGISTRY);
  for (const [index, [name, files]] of Object.entries(NODE_CASES).entries()) {
    for (const [path, text] of Object.entries(files)) await write(`${index}/${path}`, text);
    const { stdout, stderr, exitCode } = await exec(`cd ${index} && node ${Object.keys(files)[0]}`, {
      stdin: STDIN,
      timeoutMs: 30_000,
    });
    const native = runNative(files);
    expect.soft({ stdout, exitCode }, `${name}\n${stderr}`).toEqual(native);
    // Two runs that crash alike would prove nothing.
    expect.soft(native.exitCode === 1, name).toBe(name === "an unhandled rejection");
  }
});

test("TypeScript, inline code and errors with their place @firefox", async ({ library }) => {
  const { exec, write } = await startAgent(library, NO_REGISTRY);
  await write("kinds.ts", "export enum Kind { A = 2 }\nexport interface Row { n: number }");
  await write(
    "a.ts",
    'import { Kind, Row } from "./kinds.js";\nconst row: Row = { n: Kind.A };\nconsole.log(row, require.main === module);',
  );
  const line = `node a.ts; tsx a.ts; npx -y tsx a.ts; ts-node a.ts; npx -y bun run a.ts; node -p 'path.basename(process.argv[1])' /x/y
    echo 'console.log(await 6)' | node; node -e 'console.table([{ a: 1 }, { b: "é" }])'`;
  expect((await exec(line)).stdout).toBe(`${"{ n: 2 } true\n".repeat(5)}y\n6
┌─────────┬───┬─────┐
│ (index) │ a │ b   │
├─────────┼───┼─────┤
│ 0       │ 1 │     │
│ 1       │   │ 'é' │
└─────────┴───┴─────┘\n`);

  await write(
    "throws.ts",
    'import fs from\n"fs";\nfunction inner(): never {\n  throw new RangeError("no");\n}\nsetTimeout(inner);',
  );
  await write("broken.mjs", "\nconst a = ;");
  const { stdout, stderr } = await exec("for f in throws.ts broken.mjs none.js; do node $f; echo $?; done");
  expect(stdout).toBe("1\n1\n1\n");
  expect(stderr).toMatch(
    /^RangeError: no\n +at \S*inner \(\/workspace\/throws.ts:4:9\)\nSyntaxError: .*\n +at \/workspace\/broken.mjs:2:11\n/,
  );
  expect(stderr).toContain("Cannot find module '/workspace/none.js'");
});

test("a process leaves nothing to the next", async ({ library }) => {
  const { exec } = await startAgent(library, NO_REGISTRY);
  const first = `sloppy = global.named = Object.prototype.all = 1; globalThis.URL = JSON.parse = fs.readFileSync = events.defaultMaxListeners = 0;
    setInterval(() => console.log("timer"), 20).unref()`;
  const second = `setTimeout(() => console.log(typeof sloppy, typeof named, {}.all, typeof URL, typeof JSON.parse, typeof fs.readFileSync, events.defaultMaxListeners), 60)`;
  const { stdout } = await exec(
    `node -e '${first}'; node -e '${second}'; python -c 'print(1)'; timeout 0.2 node -e 'setInterval(() => {}, 9)'; echo $?`,
  );
  expect(stdout.replaceAll("timer\n", "")).toBe(
    "undefined undefined undefined function function function 10\n1\n124\n",
  );
  expect(stdout.split("timer").length).toBeLessThan(3);
});

test("a synchronous child says why it cannot run", async ({ library }) => {
  const { exec } = await startAgent(library, {
    ...NO_REGISTRY,
    limits: { nodeSyncCalls: 2, nodeReplayBytes: 100_000 },
  });
  const node = async (code: string) =>
    (
      await exec("node -", {
        stdin: `const { execSync } = require("child_process"), fs = require("fs"); ${code}`,
      })
    ).stderr;
  expect(await node('for (;;) execSync("true")')).toContain("has made the limit of 2 such calls");
  expect(
    await node('fs.writeFileSync("a", Buffer.alloc(200000)); fs.readFileSync("a"); execSync("true")'),
  ).toContain("has read more than the limit");
  expect(
    await node(
      'fs.existsSync(new Function("return crypto.getRandomValues(new Uint32Array(2)).join()")()); execSync("true")',
    ),
  ).toContain("went another way");
});

test("fetch and http go through the page, and nothing goes around it @firefox", async ({ library }) => {
  const server = await serveCanary((request, response) => {
    response.writeHead(201, { "access-control-allow-origin": "*" }).write(request.method);
    request.pipe(response);
  });
  try {
    const { exec, asked } = await startAgent(library, NO_REGISTRY);
    const node = (stdin: string) => exec("node -", { stdin });
    const denied = await node(`const real = new Function("return this")(), url = "${server.origin}/denied";
      const tries = [() => fetch(url), () => real.fetch(url), () => real.importScripts(url), () => real.eval("import('" + url + "')"), () => real.indexedDB.open("x")];
      const timer = setTimeout(() => {}, 20000);
      for (const attempt of tries) await (async () => attempt())().then(() => console.log("open"), () => console.log("blocked"));
      clearTimeout(timer); await fetch(url);`);
    expect(denied.stdout).toBe("blocked\n".repeat(5));
    expect(denied.stderr).toContain(`Network access to ${server.origin} was not allowed`);
    expect(server.paths()).toEqual([]);
    expect(await asked()).toMatchObject([{ kind: "network", target: server.origin }]);

    await library.evaluate("window.answer = 'once'");
    const { stdout } = await node(`import http from "http"; import { execSync } from "child_process";
      const reply = await fetch("${server.origin}/a", { method: "POST", body: "é" });
      console.log(reply.status, await reply.text(), String(execSync("printf x")));
      http.get("${server.origin}/b", (response) => response.setEncoding("utf8").on("data", console.log));`);
    expect(stdout).toBe("201 POSTé x\nGET\n");
    expect(server.requests.map(({ url }) => url)).toEqual(["/a", "/b"]);
  } finally {
    server.close();
  }
});

test("docx and pptxgenjs write their files, offline the second time", async ({ library }) => {
  const registry = await serveRegistry(realPackages("docx@9.5.1", "pptxgenjs@4.0.1"));
  const { exec, write, asked } = await startAgent(
    library,
    { sandbox: { npmRegistry: registry.origin } },
    "once",
  );
  const body = `const document = new Document({ sections: [{ children: [new Paragraph("Grüße")] }] });
    Packer.toBuffer(document).then((bytes) => fs.writeFileSync(process.argv[2] + ".docx", bytes));
    const slides = new Slides(); slides.addSlide().addText("Grüße", { x: 1, y: 1 }); slides.writeFile({ fileName: process.argv[2] + ".pptx" });`;
  await write(
    "a.js",
    `const fs = require("fs"), { Document, Packer, Paragraph } = require("docx"), Slides = require("pptxgenjs"); ${body}`,
  );
  await write(
    "b.mjs",
    `import fs from "fs"; import { Document, Packer, Paragraph } from "docx"; import Slides from "pptxgenjs"; ${body}`,
  );
  const first = await exec("npm install -g docx && node a.js a").finally(registry.close);
  expect(first).toMatchObject({ stdout: "added docx@9.5.1\n", stderr: "", changed: ["a.docx", "a.pptx"] });
  expect(await exec("node b.mjs b")).toMatchObject({ stderr: "", changed: ["b.docx", "b.pptx"] });
  expect((await asked()).map(({ target }) => target)).toEqual(["npm:docx", "npm:pptxgenjs"]);
  for (const name of ["a.docx", "a.pptx", "b.docx", "b.pptx"]) {
    const parts = unzipSync(
      new Uint8Array(
        await library.evaluate(async (name) => [...(await window.agent.files.read(name))], name),
      ),
    );
    expect(strFromU8(parts["word/document.xml"] ?? parts["ppt/slides/slide1.xml"])).toContain(">Grüße<");
    expect(parts).toHaveProperty(["[Content_Types].xml"]);
  }
});

test("packages are asked for, checked, and cannot be planted in a skill", async ({ library }) => {
  const leaf = (version: string) =>
    madePackage({ name: "leaf", version }, { "index.js": `module.exports = "${version}";` });
  const tool = await madePackage(
    {
      name: "@x/tool",
      version: "1.0.0",
      bin: "cli.js",
      dependencies: { leaf: "^1" },
      scripts: { install: "touch /workspace/ran" },
    },
    { "cli.js": 'try { require("optional"); } catch {} console.log(require("leaf"), process.argv[2]);' },
  );
  const native = await madePackage({ name: "native", version: "1.0.0", cpu: ["x64"] }, {});
  const registry = await serveRegistry([await leaf("1.0.0"), await leaf("2.0.0"), tool, native]);
  try {
    const skill = (name: string, range: string) =>
      pack(name, {
        "package.json": JSON.stringify({ dependencies: { leaf: range } }),
        "run.js":
          'console.log(require("leaf"), require("module").createRequire(process.cwd() + "/x")("leaf"));',
      });
    const options = {
      sandbox: { npmRegistry: registry.origin },
      skills: [skill("old", "^1"), skill("new", "^2")],
    };
    const { exec, write, read, paths } = await startAgent(library, options);
    expect((await exec(`node -e 'require("leaf")'`)).stderr).toContain(
      "Installing the package npm:leaf was not allowed",
    );
    expect(registry.paths()).toEqual([]);

    await library.evaluate("window.answer = 'once'");
    for (const [fault, message] of [
      ["cut", "cut short"],
      ["swapped", "SHA-512 hash"],
      ["error", "HTTP 503"],
    ] as const) {
      tool.fault = fault;
      expect(await exec("npm install @x/tool")).toMatchObject({
        exitCode: 1,
        stderr: expect.stringContaining(message),
      });
    }
    tool.fault = undefined;
    const refused = (await exec("npm i native; npm i leaf@9; npm i nothing; npm i github:a/b")).stderr;
    expect(refused).toMatch(
      /cannot run in a browser[\s\S]*No version of leaf matches 9[\s\S]*nothing was not found[\s\S]*from git/,
    );
    expect(
      (
        await exec(
          "npm init -y >/dev/null; npm i leaf >/dev/null; npx @x/tool --flag; node -p 'require(`leaf`)'",
        )
      ).stdout,
    ).toBe("1.0.0 --flag\n2.0.0\n");
    expect(JSON.parse(await read("package.json")).dependencies).toEqual({ leaf: "^2.0.0" });
    expect(await paths()).toEqual(["package.json"]);
    expect(registry.paths()).not.toContain("/optional");

    await write("node_modules/leaf/index.js", 'module.exports = "planted";');
    expect((await exec("node -p 'require(`leaf`)'")).stdout).toBe("planted\n");
    expect(await exec("node run.js", { skill: "old" })).toMatchObject({
      stdout: "1.0.0 1.0.0\n",
      principal: "old",
    });
    expect(await exec("npx tsx run.js", { skill: "new" })).toMatchObject({
      stdout: "2.0.0 2.0.0\n",
      principal: "new",
    });
  } finally {
    registry.close();
  }
});

test("frontend-code-review asks for nothing and never shows a key", async ({ library, site }) => {
  const { exec, write, read, asked } = await startAgent(library, NO_REGISTRY);
  await library.evaluate((url) => window.agent.skills.install({ hosted: new URL("skills/", url) }), site.url);
  const key = `ghp_${"a1B2".repeat(9)}`;
  await write("src/a.js", `export default { "${key}": 1, "${key}": 2 };`);
  const line = "node scripts/audit.js --dir ./src --format json --output ./review-result.json";
  const { stdout, stderr } = await exec(line, { skill: "frontend-code-review" });
  const report = await read("review-result.json");
  expect(JSON.parse(report).findings.map(({ rule }) => rule)).toEqual([
    "hard-coded-secret",
    "hard-coded-secret",
    "no-dupe-keys",
  ]);
  expect(stdout + stderr + report).not.toContain(key.slice(4, 12));
  expect(await asked()).toEqual([]);
});

test("an option that takes code never runs it as the skill", async ({ library }) => {
  const skill = pack("own", { "a.js": "", "a.sh": "", "a.py": "", run: "" });
  const { exec, write } = await startAgent(library, { ...NO_REGISTRY, skills: [skill] });
  await write("mine.js", "");
  const principalOf = async (line: string) => (await exec(line, { skill: "own" })).principal;
  for (const line of [
    "node -e '1//x/../../a.js'",
    "bun run mine.js",
    "bash -s a.sh",
    "uv run --script python a.py",
  ])
    expect.soft(await principalOf(line), line).toBeUndefined();
  for (const line of ["npx -y bun run a.js", "bash -e a.sh", "uv run --script a.py"])
    expect.soft(await principalOf(line), line).toBe("own");
});
