import { type BrowserContext, expect, type Page } from "@playwright/test";
import { openLibrary } from "../fixtures.ts";
import type { Served } from "../site.ts";
import type { Servers } from "./servers.ts";
import { ACTIONS, type Action, problemsOfStore, readFacts, SIZES } from "./work.ts";

const STORAGE = "faults";
/** Shell commands copy their letters from this file. */
const SEED_SIZE = Math.max(...SIZES);

/** `done` was acknowledged, `failed` was reported as failed, and `cut off` lost its page first. */
export type Outcome = { end: "done" | "cut off" } | { end: "failed"; code: unknown; message: string };

/** A tab with an agent, and what has been done in its conversation. */
export class Tab {
  page: Page;
  #history: [Action, Outcome][] = [];
  #chatId: string | undefined;

  constructor(
    readonly profile: BrowserContext,
    readonly servers: Servers,
    readonly site: Served,
    readonly seedSnapshot: string,
  ) {}

  async open(): Promise<void> {
    this.page = await this.profile.newPage();
    await openLibrary(this.page, this.site);
    await this.page.evaluate(`caches.keys().then((names) => names.length > 0 || ${this.seedSnapshot})`);
  }

  async startAgent(): Promise<void> {
    await this.page.evaluate(`(async () => {
      await window.agent?.dispose();
      window.agent = await skilltab.createAgent({
        storage: "${STORAGE}", sandbox: ${this.servers.sandbox}, approve: () => "once", limits: { modelRetries: 1 },
      });
      ${this.#chatId ? `window.chat = await agent.conversations.open("${this.#chatId}");` : ""}
    })()`);
  }

  /** Clears away the run before. */
  async startChat(): Promise<void> {
    this.#history = [];
    this.#chatId = await this.page.evaluate(`(async () => {
      tripwire.longestWaitMs = undefined;
      const earlier = await agent.conversations.list();
      window.chat = await agent.conversations.create();
      for (const { id } of earlier) await agent.conversations.remove(id);
      for (const { name } of await agent.skills.list()) await agent.skills.remove(name);
      await chat.files.write("seed", "x".repeat(${SEED_SIZE}));
      return chat.id;
    })()`);
  }

  /** An action that hangs runs into the test's time limit. */
  async attempt(action: Action): Promise<Outcome> {
    const outcome = await this.page
      .evaluate<Outcome>(`(async () => { ${ACTIONS[action.kind].code(action, this.servers.sources)} })().then(
        () => ({ end: "done" }), ({ code, message }) => ({ end: "failed", code, message }))`)
      .catch((error): Outcome => {
        expect(error.message).toMatch(/crashed|closed|context was destroyed/);
        return { end: "cut off" };
      });
    this.#history.push([action, outcome]);
    return outcome;
  }

  async succeed(action: Action): Promise<void> {
    expect(await this.attempt(action), `${action.kind} #${action.n}`).toEqual({ end: "done" });
  }

  /** Nothing acknowledged is lost, nothing is half there, and nothing else is there. */
  async check(): Promise<string[]> {
    const facts = await this.page.evaluate<string[]>(`(${readFacts})(agent, chat)`);
    const expected = [`seed: ${SEED_SIZE} × x`];
    for (const [action, { end }] of this.#history) {
      const groups = ACTIONS[action.kind].saves(action);
      // A turn or a workflow that fails keeps its earlier steps. Anything else that fails has changed nothing.
      if (end === "failed" && !["send", "local model", "workflow"].includes(action.kind)) continue;
      const begun = groups.filter((group) => end === "done" || group.some((fact) => facts.includes(fact)));
      expected.push(...begun.flat());
    }
    expect(facts).toEqual(expected.sort());
    expect(await problemsOfStore(this.page, STORAGE)).toEqual([]);
    return facts;
  }

  /** As a new agent finds them. It runs in a worker, where it starts no Python. */
  storedFacts(): Promise<string[]> {
    const source = `
      import { createAgent } from "${this.site.url}skilltab.js";
      const read = async (agent) => (${readFacts})(agent, await agent.conversations.open("${this.#chatId}"));
      createAgent({ storage: "${STORAGE}" }).then(read).then(postMessage, (error) => postMessage([String(error)]));`;
    return this.page.evaluate((source) => {
      const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
      const worker = new Worker(url, { type: "module" });
      return new Promise<string[]>((resolve, reject) => {
        worker.onmessage = ({ data }) => resolve(data);
        worker.onerror = ({ message }) => reject(new Error(message));
      }).finally(() => worker.terminate());
    }, source);
  }
}
