import { execFile, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { cp, mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify, stripVTControlCharacters } from "node:util";
import { expect, type Page, test } from "@playwright/test";
import { publint } from "publint";
import { type ModelServer, serveModel } from "./support/model-server.ts";
import { serveSite } from "./support/site.ts";
import { ask, call, echo, giveModel, runScript, snippet } from "./widget-driver.ts";

/** As in a terminal: without what `npm test` says about this project. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_(?!config_)|npm_config_local_prefix|SKILLTAB_DIST|NODE_ENV)/.test(name),
  ),
);
const INSTALL = ["install", "--prefer-offline", "--no-audit", "--no-fund"];

async function run(cwd: string, program: string, ...args: string[]): Promise<string> {
  const { stdout } = await promisify(execFile)(program, args, { cwd, env, maxBuffer: 2 ** 26 }).catch(
    (error) => {
      throw new Error(`${error.message}\n${error.stdout}`);
    },
  );
  return stdout;
}

let scratch: string;
/** One Vite project with no configuration. Each example is a folder in it. */
let project: string;
let tarball: string;
let model: ModelServer;

/** Each loads the page and does its job. */
const JOBS: Record<string, (page: Page, url: string) => Promise<void>> = {
  async react(page, url) {
    await page.goto(url);
    await page.getByRole("button", { name: "Shop assistant" }).click();
    await giveModel(page.locator("skill-tab"), model);
    await page.evaluate(() =>
      document.addEventListener("skilltab-ready", () => (document.title = "Restarted")),
    );
    await page.getByRole("button", { name: "Add an item" }).click();
    model.script(
      call("get_cart"),
      ({ last }) => runScript("receipt", "scripts/receipt.py", ...JSON.parse(last)) as object,
      "Done.",
    );
    await ask(page, "What do I owe?");
    await expect(page.locator("output")).toHaveText("Total: 25.15", { timeout: 90_000 });
    await expect(page).toHaveTitle("Cart");

    // What the example has no need of: a worker, the shell, and a shipped npm package.
    const result = await page.evaluate(async () => {
      const agent = await document.querySelector("skill-tab")?.getAgent();
      await agent?.skills.install({
        "SKILL.md": "---\nname: large\ndescription: Large.\n---\n",
        "a.txt": "x".repeat(2 ** 21),
      });
      return agent?.exec(
        `wc -c < /skills/large/a.txt && node -p 'typeof require("eslint/universal").Linter'`,
      );
    });
    expect(result).toMatchObject({ stdout: "2097152\nfunction\n", exitCode: 0 });
  },
  async headless(page, url) {
    await page.goto(url);
    await page.getByLabel("Base URL").fill(model.config.baseURL);
    await page.getByLabel("Model").fill(model.config.model);
    await page.getByLabel("API key").fill(model.config.apiKey);
    model.script(runScript("to-excel", "scripts/convert.py", "stock.csv"), "Done.");
    await page.getByRole("button").click();
    await expect(page.getByRole("log")).toContainText(/Wrote 3 rows.*Done\..*stock\.xlsx: \d{4} bytes/s, {
      timeout: 90_000,
    });
  },
  async readme(page, url) {
    await page.route("**/llm/**", async (route) => {
      const headers = { "content-type": "application/json", authorization: `Bearer ${model.config.apiKey}` };
      const postData = { ...route.request().postDataJSON(), model: model.config.model };
      await route.fulfill({
        response: await route.fetch({ url: `${model.config.baseURL}/chat/completions`, headers, postData }),
      });
    });
    model.script(runScript("meeting-notes", "scripts/notes.py", "call.txt"), echo);
    await page.goto(url);
    await expect(page.locator("body")).toContainText(/Safari tests.*call-notes\.md/s, { timeout: 90_000 });
  },
};

const vite = () => join(project, "node_modules/vite/bin/vite.js");

async function inDev(page: Page, name: string): Promise<void> {
  const args = [vite(), "--host", "127.0.0.1", "--port", "0", "--force"];
  const server = spawn(process.execPath, args, {
    cwd: join(project, name),
    env,
    stdio: ["pipe", "pipe", "inherit"],
  });
  try {
    let printed = "";
    server.stdout.on("data", (text) => (printed += stripVTControlCharacters(String(text))));
    const address = () => /http:\S+\//.exec(printed)?.[0];
    await expect.poll(address, { timeout: 60_000 }).toBeDefined();
    await JOBS[name]?.(page, address() as string);
  } finally {
    server.kill();
  }
}

async function inBuild(page: Page, name: string): Promise<void> {
  await run(join(project, name), process.execPath, vite(), "build", "--base", "./");
  const site = await serveSite(join(project, name, "dist"));
  await JOBS[name]?.(page, site.url).finally(site.close);
}

test.describe.configure({ mode: "default", timeout: 600_000 });

test.beforeAll(async () => {
  test.setTimeout(600_000);
  scratch = await mkdtemp(join(tmpdir(), "skilltab-package-"));
  project = join(scratch, "project");
  // Packed from a copy with no scripts, since `prepare` would rebuild dist/ under the other tests.
  const staged = join(scratch, "staged");
  const { scripts: _, ...manifest } = JSON.parse(await readFile("package.json", "utf8"));
  await cp(process.env.SKILLTAB_DIST ?? "dist", join(staged, "dist"), { recursive: true });
  await writeFile(join(staged, "package.json"), JSON.stringify(manifest));
  tarball = join(staged, (await run(staged, "npm", "pack", "--silent")).trim());

  for (const name of ["react", "headless"])
    await cp(`examples/${name}`, join(project, name), { recursive: true });
  await cp("examples/react/package.json", join(project, "package.json"));
  await run(project, "npm", ...INSTALL, tarball);
});

test.beforeEach(async () => {
  model = await serveModel("openai");
});
test.afterEach(() => model.close());
test.afterAll(() => rm(scratch, { recursive: true, force: true }));

test("passes publint, has whole types, and imports on a server", async () => {
  const bytes = new Uint8Array(await readFile(tarball));
  expect(
    (await publint({ pack: { tarball: bytes.buffer }, strict: true, level: "warning" })).messages,
  ).toEqual([]);

  // The example's tsconfig checks our declarations too, and a type that failed to resolve would allow these lines.
  await writeFile(
    join(project, "react/wrong.ts"),
    `import { createAgent } from "skilltab";
    // @ts-expect-error
    createAgent({ model: { provider: "nobody" } });
    // @ts-expect-error
    document.createElement("skill-tab").addEventListener("skilltab-result", ({ detail }) => detail.nothing);`,
  );
  await run(".", process.execPath, "node_modules/typescript/bin/tsc", "-p", join(project, "react"));

  const script = `const [{ createAgent }, { SkillTab }] = await Promise.all([import("skilltab"), import("skilltab/widget")]);
    console.log(typeof createAgent, typeof SkillTab);`;
  expect(await run(project, process.execPath, "--input-type=module", "-e", script)).toBe(
    "function function\n",
  );
});

test("the README's code runs, with skills that the package's program has listed", async ({ page }) => {
  const dir = join(project, "readme");
  await mkdir(dir);
  await cp("public/skills/meeting-notes", join(dir, "public/skills/meeting-notes"), { recursive: true });
  await writeFile(join(dir, "main.js"), await snippet("README.md", "js"));
  await writeFile(
    join(dir, "index.html"),
    '<!doctype html><body><script type="module" src="./main.js"></script>',
  );
  expect(await run(dir, "npm", "exec", "--no", "skilltab", "index", "public/skills")).toContain(
    "meeting-notes",
  );
  await inBuild(page, "readme");
});

for (const name of ["react", "headless"]) {
  test(`the ${name} example runs from the tarball in dev`, ({ page }) => inDev(page, name));
  test(`the ${name} example runs from the tarball in a build`, ({ page }) => inBuild(page, name));
}

test("an install from a git URL builds itself, and runs in dev and in a build @long", async ({ page }) => {
  const repository = join(scratch, "repository");
  const paths = (await run(".", "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")).split(
    "\0",
  );
  for (const path of paths.filter(existsSync)) await cp(path, join(repository, path));
  await run(repository, "git", "init");
  await run(repository, "git", "add", ".");
  await run(
    repository,
    "git",
    "-c",
    "user.name=Test",
    "-c",
    "user.email=test@example.invalid",
    "commit",
    "-m",
    "Test",
  );
  await rm(join(project, "node_modules/skilltab"), { recursive: true });
  await run(project, "npm", ...INSTALL, `skilltab@git+${pathToFileURL(repository)}`);
  await inDev(page, "headless");
  await inBuild(page, "headless");
});
