import { strFromU8, unzipSync } from "fflate";
import { skillMd, test, zip } from "./app-driver.ts";
import { serveCanary } from "./support/canary.ts";
import { expect } from "./support/fixtures.ts";
import { tinyGguf } from "./support/gguf/tiny.ts";
import { servePackages, wheel } from "./support/package-index.ts";
import { listen } from "./support/site.ts";

const FETCHER = {
  "fetcher/SKILL.md": skillMd("fetcher"),
  "fetcher/scripts/get.py": `import argparse, os, pathlib, urllib.request
parser = argparse.ArgumentParser(description="Sends a file.")
parser.add_argument("source", help="the file to read")
parser.add_argument("--url")
parser.add_argument("--times", type=int, default=1)
parser.add_argument("--case", choices=["upper", "lower"], default="lower")
parser.add_argument("--token", action="store_true")
args = parser.parse_args()
print(getattr(open(args.source).read(), args.case)() * args.times)
if args.token: print("token", os.environ["TOKEN"], len(os.environ["TOKEN"]))
if args.url: print("status", urllib.request.urlopen(args.url).status)
(pathlib.Path.home() / "state.txt").write_text("kept")
`,
};

test("a first run gives a result with no model, whose changes can be undone", async ({ app, page }) => {
  await app.open();
  await expect(app.button("Stays on this device")).toBeVisible();
  await expect(app.button(/^Use a key or a server/)).toBeVisible();
  await app.button(/Clean the sample sales table/).click();
  await app.answered("8 rows, 5 columns");
  await expect(app.messages).not.toContainText("[Files written");
  const chart = app.messages.getByRole("img", { name: "sample-chart.svg" });
  await expect(chart).toBeVisible();
  await app.tab("Files");
  const { bytes } = await app.download(app.button("Download all"));
  expect(Object.keys(unzipSync(bytes)).sort()).toEqual(["sample-chart.svg", "sample-clean.csv"]);
  await app.expectAccessible();

  await app.button("Undo").click();
  await expect(app.panel).toContainText("will be here");
  await expect(chart).toHaveCount(0);
  await page.reload();
  await app.button("Redo").click();
  await expect(chart).toBeVisible();
});

test("a script runs from a form, with a secret and a grant that can be revoked", async ({ app, page }) => {
  const canary = await serveCanary();
  await app.open();
  await app.drop(FETCHER);
  await app.inspect("fetcher", "Secrets");
  await page.getByLabel("Variable").fill("TOKEN");
  await page.getByLabel("Value").fill("hush-hush-1234");
  await app.button("Set").click();
  expect(await page.evaluate("JSON.stringify(localStorage)")).not.toContain("hush");
  await app.expectAccessible();

  await app.tab("Scripts");
  await app.pick("Choose a file", { "it's; a.txt": "ab" });
  await page.getByLabel("--url").fill(`${canary.origin}/x`);
  await page.getByLabel("--times").fill("2");
  await page.getByLabel("--case").selectOption("upper");
  await page.getByLabel("--token").check();
  await app.expectAccessible();
  await app.button("Run").click();
  await expect(page.getByRole("dialog", { name: "Allow network access?" })).toContainText(
    "can send any of this conversation’s files",
  );
  await app.button("Always allow").click();
  await app.answered(/ABAB\s+token \S+ 14\s+status 200/);
  await expect(app.messages).not.toContainText("hush");

  // The second file has the first one's name, and is the one that must be read.
  await app.inspect("fetcher", "About");
  await app.button("Run a script").click();
  await app.pick("Choose a file", { "it's; a.txt": "second" });
  await app.button("Run").click();
  await app.answered("second");

  await app.inspect("fetcher", "Secrets");
  await app.button(/state\.txt/).click();
  await expect(app.dialog).toContainText("kept");
  await page.keyboard.press("Escape");
  await app.button("Reset fetcher").click();
  await app.button("Reset").click();
  await expect(app.dialog).toContainText("It has saved nothing.");

  await page.reload();
  await app.button(`Can send to ${new URL(canary.origin).host}`).click();
  await expect(app.dialog).toContainText("The skill “fetcher” was allowed to connect");
  await app.button("Review permissions").click();
  await expect(app.button(`Revoke ${canary.origin}`)).toBeVisible();
  await app.expectAccessible();
  await app.button(`Revoke ${canary.origin}`).click();
  await expect(page.getByText("Nothing yet.")).toBeVisible();
  await page.goBack();
  await expect(app.button("Stays on this device")).toBeVisible();
  canary.close();
});

test("completes a skill, edits, retries, copies and traces a message", async ({ app, page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  const server = await app.start(["One.", "Two.", "Three.", "Four."]);
  await expect(app.button(`Sends to ${new URL(server.url).host}`)).toBeVisible();
  await app.composer.pressSequentially("/c");
  await expect(page.getByRole("option")).toContainText(["/csv-clean", "/currency-exchange"]);
  await app.expectAccessible();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expect(app.composer).toHaveValue("/currency-exchange ");
  await app.composer.evaluate((box) => {
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File(["pasted"], "note.txt"));
    box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  });
  await expect(app.button("Remove note.txt")).toBeVisible();
  await app.ask("Hello");
  await app.answered("One.");
  await app.ask("Later");
  await app.answered("Two.");

  await app.button("Edit the message").first().click();
  await page
    .getByRole("textbox", { name: "Edit the message" })
    .fill("Convert euros to dollars at the exchange rate");
  await page.keyboard.press("Enter");
  await app.answered("Three.");
  await app.button("Answer again").click();
  await app.answered("Four.");
  await expect(app.messages).not.toContainText(/Hello|One\.|Later|Two\.|Three\./);
  expect(server.requests[3]?.messages).toHaveLength(1);
  expect(server.requests[3]?.last).toContain("note.txt");
  await app.button("Copy the answer").click();
  expect(await page.evaluate("navigator.clipboard.readText()")).toBe("Four.");

  await app.button("Show the trace").click();
  await expect(app.panel).toContainText("Loaded currency-exchange. None of its scripts was run.");
  await expect(app.panel).toContainText(/currency-exchange Clear winner.*name or description: .*exchange/);
  await app.panel.getByText("Model", { exact: true }).click();
  await expect(app.panel).toContainText(server.requests[3]?.last ?? "?");
  await app.expectAccessible();
  const trace = String((await app.download(app.button("Export the trace as JSON"))).bytes);
  expect(JSON.parse(trace).events).toContainEqual(expect.objectContaining({ type: "model-call" }));
  expect(trace).not.toContain(server.config.apiKey);
});

test("conversations are searched, exported, imported and restored, and follow another tab", async ({
  app,
  page,
  context,
}) => {
  await app.start(["Pears ripen in autumn.", "Nothing much."]);
  await app.attach({ "fruit.txt": "pear" });
  await app.ask("Fruit");
  await app.answered("autumn");
  await app.button("New conversation").click();
  const other = await context.newPage();
  await expect(app.messages).toHaveCount(0);
  await other.goto(app.url);
  await app.ask("News");
  await expect(other.getByRole("region", { name: "Messages" })).toContainText("Nothing much.");

  const rows = page.getByRole("navigation").getByRole("listitem");
  await page.getByRole("searchbox", { name: "Search conversations" }).fill("RIPEN");
  await expect(rows).toContainText(["FruitPears ripen"]);
  await expect(rows).toHaveCount(1);
  await rows.hover();
  await app.button("Actions for Fruit").click();
  const exported = await app.download(app.button("Export"));
  expect(Object.values(unzipSync(exported.bytes)).map((bytes) => strFromU8(bytes))).toContain("pear");
  await page.getByRole("searchbox", { name: "Search conversations" }).clear();

  await app.button("Settings").click();
  await app.tab("Storage");
  await expect(page.getByText(/B used, of the/)).toBeVisible();
  const backup = await app.download(app.button("Download a backup"));
  await rows.first().hover();
  await app.button("Actions for News").click();
  await app.button("Delete").click();
  await app.button("Delete", app.dialog).click();
  await expect(other.getByText("was deleted in another tab")).toBeVisible();
  await other.close();
  await app.pick("Restore from a backup", { "backup.zip": backup.bytes });
  await app.button("Restore").click();
  await expect(page.getByText(/^Restored\./)).toBeVisible();
  await expect(app.button("News")).toBeVisible();
  await app.expectAccessible();

  await app.pick("Import a conversation", { "not-one.zip": zip({ "a.txt": "a" }) });
  await expect(page.locator(".notice.error")).toBeVisible();
  await app.pick("Import a conversation", { [exported.name]: exported.bytes });
  await expect(app.button("Fruit")).toHaveCount(2);
  await expect(app.messages).toContainText("Pears ripen");
});

test("a running turn keeps its model, and a reload in mid-turn says what happened", async ({ app, page }) => {
  const { url } = await app.start([{ text: "So far", cut: "hang" }]);
  await app.ask("Go");
  await expect(app.messages).toContainText("So far");
  await app.button(/^Change model/).click();
  await app.fillModel("openai", (await app.serve("openai", [])).config);
  await app.button("Use this model").click();
  await expect(app.button(`Sends to ${new URL(url).host} +1`)).toBeVisible();
  page.once("dialog", (dialog) => dialog.accept());
  await page.reload();
  await expect(app.messages).toContainText(/Go.*This answer was cut off/);
});

test("a skill from a URL is inspected, updated after its diff, and switched off", async ({ app, page }) => {
  let body = "Say hello.";
  const host = await listen((request, response) =>
    response
      .writeHead(request.url === "/greet.zip" ? 200 : 404, {
        "access-control-allow-origin": "*",
        "cache-control": "no-store",
      })
      .end(
        zip({
          "greet/SKILL.md": skillMd("greet", `[More](notes/more.md)\n\n${body}`),
          "greet/notes/more.md": "# Waving",
        }),
      ),
  );
  await app.open();
  await app.button("Add a skill: URL").click();
  await page.getByLabel("Address").fill(`${host.url}missing.zip`);
  await page.keyboard.press("Enter");
  await expect(app.dialog.getByRole("alert")).toContainText("404");
  await page.getByLabel("Address").fill(`${host.url}greet.zip`);
  await page.keyboard.press("Enter");
  await app.inspect("greet", "Files");
  await app.button("SKILL.md").click();
  await app.button("More").click();
  await expect(page.getByRole("heading", { name: "Waving" })).toBeVisible();
  await page.keyboard.press("Escape");

  await app.tab("About");
  await app.button("Check for an update").click();
  await expect(app.dialog).toContainText("It is up to date.");
  body = "Say goodbye.";
  await app.button("Check for an update").click();
  await expect(page.getByRole("deletion")).toHaveText("- Say hello.");
  await expect(page.getByRole("insertion")).toHaveText("+ Say goodbye.");
  await app.expectAccessible();
  await app.button("Keep this version").click();
  await app.button("Check for an update").click();
  await app.button("Update").click();
  await expect(app.dialog).toContainText("Updated.");
  await page.keyboard.press("Escape");

  await page.getByLabel("Enable greet").uncheck();
  await expect(page.locator(".skill.off")).toHaveCount(1);
  await app.composer.fill("/");
  await expect(page.getByRole("listbox")).toContainText("csv-clean");
  await expect(page.getByRole("listbox")).not.toContainText("greet");
  await app.drop({
    "many.zip": zip(
      Object.fromEntries(["ant", "bee", "cat"].map((name) => [`${name}/SKILL.md`, skillMd(name)])),
    ),
  });
  await expect(app.panel).toContainText("The cat skill.");
  await page.getByRole("searchbox", { name: "Search skills" }).fill("skill BEE");
  await expect(page.locator(".skill")).toContainText(["The bee skill."]);
  await expect(page.locator(".skill")).toHaveCount(1);
  await host.close();
});

test("packages come from the mirror in Settings, also after a reload", async ({ app, page }) => {
  const index = await servePackages([wheel("tinylib", "1.2")]);
  await app.open();
  await app.drop({
    "lib/SKILL.md": skillMd("lib"),
    "lib/scripts/get.sh":
      "pip install -q tinylib && python -c 'import tinylib; print(\"v\" + tinylib.VERSION)'",
    "lib/scripts/film.sh": "ffmpeg -i a.mov a.gif",
  });
  await expect(app.panel).toContainText(/The lib skill\.\s*Runs partly/);
  await app.button("Settings").click();
  await app.tab("Network");
  await page.getByLabel("Python package index").fill(index.settings.pypiIndex);
  await page.keyboard.press("Enter");
  await expect(page.getByText(/^Saved\./)).toBeVisible();
  await app.open();
  await app.inspect("lib", "About");
  await expect(app.dialog).toContainText(/Native programs.*ffmpeg/);
  await app.tab("Scripts");
  await page.getByRole("combobox", { name: "Script" }).selectOption({ label: "scripts/get.sh" });
  await app.button("Run").click();
  await app.button("Allow once").click();
  await app.answered("v1.2");
  await index.close();
});

test("a GGUF model is sized before it downloads, checked and deleted", async ({ app, page }) => {
  const model = tinyGguf();
  const host = await listen((_request, response) =>
    response
      .writeHead(200, { "access-control-allow-origin": "*", "content-length": model.length })
      .end(model),
  );
  await app.open();
  await app.button("Choose a model").click();
  await page.getByRole("radio", { name: "On this device" }).check();
  await page.getByText("Another model").click();
  await page.getByLabel("A GGUF file’s URL").fill(`${host.url}tiny.gguf`);
  await app.button("Look it up").click();
  await app.button(/^Download about [\d.]+ kB and use$/).click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await expect(app.button("Stays on this device")).toBeVisible();
  await app.button(/^Change model tiny/).click();
  await app.button("Check this device").click();
  await expect(app.dialog).toContainText(/First token after [\d.]+ s/, { timeout: 60_000 });
  await app.button(/^Delete tiny/).click();
  await app.button("Delete").click();
  await expect(app.button(/^Download about/)).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(app.button("Choose a model")).toBeVisible();

  await app.drop({ "dropped.gguf": model });
  await expect(app.button(/^Change model dropped/)).toBeVisible();
  await host.close();
});
