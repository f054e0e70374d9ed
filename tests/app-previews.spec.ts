import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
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

test("HTML and SVG reach neither the network nor the app, and scripts wait for a click", async ({
  app,
  page,
}) => {
  const reached: string[] = [];
  const canary = createServer((request, response) => response.end(String(reached.push(request.url ?? ""))));
  let connections = 0;
  canary.on("connection", () => connections++).on("upgrade", (_request, socket) => socket.destroy());
  await new Promise<void>((resolve) => canary.listen(0, "127.0.0.1", resolve));
  const at = `http://127.0.0.1:${(canary.address() as AddressInfo).port}`;
  const preview = await withFiles(app, {
    "page.html": `<link rel=preconnect href=${at}><link rel=stylesheet href=${at}/css><link rel=stylesheet href=look.css>
      <meta http-equiv=refresh content="0;url=${at}/refresh"><style>body{background:url(${at}/background)}</style>
      <h1>Still</h1><img src=${at}/img><img alt=dot src=./dot.png><iframe src=${at}/frame></iframe>
      <iframe srcdoc="&lt;link rel=preconnect href=${at}>"></iframe>
      <a href=${at}/link>Away</a><form action=${at}/form><button>Submit</button></form>
      <script>document.querySelector("h1").textContent = "Ran"</script>`,
    "app.html": `<h1>Still</h1><button onclick="location = '${at}/navigate'">Leave</button><script src=app.js></script>`,
    "app.js": `const tries = [() => fetch("${at}/fetch"), () => import("${at}/module"), () => top.localStorage.length, () => localStorage.length,
      () => { top.location = "${at}/top" }, () => { parent.location = "${at}/parent" }, () => open("${at}/popup").name];
      Promise.allSettled(tries.map(async (attempt) => attempt())).then((all) => {
        document.querySelector("h1").textContent = "Refused " + all.filter(({ status }) => status === "rejected").length;
      });`,
    "look.css": "h1 { color: rgb(1, 2, 3) }",
    "dot.png": PNG,
    "pic.svg": `<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40" onload="fetch('${at}/onload')"><image href="${at}/svg" width="9" height="9"/></svg>`,
  });
  const inner = app.dialog.frameLocator("iframe").frameLocator("iframe");
  await expect(app.messages.getByRole("img", { name: "pic.svg" })).toHaveAttribute("src", /^data:/);
  await preview("pic.svg");
  await expect(inner.locator("img")).toHaveJSProperty("naturalWidth", 40);
  await preview("page.html");
  await expect(inner.locator("h1")).toHaveCSS("color", "rgb(1, 2, 3)");
  await expect(inner.getByAltText("dot")).toHaveJSProperty("naturalWidth", 1);
  await inner.getByText("Away").click();
  await inner.getByText("Submit").click();
  await expect(inner.locator("h1")).toHaveText("Still");
  await preview("app.html");
  await expect(inner.locator("h1")).toHaveText("Still");
  expect(connections).toBe(0);

  await app.button("Run scripts").click();
  await expect(inner.locator("h1")).toHaveText("Refused 7");
  await inner.getByText("Leave").click();
  await expect(inner.getByText("Leave")).toHaveCount(0);
  // The canary does hear what is let through.
  await page.evaluate(`fetch("${at}/control", { mode: "no-cors" }).then(() => {})`);
  expect(reached).toEqual(["/control"]);
  canary.close().closeAllConnections();
});
