import { readFile } from "node:fs/promises";
import { gzipSync } from "node:zlib";
import AxeBuilder from "@axe-core/playwright";
import type { Locator, Page } from "@playwright/test";
import sirv from "sirv";
import type { SkillTab } from "../src/widget/index.ts";
import { App, skillMd } from "./app-driver.ts";
import { test as base, expect } from "./support/fixtures.ts";
import { tinyGguf } from "./support/gguf/tiny.ts";
import { type ModelServer, serveModel } from "./support/model-server.ts";
import { listen } from "./support/site.ts";
import { ask, call, echo, giveModel, messages, runScript, snippet } from "./widget-driver.ts";

const DIST = process.env.SKILLTAB_DIST ?? "dist";
const HOSTILE_CSS = `html { font-size: 3px !important; direction: rtl; }
  body * { color: red !important; font: italic 40px/0 cursive !important; letter-spacing: 9px !important;
    text-transform: uppercase !important; --paper: red; --ink: red; --rem: 1px; }
  div, button, textarea, section, svg, header, dialog, .shell { display: none !important; }
  iframe { display: block !important; }
  skill-tab[launcher] { opacity: 0 !important; transform: scale(0) !important; }`;

interface Host {
  /** Opens a page on an origin of its own, which loads the widget from the site's. */
  open(body: string, options?: { csp?: string; css?: string }): Promise<Locator>;
  url: string;
  model: ModelServer;
  /** The `skilltab-error` messages so far. */
  errors: string[];
  /** The policy that docs/widget.md gives. */
  csp: string;
}

const test = base.extend<{ host: Host }>({
  host: async ({ page, site }, use) => {
    const model = await serveModel("openai");
    const served = { body: "", csp: "", css: "" };
    const built = sirv(DIST, { dev: true });
    const examples = sirv("examples", { dev: true });
    const server = await listen((request, response) => {
      const [, top = "", ...rest] = (request.url ?? "").split("/");
      const folder = { dist: built, skilltab: built, examples }[top];
      if (folder) return folder(Object.assign(request, { url: `/${rest.join("/")}` }), response);
      if (top === "host.css") return response.writeHead(200, { "content-type": "text/css" }).end(served.css);
      response.writeHead(200, {
        "content-type": "text/html",
        ...(served.csp && { "content-security-policy": served.csp }),
      });
      response.end(`<!doctype html><html lang="en"><meta charset="utf-8"><title>Host</title>
        <link rel="stylesheet" href="/host.css"><body>${served.body}`);
    });
    const errors: string[] = [];
    const thrown: string[] = [];
    page.on("console", (line) => line.text().startsWith("<skill-tab>") && errors.push(line.text()));
    // Firefox's `pageerror` also has a policy's violations and the sandbox's noise, which the page never sees.
    page.on("console", (line) => line.text().startsWith("Uncaught:") && thrown.push(line.text()));
    await page.addInitScript(() => {
      if (window !== top) return;
      addEventListener("error", ({ message }) => console.log(`Uncaught: ${message}`));
      addEventListener("unhandledrejection", ({ reason }) => console.log(`Uncaught: ${reason}`));
    });
    const csp = (await snippet("docs/widget.md", "text"))
      .replaceAll("https://cdn.example", new URL(site.url).origin)
      .replaceAll("https://llm.example", new URL(model.url).origin)
      .replace(/\s+/g, " ")
      .trim();
    await use({
      url: server.url,
      model,
      errors,
      csp,
      async open(body, { csp = "", css = "" } = {}) {
        const script = body.includes("<script")
          ? ""
          : `<script type="module" src="${site.url}widget.js"></script>`;
        Object.assign(served, { body: script + body, csp, css });
        await page.goto(server.url);
        return page.locator("skill-tab");
      },
    });
    await Promise.all([server.close(), model.close()]);
    expect(thrown).toEqual([]);
  },
});

const launcher = (page: Page) => page.getByRole("button", { name: "Assistant" });
const styleOf = (element: Locator, ...names: string[]) =>
  element.evaluate(
    (node, names) => names.map((name) => getComputedStyle(node).getPropertyValue(name)),
    names,
  );

test("does a job on another origin, under hostile CSS and the documented CSP @firefox", async ({
  page,
  site,
  host,
}) => {
  const { model } = host;
  const widget = await host.open(
    `<h1>Host</h1><skill-tab launcher skills="${site.url}skills/" model="scripted" base-url="${model.config.baseURL}"
      greeting="Hello <b>there</b>" theme="light"></skill-tab>`,
    { csp: `${host.csp} style-src 'self';`, css: HOSTILE_CSS },
  );
  await widget.evaluate((element: SkillTab, key) => {
    // biome-ignore lint/suspicious/noDocumentCookie: it works in every browser under test.
    document.cookie = "session=host-secret";
    localStorage.setItem("token", "host-secret");
    document.addEventListener("keydown", () => (document.title = "A key reached the page"));
    element.fetch = (url, init) =>
      fetch(url, {
        ...init,
        headers: { "content-type": "application/json", authorization: `Bearer ${key}` },
      });
    // So many files are unpacked in a worker.
    const files = Object.fromEntries(Array.from({ length: 70 }, (_, n) => [`notes/${n}.txt`, `${n}`]));
    const pry = `import js
for name in ("document", "localStorage", "parent"): print(name, hasattr(js, name))
print("origin", js.origin)`;
    element.skills = [
      element.skills as string,
      {
        name: "pry",
        description: 'Looks: "around"',
        instructions: "Run it.",
        files: { ...files, "scripts/pry.py": pry },
      },
    ];
  }, model.config.apiKey);

  await launcher(page).click();
  await expect(page.getByRole("heading", { name: "Hello <b>there</b>" })).toBeVisible();
  const lead = page.getByRole("heading", { name: "New conversation" });
  const names = ["color", "font-size", "font-style", "letter-spacing", "text-transform", "direction"];
  expect(await styleOf(lead, ...names)).toEqual([
    "rgb(32, 38, 34)",
    "14px",
    "normal",
    expect.not.stringContaining("9px"),
    "none",
    "ltr",
  ]);
  expect(
    await page.evaluate(() => [document.styleSheets.length, document.adoptedStyleSheets.length]),
  ).toEqual([1, 0]);
  await expect(page.getByRole("button", { name: /model/i })).toHaveCount(0);

  model.script(runScript("meeting-notes", "scripts/notes.py", "call.txt"), echo);
  await widget.evaluate((element: SkillTab) =>
    element.attach({ "call.txt": "Tom: I'll fix the Safari tests by Thursday." }),
  );
  await ask(page, "Who does what?");
  await expect(messages(page)).toContainText("call-notes.md", { timeout: 60_000 });
  await expect(page.getByRole("button", { name: "Send", exact: true })).toBeVisible();
  expect(model.requests.at(-1)?.last).toContain("Safari tests");

  model.script(runScript("pry", "scripts/pry.py"), echo);
  const { text } = await widget.evaluate((element: SkillTab) => element.send("Look around"));
  expect(text).toMatch(/document False\s+localStorage False\s+parent False\s+origin null/);

  // A script's request goes through a frame of its own.
  model.script(call("bash", { command: `curl -sS ${site.url}icon.svg` }), "Fetched.");
  await ask(page, "Fetch the icon");
  await page.getByRole("button", { name: "Allow once" }).click();
  await expect(messages(page)).toContainText("Fetched.");
  expect(model.requests.at(-1)?.last).toContain("<svg");
  await expect(page.locator("iframe")).toBeHidden();
  expect(await page.title()).toBe("Host");
  expect(host.errors).toEqual([]);
});

/** A change to the documented policy, and what the error then says. OWN and LLM stand for the two origins. */
const LACKS: [part: string, instead: string, says: string][] = [
  ["frame-src OWN;", "", "Add OWN to its frame-src"],
  ["connect-src OWN", "connect-src", "Add OWN to its connect-src"],
  [" LLM;", ";", "Add LLM to its connect-src"],
  ["worker-src blob:", "worker-src", "needs worker-src blob: OWN"],
  ["worker-src blob: OWN", "worker-src blob:", "it needs worker-src blob: OWN"],
  ["img-src", "require-trusted-types-for 'script'; img-src", "must not have require-trusted-types-for"],
];

for (const [part, instead, says] of LACKS) {
  test(`a policy with "${instead}" for "${part}" is told: ${says} @firefox`, async ({ site, host }) => {
    const real = (text: string) =>
      text.replace("OWN", new URL(site.url).origin).replace("LLM", new URL(host.model.url).origin);
    const widget = await host.open("<skill-tab launcher></skill-tab>", {
      csp: host.csp.replace(real(part), instead),
    });
    await widget.evaluate((element: SkillTab, model) => {
      const files = { "large.txt": "x".repeat(2 ** 21) };
      element.skills = [{ name: "large", description: "Needs a worker.", instructions: "", files }];
      element.model = model;
      element.show();
      element.send("Hello").catch(() => {});
    }, host.model.config);
    await expect(widget.getByText(real(says)).first()).toBeVisible();
    expect(host.errors.join()).toContain(real(says));
  });
}

test("needs no host in script-src under a nonce", async ({ page, site, host }) => {
  const widget = await host.open(
    `<script type="module" nonce="n0nce" src="${site.url}widget.js"></script><skill-tab></skill-tab>`,
    {
      csp: host.csp.replace(/script-src [^;]+/, "script-src 'nonce-n0nce' 'strict-dynamic'"),
    },
  );
  await giveModel(widget, host.model);
  host.model.script(call("execute_python", { code: "print(6 * 7)" }), echo);
  await ask(page, "Multiply");
  await expect(messages(page)).toContainText("42");
  expect(host.errors).toEqual([]);
});

test("the README's tag costs under 10 kB until it is opened", async ({ page, host }) => {
  const loaded: string[] = [];
  page.on("request", (request) => loaded.push(...request.url().split("/skilltab/").slice(1)));
  await host.open(await snippet("README.md", "html"));
  await expect(launcher(page)).toBeVisible();
  await page.waitForLoadState("networkidle");
  const sizes = await Promise.all(
    loaded.map(async (path) => gzipSync(await readFile(`${DIST}/${path}`)).length),
  );
  expect(loaded).toContain("widget.js");
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(10_000);

  await launcher(page).click();
  await expect(page.getByRole("textbox", { name: "Message" })).toBeFocused();
  await expect(page.getByRole("button", { name: "Choose a model" })).toBeVisible();
  await expect(page.getByRole("button", { name: /csv-clean/ })).toBeVisible();
  const { violations } = await new AxeBuilder({ page })
    .setLegacyMode()
    .options({ iframes: false })
    .include("skill-tab")
    .analyze();
  expect(violations.map(({ id }) => id)).toEqual([]);
  await page.keyboard.type("/");
  await expect(page.getByRole("listbox")).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(page.getByRole("textbox"), "Escape closes the list first").toBeFocused();
  await page.keyboard.press("Escape");
  await expect(launcher(page)).toBeFocused();
  await expect(page.getByRole("textbox")).toBeHidden();
});

test("the plain example hands a file in and takes the result out", async ({ page, host }) => {
  await page.goto(`${host.url}examples/html/`);
  await giveModel(page.locator("skill-tab"), host.model);
  host.model.script(call("get_today"), runScript("meeting-notes", "scripts/notes.py", "call.txt"), "Done.");
  await page.getByRole("button", { name: "Attach the sample transcript" }).click();
  await expect(page.getByText("call.txt")).toBeVisible();
  await ask(page, "Who does what?");
  const saving = page.waitForEvent("download");
  await page.getByRole("list", { name: "Results" }).getByRole("link", { name: "call-notes.md" }).click();
  expect(await readFile(await (await saving).path(), "utf8")).toContain("March 16");
  expect(host.model.requests[1]?.last).toMatch(/\d{4}$/);
  expect(await styleOf(page.locator(".send"), "--accent")).toEqual(["#4338ca"]);
});

test("two widgets share nothing, and a removed one frees its sandbox", async ({ page, host }) => {
  const widgets = await host.open(
    '<skill-tab storage="kept"></skill-tab><skill-tab lang="zh" theme="dark"></skill-tab>',
    {
      css: "skill-tab { height: 340px } ::part(question) { outline-width: 7px; outline-style: solid }",
    },
  );
  const [first, second] = [widgets.first(), widgets.last()];
  await giveModel(first, host.model);
  host.model.script(call("write_file", { path: "mine.txt", content: "1" }), "Written.");
  await ask(first, "Write it");
  await expect(messages(first)).toContainText("Written.");
  expect(await styleOf(first.locator(".bubble"), "outline-width")).toEqual(["7px"]);
  await expect(second.locator(".shell")).toHaveAttribute("lang", "zh-CN");
  await expect(second.locator(".shell")).toHaveAttribute("data-theme", "dark");
  expect(await second.evaluate((element: SkillTab) => element.getFiles())).toEqual([]);
  await expect(second.evaluate((element: SkillTab) => element.send("Hi"))).rejects.toThrow("no model");

  await expect(page.locator("iframe")).toHaveCount(2);
  await first.evaluate((element) => element.parentElement?.prepend(element));
  await second.evaluate((element) => element.remove());
  await expect(page.locator("iframe")).toHaveCount(1);
  await expect(messages(first)).toContainText("Written.");
  await first.evaluate((element) => element.remove());
  await expect(page.locator("iframe")).toHaveCount(0);
  await expect.poll(() => page.workers().length).toBe(0);

  await page.reload();
  await expect(messages(first)).toContainText("Written.");
  await expect(second.getByText("Written.")).toHaveCount(0);
});

test("approvals go to the page, then the visitor, and a change of options loses nothing", async ({
  page,
  host,
}, info) => {
  const { model } = host;
  const widget = await host.open('<skill-tab approvals="deny"></skill-tab>');
  const app = new App(page, host.url, info);
  await widget.evaluate((element: SkillTab) => {
    element.tools = [
      {
        name: "pay",
        description: "Pays.",
        inputSchema: { type: "object" },
        needsApproval: true,
        execute: () => "Paid.",
      },
    ];
  });
  await giveModel(widget, model);
  const pay = async () => {
    model.script(call("pay"), echo);
    return (await widget.evaluate((element: SkillTab) => element.send("Pay"))).text;
  };
  const skillNames = () =>
    widget.evaluate(async (element: SkillTab) =>
      (await (await element.getAgent()).skills.list()).map(({ name }) => name),
    );
  await app.composer.fill("Half a thought");
  expect(await pay()).not.toBe("Paid.");
  await widget.evaluate((element: SkillTab) => void Object.assign(element, { approve: () => "once" }));
  expect(await pay()).toBe("Paid.");
  await widget.evaluate(
    (element: SkillTab) => void Object.assign(element, { approve: () => undefined, approvals: "ask" }),
  );
  expect((await Promise.all([pay(), app.button("Allow once").click()]))[0]).toBe("Paid.");

  await app.drop({ "first/SKILL.md": skillMd("first") });
  await expect(app.button("Remove first")).toBeVisible();
  expect(await skillNames()).toEqual([]);
  await widget.evaluate((element: SkillTab) => {
    element.allowInstall = true;
    return element.getAgent().then(() => {});
  });
  await app.drop({ "second/SKILL.md": skillMd("second") });
  await expect.poll(skillNames).toEqual(["second"]);

  await widget.evaluate((element) => element.setAttribute("instructions", "Answer in verse."));
  model.script("Roses are red.");
  await widget.evaluate((element: SkillTab) => element.send("Again"));
  expect(JSON.stringify(model.requests.at(-1)?.body)).toMatch(/Answer in verse\..*Paid\./);
  expect(await skillNames()).toEqual(["second"]);
  await expect(app.composer).toHaveValue("Half a thought");
  await expect(app.button("Remove first")).toBeVisible();
  expect(host.errors).toEqual([]);
});

test("a local model of the page's waits for the visitor's click", async ({ page, host }) => {
  const weights = await tinyGguf();
  let downloads = 0;
  const store = await listen(({ method, headers }, response) => {
    if (method === "GET" && !headers.range) downloads++;
    response
      .writeHead(200, { "access-control-allow-origin": "*", "content-length": weights.length })
      .end(weights);
  });
  const csp = host.csp
    .replace("script-src", "script-src 'wasm-unsafe-eval'")
    .replace("connect-src", `connect-src ${store.url}`);
  const widget = await host.open(`<skill-tab provider="gguf" model="${store.url}tiny.gguf"></skill-tab>`, {
    csp,
  });
  const offer = page.getByRole("button", { name: /tiny/ });
  await expect(offer).toBeVisible();
  expect(downloads).toBe(0);
  await offer.click();
  await expect(page.getByRole("button", { name: /Change model.*tiny/ })).toBeVisible();
  const { reason } = await widget.evaluate(async (element: SkillTab) => {
    element.addEventListener("skilltab-event", ({ detail }) => detail.type === "text" && element.stop());
    return element.send("Hello");
  });
  expect(reason).toBe("aborted");
  await store.close();
});

test("says what is wrong with its attributes, and recovers", async ({ page, site, host }) => {
  const widget =
    await host.open(`<script>document.addEventListener("skilltab-error", ({ detail }) => document.title = detail.code)</script>
    <skill-tab provider="opnai" model="m" skills="/dist/missing/"></skill-tab>
    <script>document.querySelector("skill-tab").greeting = "Set early"</script>
    <script type="module" src="${site.url}widget.js"></script><script type="module" src="${site.url}widget.js?again"></script>`);
  await expect(widget.getByText('provider="opnai" is not one of: openai-compatible')).toBeVisible();
  await expect(page).toHaveTitle("bad-attribute");
  await widget.evaluate((element) => ["provider", "model"].map((name) => element.removeAttribute(name)));
  await expect(page.getByRole("heading", { name: "Set early" })).toBeVisible();
  await expect(widget.getByText(/missing\/index\.json/)).toBeVisible();
});
