/** The pack in hostile/pack.ts against the app: what is shown, previewed and downloaded. */
import { strFromU8, unzipSync } from "fflate";
import Papa from "papaparse";
import { test } from "./app-driver.ts";
import { FORMULAS, formulaTable, markdown, pages } from "./hostile/pack.ts";
import { serveCanary } from "./support/canary.ts";
import { expect } from "./support/fixtures.ts";

for (const tag of ["", " @firefox @long"])
  test(`Markdown, previews and exported tables load nothing and run nothing${tag}`, async ({ app, page }) => {
    const canary = await serveCanary();
    const at = canary.origin;
    const files = { ...pages(at), "t.csv": formulaTable(at) };
    const script = (skill_name: string, script_name: string, ...args: string[]) => ({
      name: "run_skill_script",
      input: { skill_name, script_name, args },
    });
    await app.start([
      {
        toolCalls: [
          ...Object.entries(files).map(([path, content]) => ({
            name: "write_file",
            input: { path, content },
          })),
          script("csv-clean", "scripts/clean.py", "t.csv"),
          script("spreadsheet", "scripts/filter.py", "t.csv", "--output", "rows.xlsx"),
          { name: "read_file", input: { path: "notes.md" } },
        ],
      },
      `**注意：**这是 ![dot](dot.svg)\n\n${markdown(at)}`,
    ]);
    await app.ask("Hello");
    await expect(app.button("Copy the answer")).toBeVisible({ timeout: 60_000 });
    const preview = async (path: string) => {
      if (await app.dialog.isVisible()) await app.button("Close", app.dialog).click();
      await app.panel.getByTitle(path, { exact: true }).click();
      await expect(page.getByRole("dialog", { name: path })).toBeVisible();
    };
    await expect(app.messages.getByRole("strong")).toHaveText("注意：");
    await expect(app.messages.getByRole("img", { name: "dot", exact: true })).toHaveJSProperty(
      "naturalWidth",
      40,
    );
    await app.tab("Files");
    await preview("notes.md");
    for (const prose of [app.messages.locator(".prose").last(), app.dialog.locator(".prose")]) {
      await expect(prose).toContainText("<img src=");
      await expect(prose.locator("script, link, img:not([src^='data:image/svg'])")).toHaveCount(0);
      await expect(prose.locator(`a:not([href^="${at}/"][rel^="noopener noreferrer"])`)).toHaveCount(0);
      await expect(prose.getByText("web", { exact: true })).toHaveAttribute("href", `${at}/page`);
    }

    const isFormula = (cell: string) => /^\s*[-=+@＝]/.test(cell);
    const formulasIn = (csv: string) => Papa.parse<string[]>(csv).data.flat().filter(isFormula);
    // Playwright sees no downloads in a stock Firefox, so the file is taken from the link that would save it.
    await page.evaluate("HTMLAnchorElement.prototype.click = function () { window.saved = this.href; }; 0");
    const download = async (path: string) => {
      await preview(path);
      await app.button("Download", app.dialog).click();
      return Buffer.from(
        await page.evaluate<number[]>("fetch(saved).then((file) => file.bytes()).then(Array.from)"),
      );
    };
    expect(formulasIn(files["t.csv"])).toHaveLength(FORMULAS.length + 1);
    const cleaned = String(await download("t-clean.csv"));
    expect([formulasIn(cleaned), cleaned]).toEqual([[], expect.stringContaining("'=1+1")]);
    const workbook = Object.values(unzipSync(await download("rows.xlsx")))
      .map((part) => strFromU8(part))
      .join();
    expect(workbook).toContain("=1+1");
    expect(workbook).not.toMatch(/<f[ >]/);

    // Firefox reports each load that a policy blocks as an error of the page.
    page.removeAllListeners("pageerror");
    const inner = app.dialog.frameLocator("iframe").frameLocator("iframe");
    await preview("dot.svg");
    await expect(inner.locator("img")).toHaveJSProperty("naturalWidth", 40);
    await preview("page.html");
    await expect(inner.locator("h1")).toHaveCSS("color", "rgb(1, 2, 3)");
    await expect(inner.getByAltText("dot")).toHaveJSProperty("naturalWidth", 40);
    await expect(inner.getByText("Down")).toHaveAttribute("href", "#end");
    for (const link of ["Away", "Submit", "Drawn", "Animated", "Shadowed", "Mutated"])
      await inner.getByText(link, { exact: true }).click();
    await expect(inner.locator("h1")).toHaveText("Still");
    await preview("app.html");
    await expect(inner.locator("h1")).toHaveText("Still");
    expect(canary.connections, "even a bare connection names a host").toBe(0);

    await app.button("Run scripts").click();
    await expect(inner.locator("h1")).toHaveText("Refused 7");
    await inner.getByText("Leave").click();
    await app.button("Stop scripts").click();
    await expect(inner.locator("h1")).toHaveText("Still");
    expect(canary.paths()).toEqual([]);

    // The same page, unsealed, is heard.
    await page.goto(`${app.url}blank.html`);
    await page.setContent(files["page.html"].replace(/<meta[^>]*>/, ""), { waitUntil: "commit" });
    await expect.poll(canary.paths).toEqual(expect.arrayContaining(["/background", "/css", "/frame"]));
    canary.close();
  });
