import { App, test } from "./app-driver.ts";
import { expect } from "./support/fixtures.ts";

const skillMd = (description: string) =>
  `---\nname: shout\ndescription: ${description}\n---\n\nRun \`python scripts/shout.py <text>\` and show what it prints.\n`;
const REQUEST = "Convert this slogan to uppercase capitals";

test("a skill is written, mended, tested, exported, and used in a fresh profile", async ({
  app,
  page,
  browser,
  site,
}, info) => {
  test.slow();
  const checks = page.locator(".draft-checks");
  const editor = (path: string) => page.getByRole("textbox", { name: path, exact: true });
  const write = async (path: string, text: string, isNew = false) => {
    await app.button(isNew ? "New file" : path).click();
    if (isNew) {
      await app.dialog.getByLabel("Path").fill(path);
      await app.button("OK").click();
    }
    await editor(path).press("ControlOrMeta+a");
    await page.keyboard.insertText(text);
  };
  await app.open();
  await app.button("Studio").click();
  await page.getByLabel("Name", { exact: true }).fill("shout");
  await app.button("Create").click();

  await write("SKILL.md", skillMd("Helps with stuff."));
  await expect(checks).toContainText(/says too little.*SKILL.md:3/);
  await write("scripts/shout.py", "import sys\nprint(sys.argv[1].upper())\n", true);
  await write("evals/triggers.json", JSON.stringify([{ query: REQUEST, should_trigger: true }]));
  await write(
    "evals/smoke.json",
    JSON.stringify([{ name: "a word", command: "python scripts/shout.py hi", stdoutIncludes: ["HI"] }]),
    true,
  );
  await app.button("SKILL.md").click();
  await expect(editor("SKILL.md")).toBeVisible();

  await page.reload();
  await expect(editor("SKILL.md")).toContainText("Helps with stuff.");
  await app.button("Save").click();
  await app.tab("Triggers");
  await expect(checks.locator(".result", { hasText: REQUEST })).toContainText("Miss");
  await write(
    "SKILL.md",
    skillMd("Converts text to uppercase capitals. Use when asked to put a slogan or heading in capitals."),
  );
  await editor("SKILL.md").press("ControlOrMeta+s");
  await expect(checks.getByRole("status")).toContainText("100% hits");
  await app.expectAccessible();
  await page.screenshot({ path: info.outputPath("studio.png") });

  await app.tab("Tests");
  await expect(checks).toContainText("1 of 1 passed");
  await app.tab("Terminal");
  await page.getByLabel("Command").fill("python scripts/shout.py quiet");
  await app.button("Run").click();
  await expect(checks.getByRole("log")).toContainText("QUIET");
  const { name, bytes } = await app.download(app.button("Export .skill"));

  await app.tab("Versions");
  await checks.getByText("Version 2").click();
  await expect(checks.locator("del")).toContainText("Helps with stuff.");
  await expect(editor("SKILL.md"), "the diff's styles must not displace the editor's").toBeInViewport();
  await app.button("Restore version 2").click();
  await expect(editor("SKILL.md")).toContainText("Helps with stuff.");

  const profile = await browser.newContext();
  const fresh = new App(await profile.newPage(), site.url, info);
  const call = {
    name: "run_skill_script",
    input: { skill_name: "shout", script_name: "scripts/shout.py", args: ["buy now"] },
  };
  const model = await fresh.start([{ toolCalls: [call] }, (request) => `Here: ${request.last}`]);
  await fresh.drop({ [name]: bytes });
  await expect(fresh.panel).toContainText("uppercase capitals");
  await fresh.ask(REQUEST);
  await fresh.answered("Here: BUY NOW");
  await Promise.all([profile.close(), model.close()]);
});
