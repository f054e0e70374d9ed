import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { readdir, readFile, rm, symlink } from "node:fs/promises";
import { get } from "node:http";
import { pathToFileURL } from "node:url";
import { gunzipSync } from "node:zlib";
import { unpackTar } from "modern-tar";
import { skillMd, zip } from "./app-driver.ts";
import { BIN, test } from "./cli-driver.ts";
import { expect } from "./support/fixtures.ts";

/** Unlike `fetch`, it sends the path and the Host as they are. */
async function statusOf(url: string, path: string, headers = {}): Promise<number> {
  const [response] = await once(get(url, { path, headers }), "response");
  return response.resume().statusCode;
}

test("help, wrong usage and bad input have their own exit codes", async ({ cli }) => {
  await cli.write({
    "empty/notes.txt": "",
    "one/SKILL.md": skillMd("one"),
    "page.gguf": "<html>",
    "mine/a.txt": "a",
    "listed/SKILL.md": skillMd("listed"),
    "listed/index.json": "[1]",
    "one/.env": "KEY=1",
  });
  expect(await cli.run("--help")).toMatchObject({ code: 0, stdout: expect.stringContaining("serve") });
  expect(await cli.run("pack", "-h")).toMatchObject({ code: 0, stdout: expect.stringContaining("--model") });
  for (const [line, code, message] of [
    ["constructor", 2, "There is no command"],
    ["pack one", 2, "--out"],
    ["pack one --out site --modle x", 2, "--modle"],
    ["serve --port high", 2, "The port must be a number"],
    ["serve nowhere", 1, "nowhere does not exist"],
    ["pack empty --out site", 1, "No usable SKILL.md"],
    ["pack one --out site --model page.gguf", 1, "a web page"],
    ["pack one --out site --model missing.gguf", 1, "There is no file"],
    ["pack one --out mine", 1, "did not write"],
    ["index listed", 1, "not an index that skilltab wrote"],
  ] as const) {
    const result = await cli.run(...line.split(" "), "--json");
    expect([result.code, JSON.parse(result.stdout).error.message], line).toEqual([
      code,
      expect.stringContaining(message),
    ]);
  }
  expect(existsSync(cli.path("site"))).toBe(false);
  expect(await readdir(cli.path("mine"))).toEqual(["a.txt"]);
  for (const time of ["first", "again"]) expect((await cli.run("index", "one")).code, time).toBe(0);
  expect(await readFile(cli.path("one/index.json"), "utf8")).not.toContain(".env");
});

test("pack reports what it leaves out, writes a discovery index, and replaces only its own files", async ({
  cli,
  page,
}) => {
  await cli.write({
    "skills/plain/SKILL.md": skillMd("plain", "First `pip install tabulate`."),
    "skills/needy/SKILL.md": skillMd("needy"),
    "skills/needy/requirements.txt": "\uFEFFgreeter\r\nnative\r\n",
    "skills/needy/scripts/run.py":
      '"""\nimport quoted\n"""\nimport json, helper, greeter, stranger\ntry:\n  import yaml\nexcept ImportError:\n  pass\n',
    "skills/needy/scripts/helper.py": "",
    "skills/needy/scripts/run.mjs":
      'import fs from "fs";\nimport {\n  a,\n} from "shout/index.js";\n// require("comment")\nrequire("absent");',
    "skills/needy/tests/test_run.py": "import pytest",
    "skills/needy/.env": "KEY=1",
    "skills/broken/SKILL.md": new Uint8Array([0, 1, 2]),
    "private.txt": "mine",
    "more.zip": zip({ "SKILL.md": skillMd("会议") }),
  });
  await symlink(cli.path("private.txt"), cli.path("skills/needy/link.txt"));
  const report = await cli.pack("skills", "more.zip");
  expect(report).toMatchObject({
    code: 3,
    ok: false,
    wheels: [{ name: "greeter" }, { name: "salutes", version: "2.5" }, { name: "tabulate" }],
    npm: [{ name: "shout", version: "1.0.0" }],
  });
  expect(report.skills.sort()).toEqual(["needy", "plain", "会议"]);
  const said = report.diagnostics.map(
    ({ severity, code, message }: Record<string, string>) =>
      `${severity} ${code === "package-left-out" ? message?.split(" is not")[0] : code}`,
  );
  expect(said.sort()).toEqual([
    "error The module stranger",
    "error The npm package absent",
    "error native",
    "error not-utf8",
    "error unsafe-link",
    "warning name-mismatch",
    "warning not-discoverable",
    "warning pyodide-unavailable",
    "warning pyyaml",
    "warning secret-file",
  ]);
  expect(cli.wheels.requests.join()).not.toContain("stranger");

  const server = await cli.start("site/serve.mjs", "--port", "0");
  const indexUrl = `${server.url}.well-known/agent-skills/index.json`;
  const index = await (await fetch(indexUrl)).json();
  expect(index.$schema).toBe("https://schemas.agentskills.io/discovery/0.2.0/schema.json");
  const artifacts = [];
  for (const { name, type, url, digest, description } of index.skills) {
    const response = await fetch(new URL(url, indexUrl));
    const bytes = Buffer.from(await response.arrayBuffer());
    expect([digest, description]).toEqual([
      `sha256:${createHash("sha256").update(bytes).digest("hex")}`,
      `The ${name} skill.`,
    ]);
    const files =
      type === "archive" ? (await unpackTar(gunzipSync(bytes))).map(({ header }) => header.name) : [];
    artifacts.push([
      name,
      type,
      response.headers.get("content-type"),
      files.filter((file) => !file.includes("/")),
    ]);
  }
  expect(artifacts).toEqual([
    ["needy", "archive", "application/gzip", ["SKILL.md", "requirements.txt"]],
    ["plain", "skill-md", "text/markdown; charset=utf-8", []],
  ]);
  const part = await fetch(`${server.url}icon.svg`, { headers: { range: "bytes=1-3" } });
  expect([part.status, await part.text()]).toEqual([206, "svg"]);
  await symlink(cli.path("private.txt"), cli.path("site/link.txt"));
  await cli.write({ "site/CNAME": "skills.example", "site/.git/config": "" });
  for (const path of [
    "/link.txt",
    "/.git/config",
    "/../private.txt",
    "/%2e%2e%2fprivate.txt",
    "/%",
    "/cli/skilltab.mjs",
  ])
    expect(await statusOf(server.url, path), path).toBe(404);

  await page.goto(pathToFileURL(cli.path("site/index.html")).href);
  await expect(page.getByText("node serve.mjs")).toBeVisible();

  expect(await cli.pack("skills/plain", "--model", "hf:no/such/model.gguf")).toMatchObject({
    code: 1,
    error: { code: "not-found" },
  });
  expect(await (await fetch(indexUrl)).json()).toEqual(index);
  expect(await cli.pack("skills/plain/SKILL.md")).toMatchObject({ code: 0, ok: true, skills: ["plain"] });
  expect(await readdir(cli.path("site/.well-known/agent-skills"))).toEqual(["index.json", "plain"]);
  expect(await readFile(cli.path("site/CNAME"), "utf8")).toBe("skills.example");
  expect(cli.wheels.requests.filter((url) => url.startsWith("/files/tabulate"))).toHaveLength(1);
});

test("serve follows its folder without a reload, and serves nothing else", async ({ cli, app, page }) => {
  await cli.write({
    "skills/first/SKILL.md": skillMd("first"),
    "skills/first/.env": "KEY=1",
    "private.txt": "mine",
  });
  await symlink(cli.path("private.txt"), cli.path("skills/first/link.txt"));
  const { url, stop } = await cli.start(BIN, "serve", "skills", "--port", "0", "--json");
  await page.goto(url);
  await expect(app.panel).toContainText("The first skill.");
  await app.composer.fill("A draft");

  await cli.write({ "skills/second/SKILL.md": skillMd("second") });
  await expect(app.panel).toContainText("The second skill.");
  await rm(cli.path("skills/second"), { recursive: true });
  await cli.write({ "skills/first/SKILL.md": skillMd("first").replace("The first", "The edited") });
  await expect(app.panel).toContainText("The edited skill.");
  await expect(app.panel).not.toContainText("The second skill.");
  await expect(app.composer).toHaveValue("A draft");

  expect(await statusOf(url, "/skills/files/SKILL.md")).toBe(200);
  for (const path of [
    "/skills/files/link.txt",
    "/skills/files/.env",
    "/cli/skilltab.mjs",
    "/../package.json",
  ])
    expect(await statusOf(url, path), path).toBe(404);
  expect(await statusOf(url, "/", { host: "rebound.example" })).toBe(403);
  expect(await cli.run("serve", "--port", new URL(url).port)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("is in use"),
  });
  expect(await stop()).toBe(0);
});
