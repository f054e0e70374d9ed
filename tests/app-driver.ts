import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import type { Locator, Page, TestInfo } from "@playwright/test";
import { strToU8, zipSync } from "fflate";
import { test as base, expect } from "./support/fixtures.ts";
import { type Format, type ModelServer, type Reply, serveModel } from "./support/model-server.ts";

const PRESET_OF = { openai: "custom", anthropic: "anthropic", google: "google" };

export function zip(files: Record<string, string>): Uint8Array {
  return zipSync(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, strToU8(text)])));
}

export function skillMd(name: string, body = "Do it."): string {
  return `---\nname: ${name}\ndescription: The ${name} skill.\n---\n${body}\n`;
}

/** Uses the app as a person does. */
export class App {
  readonly page: Page;
  readonly url: string;
  readonly servers: ModelServer[] = [];
  readonly #info: TestInfo;

  constructor(page: Page, url: string, info: TestInfo) {
    this.page = page;
    this.url = url;
    this.#info = info;
  }

  get composer(): Locator {
    return this.page.getByRole("textbox", { name: "Message", exact: true });
  }

  get messages(): Locator {
    return this.page.getByRole("region", { name: "Messages" });
  }

  get panel(): Locator {
    return this.page.getByRole("complementary").getByRole("tabpanel");
  }

  get dialog(): Locator {
    return this.page.getByRole("dialog").last();
  }

  tab(name: string): Promise<void> {
    return this.page.getByRole("tab", { name }).click();
  }

  /** Clicks, and gives what the browser then saves. */
  async download(button: Locator): Promise<{ name: string; bytes: Buffer }> {
    const [download] = await Promise.all([this.page.waitForEvent("download"), button.click()]);
    return { name: download.suggestedFilename(), bytes: await readFile(await download.path()) };
  }

  /** Waits until no turn is running. */
  async answered(text: string | RegExp): Promise<void> {
    await expect(this.messages).toContainText(text);
    await expect(this.button("Stop")).toHaveCount(0);
  }

  async attach(files: Record<string, string | Uint8Array>): Promise<void> {
    await this.button("Attach").click();
    await this.pick("Attach files", files);
  }

  async inspect(skill: string, tab: string): Promise<void> {
    await this.page.locator(".skill-main", { has: this.page.getByText(skill, { exact: true }) }).click();
    await this.dialog.getByRole("tab", { name: tab }).click();
  }

  button(name: string | RegExp, within: Page | Locator = this.page): Locator {
    return within.getByRole("button", { name, exact: true });
  }

  async open(): Promise<void> {
    await this.page.goto(this.url);
    await expect(this.composer).toBeVisible();
  }

  async serve(format: Format, replies: Reply[]): Promise<ModelServer> {
    const server = await serveModel(format, replies);
    this.servers.push(server);
    return server;
  }

  /** Fills in the open picker. */
  async fillModel(format: Format, config: ModelServer["config"]): Promise<void> {
    await this.page.getByRole("radio", { name: "Provider or server" }).check();
    await this.page.getByRole("combobox", { name: "Provider" }).selectOption(PRESET_OF[format]);
    await this.page.getByLabel("URL", { exact: true }).fill(config.baseURL);
    await this.page.getByLabel("API key").fill(config.apiKey);
    await this.page.getByRole("combobox", { name: "Model" }).fill(config.model);
  }

  /** Opens the app with a scripted model chosen. */
  async start(replies: Reply[], format: Format = "openai"): Promise<ModelServer> {
    const server = await this.serve(format, replies);
    await this.open();
    await this.button("Choose a model").click();
    await this.fillModel(format, server.config);
    await this.button("Use this model").click();
    return server;
  }

  async ask(text: string): Promise<void> {
    await this.composer.fill(text);
    await this.composer.press("Enter");
  }

  /** Puts files on disk and returns the path of each top-level file or folder. */
  async save(files: Record<string, string | Uint8Array>): Promise<string[]> {
    for (const [path, data] of Object.entries(files)) {
      await mkdir(dirname(this.#info.outputPath(path)), { recursive: true });
      await writeFile(this.#info.outputPath(path), data);
    }
    return [...new Set(Object.keys(files).map((path) => this.#info.outputPath(path.split("/")[0] ?? "")))];
  }

  /** A drop from the desktop, which unlike a synthetic event can carry folders. */
  async drop(files: Record<string, string | Uint8Array>): Promise<void> {
    const data = { items: [], files: await this.save(files), dragOperationsMask: 1 };
    const session = await this.page.context().newCDPSession(this.page);
    for (const type of ["dragEnter", "dragOver", "drop"] as const) {
      await session.send("Input.dispatchDragEvent", { type, x: 200, y: 300, data });
    }
  }

  async pick(button: string, files: Record<string, string | Uint8Array>): Promise<void> {
    const [chooser] = await Promise.all([this.page.waitForEvent("filechooser"), this.button(button).click()]);
    await chooser.setFiles(await this.save(files));
  }

  async expectAccessible(): Promise<void> {
    const { violations } = await new AxeBuilder({ page: this.page })
      .setLegacyMode()
      .options({ iframes: false })
      .analyze();
    expect(violations.map(({ id, nodes }) => [id, nodes.map(({ html }) => html)])).toEqual([]);
  }
}

export const test = base.extend<{ app: App }>({
  viewport: { width: 1440, height: 900 },
  locale: "en-US",
  serviceWorkers: "block",
  app: async ({ page, site }, use, info) => {
    const app = new App(page, site.url, info);
    const problems: string[] = [];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("request", (request) => {
      if (/^https?:\/\/(?!127\.0\.0\.1:)/.test(request.url())) problems.push(`Requested ${request.url()}`);
    });
    await use(app);
    await Promise.all(app.servers.map((server) => server.close()));
    expect(problems).toEqual([]);
  },
});
