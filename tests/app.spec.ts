import { randomBytes } from "node:crypto";
import { truncate } from "node:fs/promises";
import { gzipSync } from "node:zlib";
import { skillMd, test, zip } from "./app-driver.ts";
import { expect, openLibrary } from "./support/fixtures.ts";
import { FORMATS } from "./support/model-server.ts";
import { listen } from "./support/site.ts";

const TALLY = {
  "tally/SKILL.md": skillMd("tally", "Run `python scripts/tally.py FILE`."),
  "tally/scripts/tally.py": `import csv, sys
total = sum(int(row["amount"]) for row in csv.DictReader(open(sys.argv[1])))
open("report.html", "w").write(f"<script>alert({total})</script>")
print(f"total={total}")
`,
};

const runTally = (file: string) => ({
  toolCalls: [
    {
      name: "run_skill_script",
      input: { skill_name: "tally", script_name: "scripts/tally.py", args: [file] },
    },
  ],
});

for (const format of FORMATS) {
  test(`drop a skill, attach, ask, download and reload, over ${format} @cold`, async ({ app, page }) => {
    await app.start(
      [
        { toolCalls: [{ name: "load_skill", input: { skill_name: "tally" } }] },
        runTally("sales.csv"),
        ({ last }) => `The sum is **${/total=(\d+)/.exec(last)?.[1]}**.`,
      ],
      format,
    );
    await app.drop({ "tally.zip": zip(TALLY) });
    await expect(page.getByText("Installed tally.")).toBeVisible();
    await app.attach({ "sales.csv": "amount\n1200\n34\n" });
    await expect(app.button("Remove sales.csv")).toBeVisible();
    await app.ask("Add up my sales");

    const checkAnswer = async () => {
      await expect(app.messages.getByRole("strong")).toHaveText("1234");
      const card = page.locator(".tool", { hasText: "Run script" });
      await card.locator("summary").click();
      await expect(card).toContainText(/\d m?s.*sales\.csv.*total=1234/s);
      const { name, bytes } = await app.download(app.button("Download report.html", app.messages));
      expect([name, String(bytes)]).toEqual(["report.html", "<script>alert(1234)</script>"]);
    };
    await checkAnswer();
    await expect(app.button("Copy the answer")).toBeVisible();
    await page.reload();
    await checkAnswer();
    await expect(app.panel).toContainText("The tally skill.");
    await page.getByRole("tab", { name: "Files" }).click();
    await expect(app.panel.getByRole("listitem")).toHaveText([/report\.html/, /sales\.csv/]);
  });
}

test("sorts what is dropped into skills and attachments", async ({ app, page }) => {
  await app.open();
  await app.drop({
    "folder/nested/SKILL.md": skillMd("nested"),
    "packed.skill": zip({ "packed/SKILL.md": skillMd("packed") }),
    "photos.zip": zip({ "a.txt": "a" }),
    "data/a.csv": "a",
    "data/deep/b.csv": "b",
    "notes.md": "# Notes",
  });
  await expect(page.locator(".composer").getByRole("listitem")).toHaveCount(3);
  await expect(page.locator(".composer")).toContainText(/data\s*2 files/);
  await expect(app.button("Remove photos.zip")).toBeVisible();
  await app.drop({ "SKILL.md": skillMd("lone") });
  await app.pick("Add a skill: Folder", { "picked/SKILL.md": skillMd("picked") });
  for (const name of ["nested", "packed", "lone", "picked"])
    await expect(app.panel).toContainText(`The ${name} skill`);

  await app.drop({ "cut.zip": zip(TALLY).slice(0, 200) });
  await expect(page.getByText("Nothing was installed from cut.zip.")).toBeVisible();
  await app.button("Attach it instead").click();
  await expect(app.button("Remove cut.zip")).toBeVisible();

  await app.pick("Add a skill: File", {
    "mixed.zip": zip({ "good/SKILL.md": skillMd("good"), "bad/SKILL.md": "---js\n({})\n---\n" }),
  });
  await expect(app.panel).toContainText(/bad\/SKILL\.md\s*Error/);
  await app.drop({ "odd/SKILL.md": skillMd("Odd Name") });
  await expect(page.getByText("Installed odd-name.")).toBeVisible();
  await page.reload();
  await expect(app.panel).toContainText(/odd-name.*Warning/);
  await app.panel.getByText("The good skill.").click();
  await app.button("Remove good").click();
  await app.button("Remove").click();
  await expect(app.panel).not.toContainText("The good skill.");
});

test("no model, a bad key and Stop lose no message", async ({ app, page }) => {
  const server = await app.serve("openai", [{ text: "First half,", cut: "hang" }, " second half."]);
  await app.open();
  await app.composer.fill("你好");
  await app.composer.dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await app.composer.press("Shift+Enter");
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await app.composer.press("Enter");
  await app.fillModel("openai", { ...server.config, apiKey: "wrong-key" });
  await app.button("Use this model").click();
  await expect(app.composer).toHaveValue("你好\n");
  await expect(app.composer).toBeFocused();
  await page.keyboard.press("Enter");

  await expect(page.getByRole("alert")).toContainText("The key was not accepted");
  await app.button("Change model").click();
  await page.getByLabel("API key").fill(server.config.apiKey);
  await app.button("List models").click();
  await expect(page.getByText("1 model to choose from")).toBeVisible();
  await app.button("Use this model").click();
  await app.button("Try again").click();
  await expect(app.messages).toContainText("First half,");
  await app.button("Stop").click();
  await server.requests[0]?.closed;
  await app.button("Continue").click();
  await expect(app.messages).toHaveText("你好First half, second half.");
  expect(server.requests[0]?.messages.map(({ text }) => text)).toEqual(["你好"]);
});

test("a key is stored only when asked, and stays with its endpoint", async ({ app, page }) => {
  const { config } = await app.start([]);
  const stored = () => page.evaluate("JSON.stringify(localStorage)");
  const key = page.getByLabel("API key");
  const remember = page.getByLabel("Remember the key");
  expect(await stored()).not.toContain(config.apiKey);
  await page.reload();
  await app.button("Choose a model").click();
  await expect(page.getByLabel("URL", { exact: true })).toHaveValue(config.baseURL);
  await expect(key).toHaveValue("");
  await key.fill(config.apiKey);
  await remember.check();
  await app.button("Use this model").click();

  await page.reload();
  await app.button(/^Change model/).click();
  await expect(key).toHaveValue(config.apiKey);
  await page.getByLabel("URL", { exact: true }).fill(`${config.baseURL}/other`);
  await expect(key).toHaveValue("");
  await page.getByRole("combobox", { name: "Provider" }).selectOption("anthropic");
  await expect(key).toHaveValue("");
  await page.getByRole("combobox", { name: "Provider" }).selectOption("custom");
  await remember.uncheck();
  expect(await stored()).not.toContain(config.apiKey);
});

test("with WebGPU, a local model is the default and waits for a click", async ({ app, page }) => {
  await page.addInitScript(
    `Object.defineProperty(navigator, "gpu", { value: { requestAdapter: async () => ({ features: new Set() }) } })`,
  );
  await app.open();
  await app.ask("Hello");
  await expect(page.getByRole("radio", { name: "On this device" })).toBeChecked();
  await expect(app.button(/^Download about [\d.]+ [MG]B and use$/)).toBeVisible();
  await app.expectAccessible();
});

test("conversations run side by side, and are renamed and deleted", async ({ app, page }) => {
  const { promise: late, resolve } = promiseWithResolve();
  const server = await app.start([() => late, "Second answer"]);
  await app.ask("First question");
  await expect.poll(() => server.requests.length).toBe(1);
  await app.button("New conversation").click();
  await expect(app.messages).toHaveCount(0);
  await app.ask("Second question");
  await expect(app.messages).toContainText("Second answer");
  resolve("First answer");
  await app.button("First question").click();
  await expect(app.messages).toHaveText("First questionFirst answer");

  await app.button("Actions for First question").click();
  await app.button("Rename").click();
  await page.keyboard.type("Budget");
  await page.keyboard.press("Enter");
  await expect(page).toHaveTitle("Budget · Skilltab");
  await app.button("Second question").hover();
  await app.button("Actions for Second question").click();
  await app.button("Delete").click();
  await app.button("Delete", app.dialog).click();
  await expect(page.getByRole("navigation").getByRole("listitem")).toHaveText(["Budget"], {
    useInnerText: true,
  });
  await page.reload();
  await expect(page.getByRole("navigation").getByRole("listitem")).toHaveText(["Budget"]);
  await expect(app.messages).toContainText("First answer");
});

function promiseWithResolve() {
  let resolve = (_text: string) => {};
  const promise = new Promise<string>((done) => (resolve = done));
  return { promise, resolve };
}

test("asks before it runs a skill from a URL, and a refusal shows as a failure", async ({
  app,
  page,
  site,
}) => {
  const host = await listen((_request, response) =>
    response.writeHead(200, { "access-control-allow-origin": "*" }).end(zip(TALLY)),
  );
  await openLibrary(page, site);
  await page.evaluate(`skilltab.createAgent({ storage: "app" }).then(async (agent) => {
    await agent.skills.install("${host.url}tally.zip");
    await agent.files.write("a.csv", "amount\\n7\\n");
  })`);
  await host.close();
  await app.start([runTally("a.csv"), "Refused.", runTally("a.csv"), ({ last }) => last]);

  await app.ask("Add it up");
  await expect(page.getByRole("dialog")).toContainText(`${host.url}tally.zip`);
  await expect(app.button("Don’t allow")).toBeFocused();
  await app.expectAccessible();
  await page.keyboard.press("Escape");
  await expect(page.locator(".tool.failed")).toContainText("Failed");
  await expect(app.button("Copy the answer")).toBeVisible();
  await app.ask("Once more");
  await app.button("Allow once").click();
  await expect(app.messages).toContainText("total=7");
});

test("a full quota is named, and the message and its folder are kept @cold", async ({
  app,
  page,
  context,
}) => {
  const session = await context.newCDPSession(page);
  await session.send("Storage.overrideQuotaForOrigin", {
    origin: new URL(app.url).origin,
    quotaSize: 2 ** 23,
  });
  await app.start([]);
  await app.button("Attach").click();
  await app.pick("Attach a folder", { "data/big.bin": randomBytes(2 ** 24) });
  await expect(app.button("Remove data")).toBeVisible();
  await app.ask("Keep this");
  await expect(page.getByRole("alert")).toContainText("The browser’s storage is full");
  await expect(app.messages).toContainText("Keep this");
  await expect(app.button("Remove data")).toBeVisible();
});

test("a draft outlasts a reload, and attachments past the limit are refused at once", async ({
  app,
  page,
}) => {
  await app.start(["Hello."]);
  await app.ask("First");
  await app.answered("Hello.");
  await app.composer.fill("For the first");
  await app.button("New conversation").click();
  await expect(app.composer).toBeEmpty();
  await app.composer.fill("For a blank one");
  await app.button("First").click();
  await expect(app.composer).toHaveValue("For the first");
  await page.reload();
  await expect(app.composer).toHaveValue("For the first");
  await app.button("New conversation").click();
  await expect(app.composer).toHaveValue("For a blank one");

  await app.button("Attach").click();
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), app.button("Attach files").click()]);
  const [sparse = ""] = await app.save({ "huge.bin": "" });
  await truncate(sparse, 2 ** 31);
  await chooser.setFiles(sparse);
  await expect(page.locator(".notice.error")).toContainText(
    "would be 2 GB, and a conversation holds at most 1 GB",
  );
  await expect(app.button("Remove huge.bin")).toHaveCount(0);

  await app.button("Actions for First").focus();
  await page.keyboard.press("Enter");
  await app.button("Delete").click();
  await app.button("Delete", app.dialog).click();
  await expect.poll(() => page.evaluate("JSON.stringify(localStorage)")).not.toContain("For the first");
});

test("a long chat opens at its end, and shows its start on request", async ({ app, page }) => {
  const events = Array.from({ length: 270 }, (_, n) => [
    { type: "user", text: `Question ${n + 1}`, files: [], time: n },
    { type: "done", reason: "complete" },
  ]).flat();
  await app.open();
  await app.pick("Import a conversation", {
    "long.zip": zip({ "conversation.json": JSON.stringify({ format: 1, title: "Long", events }) }),
  });
  await expect(page.locator("article")).toHaveCount(250);
  await expect(app.messages.getByText("Question 270")).toBeInViewport();
  await expect(app.button("Go to the latest message")).toHaveCount(0);
  await app.button("Show earlier messages").click();
  await expect(page.locator("article")).toHaveCount(270);
  await expect(app.messages.getByText("Question 21", { exact: true })).toBeInViewport();
});

test("can be used with at most 100 kB of gzipped scripts", async ({ app, page }) => {
  // Whatever is past the budget never arrives. Static imports come first, and are within it or the app does not start.
  let bytes = 0;
  await page.route("**/*.js", async (route) => {
    const response = await route.fetch();
    bytes += gzipSync(await response.body()).length;
    if (bytes <= 100_000) await route.fulfill({ response });
  });
  await app.open();
  await app.composer.fill("Hello");
  await expect(app.button("Send")).toBeEnabled();
  await page.unrouteAll({ behavior: "ignoreErrors" });
});

test("says that storage is blocked, and works in memory", async ({ app, page }) => {
  await page.addInitScript(`for (const name of ["indexedDB", "localStorage"])
    Object.defineProperty(window, name, { get() { throw new DOMException("Blocked", "SecurityError"); } });`);
  await app.start(["Still here."]);
  await expect(page.getByRole("alert")).toContainText("Nothing is being saved");
  await app.ask("Hello");
  await expect(app.messages).toContainText("Still here.");
});

test("is accessible and fits, wide and narrow, light and dark, in both languages", async ({ app, page }) => {
  await app.start([
    { reasoning: "Hmm.", toolCalls: [{ name: "read_file", input: { path: "missing.txt" } }] },
    `### Result\n\n| a | b |\n|-|-:|\n| ${"wide".repeat(40)} | 2 |\n\n\`\`\`sh\nls\n\`\`\``,
  ]);
  await app.expectAccessible();
  await app.ask("long".repeat(80));
  await expect(app.button("Copy the answer")).toBeVisible();
  await page.locator(".tool.failed summary").click();
  await app.expectAccessible();

  await page.emulateMedia({ colorScheme: "dark", reducedMotion: "reduce" });
  await page.setViewportSize({ width: 390, height: 800 });
  await app.button("Conversations").click();
  await app.button("中文").click();
  await app.expectAccessible();
  await page.keyboard.press("Escape");
  await expect(app.button("对话")).toBeFocused();
  await app.expectAccessible();
  const overflow = await page.locator(".scroller").evaluate((box) => box.scrollWidth - box.clientWidth);
  expect(overflow).toBe(0);
  await app.button(/^更换模型/).click();
  await app.expectAccessible();
});
