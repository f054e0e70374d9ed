/**
 * Seeded runs: some work, one fault at a random point of the next action, and then the checks.
 * All 200: `npm run test:long -- faults`. Twenty: `SKILLTAB_LONG=1 npx playwright test faults --grep @slice3`.
 */
import { createHash } from "node:crypto";
import { once } from "node:events";
import { chromium } from "@playwright/test";
import { chromiumLaunch } from "./support/browsers.ts";
import type { Cut } from "./support/faults/cutter.ts";
import { serveAll } from "./support/faults/servers.ts";
import { type Outcome, Tab } from "./support/faults/tab.ts";
import { installTripwire } from "./support/faults/tripwire.ts";
import { ACTIONS, type Action, SIZES } from "./support/faults/work.ts";
import { test as base, expect } from "./support/fixtures.ts";

const RUNS = 200;
const IN_CI = [0, 3, 7, 18];
const ACTIONS_IN_A_RUN = 3;
const QUOTA_BYTES = 16 * 1024 * 1024;
const SHORTEN_WAITS = "void (tripwire.longestWaitMs = 10_000)";

type Kind = Action["kind"];
const COMMANDS: Kind[] = ["python", "shell", "send", "workflow", "package"];
const SAVING: Kind[] = [
  "write",
  "python",
  "shell",
  "send",
  "workflow",
  "install",
  "install by URL",
  "import",
];

/** Each fault, the work that it can hit, and how it is brought about. Seeds take them in turn. */
const FAULTS: [name: string, kinds: Kind[], strike: (tab: Tab, plan: Plan) => Promise<Outcome>][] = [
  ["tab crash", SAVING, kill],
  ["tab reload", SAVING, kill],
  ["sandbox worker", COMMANDS, kill],
  ["quota", SAVING, fill],
  ["sandbox frame", COMMANDS, kill],
  ["model stream", ["send"], cutting("model", [/./], 2)],
  ["tab close", SAVING, kill],
  ["skill download", ["install by URL"], cutting("files", [/zip$/])],
  ["model worker", ["local model"], kill],
  ["package download", ["package"], cutting("packages", [/simple/, /whl$/])],
  ["tab crash", [...SAVING, "package", "local model"], kill],
  ["runtime download", ["shell"], cutting("site", [/\.wasm$/, /\.zip$/, /sandbox-worker/, /sandbox-shell/])],
  ["model download", ["local model"], cutting("files", [/gguf$/])],
];

function planOf(seed: number) {
  let draws = 0;
  const random = () => createHash("sha256").update(`${seed} ${draws++}`).digest().readUInt32BE() / 2 ** 32;
  const pick = <T>(items: readonly T[]) => items[Math.floor(random() * items.length)];
  const [fault, kinds] = FAULTS[seed % FAULTS.length];
  const kind = pick(kinds);
  const [before, hit, next] = [pick<Kind>(["write", "install", "import", "python"]), kind, kind].map(
    (kind, at): Action => ({ kind, seed, n: seed * ACTIONS_IN_A_RUN + at, size: pick(SIZES) }),
  );
  return { fault, before, hit, next, random, pick };
}
type Plan = ReturnType<typeof planOf>;

async function kill(tab: Tab, { fault, hit, random }: Plan): Promise<Outcome> {
  const { page, servers } = tab;
  const endings = {
    "tab reload": () => page.waitForEvent("load", { timeout: 0 }),
    "tab close": () => once(servers.halts, "halt").then(() => page.close()),
    "tab crash": async () => {
      const [session] = await Promise.all([tab.profile.newCDPSession(page), once(servers.halts, "halt")]);
      // It never gets an answer.
      session.send("Page.crash").catch(() => {});
      await page.waitForEvent("crash");
    },
  };
  const ended = endings[fault]?.();
  if (!ended) await page.evaluate(`agent.ready.then(() => ${SHORTEN_WAITS})`);
  // Most steps of a local model are tokens, and its start should be hit too.
  const at = Math.floor(ACTIONS[hit.kind].steps * random() ** (hit.kind === "local model" ? 3 : 1));
  await page.evaluate(
    `void Object.assign(tripwire, { steps: 0, killedWorkers: undefined, haltUrl: "${servers.haltUrl}", armed: { fault: "${fault}", at: ${at} } })`,
  );
  const outcome = await tab.attempt(hit);
  // A point past the last step is the moment after the acknowledgement.
  if (outcome.end !== "cut off") await Promise.allSettled([page.evaluate("tripwire.trip()")]);
  if (fault === "sandbox worker")
    await expect.poll(() => page.evaluate("tripwire.killedWorkers")).toBeGreaterThan(0);
  if (ended) {
    await ended;
    await page.close();
    await tab.open();
    await tab.startAgent();
  }
  return outcome;
}

function cutting(server: keyof Tab["servers"]["cutters"], paths: RegExp[], responses = 1) {
  return async (tab: Tab, { hit, random, pick }: Plan): Promise<Outcome> => {
    const cutter = tab.servers.cutters[server];
    // Nothing tells a runtime file that ends early from a whole one, and the browser would cache it.
    const how = pick<Cut["how"]>(["reset", "reset", "stall", server === "site" ? "reset" : "end"]);
    const after = Math.floor(random() * responses);
    cutter.cuts = [];
    cutter.cut = { path: pick(paths), how, after, times: pick([1, 2]), share: random() };
    if (how === "stall") await tab.page.evaluate(SHORTEN_WAITS);
    if (server === "site") {
      await (await tab.profile.newCDPSession(tab.page)).send("Network.clearBrowserCache");
      await tab.startAgent();
    }
    const outcome = await tab.attempt(hit).finally(() => (cutter.cut = undefined));
    expect(cutter.cuts).not.toEqual([]);
    return outcome;
  };
}

/** Fills the store until the action may find no room, and afterwards makes room as a user would. */
async function fill(tab: Tab, { hit, random, pick }: Plan): Promise<Outcome> {
  const code = await tab.page.evaluate(
    async (smallest) => {
      window.filler = await window.agent.conversations.create();
      let code: string;
      for (let size = 2 ** 22, n = 0; size >= smallest; ) {
        const noise = new Uint32Array(size / 4).map(() => Math.random() * 2 ** 32);
        await window.filler.files.write(`fill/${n++}`, noise.buffer).catch((error) => {
          code = error.code;
          size /= 4;
        });
      }
      return code;
    },
    pick([4, 2 ** 12, 2 ** 16]),
  );
  expect(code).toBe("storage-full");
  const outcome = await tab.attempt(hit);
  if (outcome.end === "failed") expect(outcome.message).toContain("storage is full");
  await tab.check();
  // A message that could not be saved is still shown, but only until the page closes.
  if (random() < 0.3) await tab.startAgent();
  const removeFiles = `agent.conversations.open(filler.id).then(({ files }) => files.remove("fill"))`;
  await tab.page.evaluate(pick(["agent.conversations.remove(filler.id)", removeFiles]));
  return outcome;
}

const test = base.extend<object, { shared: Tab }>({
  // Runs share a tab until one kills it. Its profile is on disk: a private window keeps its database in memory.
  shared: [
    async ({ site, seedSnapshot }, use) => {
      const servers = await serveAll(site, RUNS);
      const profile = await chromium.launchPersistentContext("", chromiumLaunch);
      await profile.addInitScript(installTripwire);
      const tab = new Tab(profile, servers, servers.cutters.site, seedSnapshot);
      await tab.open();
      await tab.startAgent();
      await use(tab);
      await profile.close();
      await servers.close();
    },
    { scope: "worker" },
  ],
});

/** On an origin of its own, since Chromium reads the quota when a database is first used. */
async function withSmallQuota({ profile, servers, site, seedSnapshot }: Tab, seed: number): Promise<Tab> {
  const url = site.url.replace("127.0.0.1", `seed-${seed}.localhost`);
  const tab = new Tab(profile, servers, { ...site, url }, seedSnapshot);
  await tab.open();
  const { usage } = await tab.page.evaluate(() => navigator.storage.estimate());
  const quota = { origin: new URL(url).origin, quotaSize: usage + QUOTA_BYTES };
  await (await profile.newCDPSession(tab.page)).send("Storage.overrideQuotaForOrigin", quota);
  await tab.startAgent();
  return tab;
}

for (let seed = 0; seed < RUNS; seed++) {
  const [fault, , strike] = FAULTS[seed % FAULTS.length];
  const tags = `${IN_CI.includes(seed) ? "" : "@long "}@slice${Math.floor(seed / 20)}`;
  test(`seed ${seed}: ${fault} during ${planOf(seed).hit.kind} ${tags}`, async ({ shared }) => {
    // Some runs wait out two silences.
    test.slow();
    const plan = planOf(seed);
    const tab = fault === "quota" ? await withSmallQuota(shared, seed) : shared;
    await tab.startChat();
    await tab.succeed(plan.before);

    const outcome = await strike(tab, plan);
    test.info().annotations.push({ type: "outcome", description: JSON.stringify(outcome) });
    // A failure has one of our codes or an exit code, and is never the browser's bare error.
    if (outcome.end === "failed")
      expect(String(outcome.code), outcome.message).toMatch(/^(?!undefined|internal)([a-z-]+|1|\d{3})$/);
    await tab.check();

    await tab.succeed(plan.next);
    expect(await tab.storedFacts()).toEqual(await tab.check());
    if (tab !== shared) await tab.page.close();
  });
}
