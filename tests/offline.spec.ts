import { appendFile, cp, writeFile } from "node:fs/promises";
import { get } from "node:http";
import type { Page } from "@playwright/test";
import { filesIn, seal } from "../src/cli/site/seal.ts";
import { skillMd } from "./app-driver.ts";
import { BIN, type Cli, test } from "./cli-driver.ts";
import { expect } from "./support/fixtures.ts";
import { tinyGguf } from "./support/gguf/tiny.ts";
import { madePackage, serveRegistry } from "./support/npm-registry.ts";
import { servePackages, wheel } from "./support/package-index.ts";
import { listen, serveSite } from "./support/site.ts";

const SLOW = { timeout: 60_000 };
const STAMP = `import argparse, greeter
parser = argparse.ArgumentParser()
parser.add_argument("input_file")
order = open(parser.parse_args().input_file).read()
print(order, "stamped by salutes", greeter.VERSION)
`;

async function expectReadiness(page: Page, url: string, heading: string): Promise<void> {
  await page.goto(`${url}#offline`);
  await expect(page.getByRole("heading", { name: heading })).toBeVisible(SLOW);
}

/** Runs a command in a second agent in the app's page, with the site's skills and settings. */
function exec(page: Page, line: string, options = {}): Promise<string> {
  return page.evaluate(`import("./skilltab.js").then(async ({ createAgent }) => {
    const agent = await createAgent({ skills: ["./skills/"], ...${JSON.stringify(options)} });
    const { stdout, stderr } = await agent.exec(${JSON.stringify(line)});
    await agent.dispose();
    return stdout + stderr;
  })`);
}

async function copyOfBuild(cli: Cli): Promise<string> {
  await cp(process.env.SKILLTAB_DIST ?? "dist", cli.path("site"), { recursive: true });
  await cp(cli.path("site/cli/serve.mjs"), cli.path("site/serve.mjs"));
  return cli.path("site");
}

test("a packed site with a wheel and a GGUF model finishes a task with its server gone", async ({
  cli,
  app,
  page,
  context,
}) => {
  test.slow();
  await cli.write({
    "tiny.gguf": tinyGguf(),
    "stamp/SKILL.md": skillMd("stamp", "Run scripts/stamp.py."),
    "stamp/scripts/stamp.py": STAMP,
    "stamp/requirements.txt": "greeter",
    "stamp/assets/old.py":
      '# /// script\n# dependencies = ["salutes==1.0"]\n# ///\nimport salutes\nprint(salutes.VERSION)',
  });
  expect(await cli.pack("stamp", "--model", "tiny.gguf", "--npm", "shout@1")).toMatchObject({
    code: 0,
    model: "tiny",
  });
  const site = await serveSite(cli.path("site"));
  const elsewhere: string[] = [];
  context.on("request", (request) => {
    if (request.url().startsWith("http") && !request.url().startsWith(site.url))
      elsewhere.push(request.url());
  });
  await expectReadiness(page, site.url, "Ready to work offline");
  await app.expectAccessible();
  await site.close();
  await (await context.newCDPSession(page)).send("Network.clearBrowserCache");

  await page.goto(site.url);
  await expect(app.button(/tiny/)).toBeVisible();
  await app.attach({ "order.txt": "Order 17" });
  await app.ask("Stamp this order");
  await app.messages.locator("summary", { hasText: "Done" }).click(SLOW);
  await expect(app.messages).toContainText("Order 17 stamped by salutes 2.5", SLOW);
  await expect(app.button("Stop")).toBeHidden(SLOW);

  const sandbox = { pypiIndex: false, npmRegistry: false, pyodideLockFile: "packages/index.json" };
  const line = `node -p 'require("shout")("hi")'; python /skills/stamp/assets/old.py; python -c "import numpy"`;
  const output = await exec(page, line, { sandbox });
  expect(output).toMatch(/^HI!\n2\.5\n/);
  expect(output).toContain("salutes==1.0 is not part of this site, so 2.5 is used");
  expect(output).toContain("numpy is not part of this site");
  expect(elsewhere).toEqual([]);
});

test("after one visit, the app runs a skill with its server gone @firefox", async ({
  page,
  context,
  browserName,
}) => {
  const site = await serveSite();
  await expectReadiness(page, site.url, "Ready, except for a model");
  if (browserName === "chromium") {
    const session = await context.newCDPSession(page);
    const { installabilityErrors } = await session.send("Page.getInstallabilityErrors");
    expect(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito")).toEqual([]);
    await session.send("Network.clearBrowserCache");
  }
  await site.close();
  await page.goto(site.url);
  await expect(page.getByRole("tabpanel")).toContainText("csv-clean");
  const line = `grep ^name: /skills/csv-clean/SKILL.md; python -c "import openpyxl; print(openpyxl.__version__)"`;
  expect(await exec(page, line)).toBe("name: csv-clean\n3.1.5\n");
});

test("the readiness screen fetches the packages of an added skill, in the versions that it declares", async ({
  cli,
  app,
  page,
}) => {
  test.slow();
  const index = await servePackages([wheel("tinylib", "1.2"), wheel("tinylib", "2.0")]);
  const registry = await serveRegistry([
    await madePackage({ name: "tiny", version: "3.0.0" }, { "index.js": "module.exports = 3" }),
    await madePackage({ name: "tiny", version: "4.0.0" }, { "index.js": "module.exports = 4" }),
  ]);
  const network = JSON.stringify({ pypiIndex: index.settings.pypiIndex, npmRegistry: registry.origin });
  await page.addLocatorHandler(app.button("Allow once"), (button) => button.click(), { noWaitAfter: true });
  const dir = await copyOfBuild(cli);
  await seal(dir, { packed: { models: [] } });
  const site = await serveSite(dir);
  await page.goto(site.url);
  await expect(app.composer).toBeVisible();
  await page.evaluate((value) => localStorage.setItem("skilltab:network", value), network);
  await app.drop({
    "lib/SKILL.md": skillMd("lib"),
    "lib/requirements.txt": "tinylib<2",
    "lib/package.json": '{ "dependencies": { "tiny": "^3" } }',
    "lib/scripts/all.sh": 'cd "$(dirname "$0")"; python a.py; node b.cjs',
    "lib/scripts/a.py": 'import tinylib\nprint("v" + tinylib.VERSION)',
    "lib/scripts/b.cjs": 'console.log("v" + require("tiny"))',
  });
  await expect(app.panel).toContainText("The lib skill.");
  await page.goto("about:blank");
  await expectReadiness(page, site.url, "Not everything is on this device yet");
  index.faults.set("/files/", "fail");
  await app.button(/Download the rest/).click();
  await expect(page.getByRole("alert")).toContainText(/lib: .*503/);
  index.faults.clear();
  await app.button(/Download the rest/).click();
  await expect(page.getByRole("heading", { name: "Ready, except for a model" })).toBeVisible();

  await Promise.all([site.close(), index.close()]);
  registry.close();
  await app.button("Back to the conversation").click();
  await app.inspect("lib", "Scripts");
  await page.getByRole("combobox", { name: "Script" }).selectOption({ label: "scripts/all.sh" });
  await app.button("Run").click();
  await app.answered(/v1\.2\s+v3/);
});

test("an update is whole, waits for other tabs, and keeps what others have cached", async ({
  cli,
  app,
  page,
  context,
}) => {
  const dir = await copyOfBuild(cli);
  const engine = (await filesIn(dir)).find((path) => /wllama.*\.wasm$/.test(path)) as string;
  const host = await cli.start("site/serve.mjs", "--port", "0");
  let onStall: (() => void) | undefined;
  const site = await listen(({ url = "" }, response) => {
    if (onStall && url.endsWith(engine)) return onStall();
    get(new URL(url, host.url), (reply) =>
      reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers)),
    );
  });
  // With no model on offer, the readiness button has nothing to fetch from elsewhere.
  const release = () => seal(dir, { packed: { models: [] } });
  const read = (path: string) =>
    page.evaluate(async (path) => {
      const response = await fetch(path);
      return response.ok ? (await response.text()).slice(-3) : response.status;
    }, path);
  const keys = () =>
    page.evaluate(async () => {
      const cache = await caches.open(`skilltab-site ${new URL(".", location.href)}`);
      return (await cache.keys()).map(({ url }) => url);
    });
  const checkForUpdate = () =>
    page.evaluate(async () => {
      const { installing } = (await (
        await navigator.serviceWorker.ready
      ).update()) as never as ServiceWorkerRegistration;
      await new Promise((resolve) => installing?.addEventListener("statechange", resolve));
      return installing?.state;
    });
  await writeFile(`${dir}/assets/a #1.txt`, "one");
  await release();
  await expectReadiness(page, site.url, "Ready, except for a model");
  await page.evaluate(async () => (await caches.open("webllm/model")).put("weights", new Response("kept")));
  const before = await keys();
  expect(before.join()).not.toMatch(/\/(gguf|webllm)\//);

  // The host is halfway through an upload: the new list is there, and one file is still the old one.
  await writeFile(`${dir}/assets/a #1.txt`, "two");
  await appendFile(`${dir}/${engine}`, "two");
  await release();
  await writeFile(`${dir}/assets/a #1.txt`, "one");
  expect(await checkForUpdate()).toBe("redundant");

  await writeFile(`${dir}/assets/a #1.txt`, "two");
  expect(await checkForUpdate()).toBe("installed");
  expect([await read("assets/a%20%231.txt"), await read(engine)]).toEqual(["one", 409]);

  const other = await context.newPage();
  await other.goto(site.url);
  await app.button("Reload").click();
  await expect(page.getByText("Close Skilltab's other tabs first")).toBeVisible();
  await other.close();
  // A download that never ends keeps the old worker busy.
  await new Promise<void>((resolve) => {
    onStall = resolve;
    void page.evaluate((path) => void fetch(path, { cache: "reload" }).catch(() => {}), engine);
  });
  onStall = undefined;
  await Promise.all([page.waitForEvent("load"), app.button("Reload").click()]);
  expect([await read("assets/a%20%231.txt"), await read(engine)]).toEqual(["two", "two"]);
  const after = await keys();
  expect(before.filter((key) => !after.includes(key))).toHaveLength(2);
  expect(await page.evaluate(async () => (await caches.match("weights"))?.text())).toBe("kept");

  // The readiness screen notices a lost file and fetches it.
  await page.evaluate(
    async (key) => (await caches.open(`skilltab-site ${new URL(".", location.href)}`)).delete(key),
    after.find((key) => key.includes("/packages/")) as string,
  );
  await page.reload();
  await expect(page.getByRole("listitem").filter({ hasText: "This site's packages" })).toContainText(
    "Missing",
  );
  await app.button(/Download the rest/).click();
  await expect(page.getByRole("heading", { name: "Ready, except for a model" })).toBeVisible();
  await site.close();
});

test("live skills take the place of a site that was cached on their port", async ({ cli, app, page }) => {
  await cli.write({ "skills/fresh/SKILL.md": skillMd("fresh") });
  const first = await cli.start(BIN, "serve", "--port", "0");
  await expectReadiness(page, first.url, "Ready, except for a model");
  await first.stop();
  await cli.start(BIN, "serve", "skills", "--port", new URL(first.url).port);
  await page.goto(first.url);
  await expect(app.panel).toContainText("The fresh skill.");
});
