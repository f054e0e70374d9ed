/** The three ways to use Skilltab in a page. Each leaves `ask(text, file)` and `install(file)` on the window. */
import type { BrowserContext, Page } from "@playwright/test";
import type { ModelServer } from "../../tests/support/model-server.ts";
import type { Served } from "../../tests/support/site.ts";
import { UNTIL } from "../app/page.ts";
import { inPage, openBlank, startAgent } from "../harness.ts";

type Open = (profile: BrowserContext, site: Served, model: ModelServer["config"]) => Promise<Page>;

const json = JSON.stringify;

/** As a person would: paste the file, type, press Enter and wait for the answer. */
const BY_SCREEN = `${UNTIL}
  const all = (selector) => [...($("textarea")?.getRootNode().querySelectorAll(selector) ?? [])];
  await until(() => all("textarea")[0]);
  const paste = (file) => {
    const clipboardData = new DataTransfer();
    clipboardData.items.add(file);
    all("textarea")[0].dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
  };
  window.ask = async (text, file) => {
    const turns = all(".turn").length;
    paste(file);
    const [box] = all("textarea");
    box.value = text;
    box.dispatchEvent(new Event("input"));
    await until(() => all(".composer .chip")[0] && !all(".send")[0].disabled);
    box.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
    await until(() => all(".turn")[turns]?.querySelector(".answer-actions"));
  };
  window.install = async (file) => {
    const earlier = all(".notice.success");
    paste(file);
    await until(() => all(".notice.success").some((notice) => !earlier.includes(notice)));
  };`;

export const FACES: Record<string, Open> = {
  async library(profile, site, model) {
    const page = await openBlank(profile, site);
    await inPage(
      page,
      `${startAgent(site, json({ model, storage: "bench", skills: [`${site.url}skills/`] }))}
      window.ask = async (text, file) => { for await (const event of agent.send(text, { files: [file] })); };
      window.install = (file) => agent.skills.install(file);`,
    );
    return page;
  },
  async widget(profile, site, model) {
    const page = await openBlank(profile, site);
    await inPage(
      page,
      `await import("${site.url}widget.js");
      const settings = ${json({ model, storage: "bench", skills: `${site.url}skills/`, allowInstall: true })};
      document.body.append((window.widget = Object.assign(document.createElement("skill-tab"), settings)));
      ${BY_SCREEN}`,
    );
    return page;
  },
  async app(profile, site, model) {
    const page = await profile.newPage();
    const choice = json({ preset: "custom", ...model, contextTokens: 128_000 });
    await page.addInitScript(`if (self === top) localStorage.setItem("skilltab:model", ${json(choice)})`);
    await page.goto(site.url, { waitUntil: "commit" });
    await inPage(page, BY_SCREEN);
    return page;
  },
};
