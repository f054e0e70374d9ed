import type { App } from "./app-driver.ts";
import { test } from "./app-driver.ts";
import { expect } from "./support/fixtures.ts";

const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);

/** One red page, with Chinese text in a font that is not embedded. Readers rebuild the missing index. */
const PDF = `%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 200 100]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>> endobj
4 0 obj <</Length 69>> stream
1 0 0 rg 0 0 200 100 re f 0 g BT /F 20 Tf 20 40 Td <4F60597D> Tj ET
endstream endobj
5 0 obj <</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<</Type/Font/Subtype/CIDFontType0
/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>/FontDescriptor<</FontName/STSong-Light/Flags 6>>>>]>> endobj
trailer <</Root 1 0 R>>`;

/** Puts the files in the workspace, and gives a function that previews one. */
async function withFiles(app: App, files: Record<string, string | Uint8Array>, answer = "Got them.") {
  await app.start([answer]);
  await app.attach(files);
  await app.ask("Here");
  await expect(app.button("Copy the answer")).toBeVisible();
  await app.tab("Files");
  return async (path: string) => {
    if (await app.dialog.isVisible()) await app.button("Close", app.dialog).click();
    await app.panel.getByTitle(path, { exact: true }).click();
    await expect(app.page.getByRole("dialog", { name: path })).toBeVisible();
  };
}

test("previews tables, JSON, code, Markdown, images and PDF", async ({ app, page }) => {
  const preview = await withFiles(
    app,
    {
      "a.csv": '\uFEFFname;amount\r\n"Lee; <b>Jo</b>";1,5\r\n\r\nKim;2\r\n',
      "a.json": '{"id":12345678901234567890,"list":[1.0]}',
      "a.py": "def f():\n    return '<i>'\n",
      "a.md": "# Report\n\n![Dot](a.png)",
      "a.png": PNG,
      "a.pdf": PDF,
      "cut.pdf": "%PDF-1.4",
      "a.bin": new Uint8Array([1, 0, 2]),
    },
    "See ![the dot](sandbox:/workspace/a.png)",
  );
  await expect(app.messages.getByRole("img", { name: "the dot" })).toHaveJSProperty("naturalWidth", 1);
  await preview("a.csv");
  await expect(app.dialog.getByRole("columnheader")).toHaveText(["name", "amount"]);
  await expect(app.dialog.getByRole("cell")).toHaveText(["Lee; <b>Jo</b>", "1,5", "Kim", "2"]);
  await app.expectAccessible();
  await preview("a.json");
  await expect(app.dialog.locator("pre")).toHaveText(
    '{\n  "id": 12345678901234567890,\n  "list": [\n    1.0\n  ]\n}',
  );
  await preview("a.py");
  await expect(app.dialog.locator(".hljs-string")).toHaveText("'<i>'");
  await preview("a.md");
  await expect(app.dialog.getByRole("img", { name: "Dot" })).toHaveJSProperty("naturalWidth", 1);
  await page.getByRole("radio", { name: "Source" }).check();
  await expect(app.dialog).toContainText("# Report");
  await preview("a.png");
  await expect(app.dialog.getByRole("img", { name: "a.png" })).toHaveJSProperty("naturalWidth", 1);
  await preview("a.pdf");
  await expect(app.dialog).toContainText("你好");
  const corner = await app.dialog
    .locator("canvas")
    .evaluate((canvas: HTMLCanvasElement) => [
      ...(canvas.getContext("2d")?.getImageData(2, 2, 1, 1).data ?? []),
    ]);
  expect(corner).toEqual([255, 0, 0, 255]);
  await preview("cut.pdf");
  await expect(app.dialog.getByRole("alert")).toBeVisible();
  await preview("a.bin");
  await expect(app.dialog).toContainText("no preview");
});
