import { buffer } from "node:stream/consumers";
import { test as base, type Page } from "@playwright/test";
import { listen, type Served, serveSite } from "./site.ts";

export { expect } from "@playwright/test";

const SNAPSHOT_CACHE = "skilltab-python-snapshot";

/** Opens an empty page with the built library as `window.skilltab`. */
export async function openLibrary(page: Page, site: Served, query = "") {
  await page.goto(`${site.url}blank.html${query}`);
  await page.evaluate(`import("${site.url}skilltab.js").then((module) => { window.skilltab = module; })`);
}

export const test = base.extend<{ library: Page }, { site: Served; seedSnapshot: string }>({
  site: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const site = await serveSite();
      await use(site);
      await site.close();
    },
    { scope: "worker" },
  ],
  // Every test has an empty profile, and making Python's snapshot anew in each would take a third of the time.
  seedSnapshot: [
    async ({ browser, site }, use) => {
      const page = await browser.newPage();
      let snapshot: Buffer | undefined;
      const server = await listen(async (request, response) => {
        if (request.method === "POST") snapshot = await buffer(request);
        response
          .writeHead(200, { "access-control-allow-origin": "*" })
          .end(request.method === "GET" ? snapshot : "");
      });
      await openLibrary(page, site);
      const key = await page.evaluate(`(async () => {
        await skilltab.createAgent();
        for (;; await new Promise((resolve) => setTimeout(resolve, 100))) {
          const [request] = await (await caches.open("${SNAPSHOT_CACHE}")).keys();
          if (!request) continue;
          await fetch("${server.url}", { method: "POST", body: await (await caches.match(request)).arrayBuffer() });
          return request.url;
        }
      })()`);
      await page.close();
      await use(
        `fetch("${server.url}").then(async (reply) => (await caches.open("${SNAPSHOT_CACHE}")).put("${key}", new Response(await reply.arrayBuffer())))`,
      );
      await server.close();
    },
    { scope: "worker" },
  ],
  // A test tagged @cold starts as a first visit does.
  page: async ({ page, site, seedSnapshot }, use, { title }) => {
    if (!title.includes("@cold")) {
      await page.goto(`${site.url}blank.html`);
      await page.evaluate(seedSnapshot);
    }
    await use(page);
  },
  library: async ({ page, site }, use) => {
    await openLibrary(page, site);
    await use(page);
  },
});
