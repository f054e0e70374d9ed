import { test as base, type Page } from "@playwright/test";
import { type Served, serveSite } from "./site.ts";

export { expect } from "@playwright/test";

/** Opens an empty page with the built library as `window.skilltab`. */
export async function openLibrary(page: Page, site: Served, query = "") {
  await page.goto(`${site.url}blank.html${query}`);
  await page.evaluate(`import("${site.url}skilltab.js").then((module) => { window.skilltab = module; })`);
}

export const test = base.extend<{ library: Page }, { site: Served }>({
  site: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const site = await serveSite();
      await use(site);
      await site.close();
    },
    { scope: "worker" },
  ],
  library: async ({ page, site }, use) => {
    await openLibrary(page, site);
    await use(page);
  },
});
