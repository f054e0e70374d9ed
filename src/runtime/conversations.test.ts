import "fake-indexeddb/auto";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { type Step, scriptedAgent } from "../../tests/support/scripted-agent.ts";
import { SkilltabError } from "../core/errors.ts";
import { PersistentStore } from "../storage/persistent-store.ts";
import type { Store } from "../storage/store.ts";

async function openTab(name: string, steps: Step[]) {
  const store = await PersistentStore.open(name);
  onTestFinished(() => store.close());
  return scriptedAgent(steps, { store });
}

const fill = (store: Store) =>
  vi.spyOn(store, "write").mockRejectedValue(new SkilltabError("storage-full", "Full."));

test("two tabs keep both their turns, and each sees what the other adds and deletes", async () => {
  const one = await openTab("tabs", [["A1"], ["A3"]]);
  const two = await openTab("tabs", [["A2"]]);
  const bothHave = (events: number) =>
    vi.waitFor(async () => {
      for (const { chat } of [one, two]) expect(await chat.events()).toHaveLength(events);
    }, 10_000);
  await Promise.all([one.ask("Q1"), two.ask("Q2")]);
  await bothHave(8);
  await one.ask("Q3");
  expect(one.prompt()).toMatch(/(Q1.*A1.*Q2.*A2|Q2.*A2.*Q1.*A1).*Q3/);
  await bothHave(12);
  await two.chat.rewind(2);
  await bothHave(8);
});

test("a turn does not read the log from the store again", async () => {
  const { ask, store } = await scriptedAgent([["A1"], ["A2"]]);
  const list = vi.spyOn(store, "list");
  await ask("Q1");
  await ask("Q2");
  expect(list.mock.calls.filter(([prefix]) => prefix.includes("/events/"))).toEqual([]);
});

test("an import is one write, so a closed tab leaves no part of it", async () => {
  const { ask, chat, conversations, store } = await scriptedAgent([["A1"]]);
  await ask("Q1", { files: { "a.txt": "a" } });
  const write = vi.spyOn(store, "write");
  const { id } = await conversations.import(await chat.export());
  expect(write.mock.calls.filter(([{ put }]) => put.some(({ key }) => key.includes(id)))).toHaveLength(1);
});

describe("with storage full", () => {
  test("a conversation still opens, and stays usable if it cannot be renamed or deleted", async () => {
    const { chat, conversations, store } = await scriptedAgent([]);
    await chat.files.write("a.txt", "a");
    await conversations.create();
    fill(store);
    expect(await conversations.open(chat.id)).toBe(chat);
    await expect(chat.rename("New")).rejects.toThrow("Full.");
    expect(chat.title).toBe("");
    await expect(conversations.remove(chat.id)).rejects.toThrow("Full.");
    await conversations.open(chat.id);
    expect(await conversations.current.files.read("a.txt")).toHaveLength(1);
  });

  test("a message is saved with the next turn that finds room", async () => {
    const { ask, store } = await scriptedAgent([["A2"]]);
    const write = fill(store);
    expect((await ask("Q1")).errors).toEqual(["storage-full"]);
    write.mockRestore();
    await ask("Q2");
    const { chat } = await scriptedAgent([], { store });
    expect(JSON.stringify(await chat.events())).toMatch(/Q1.*Q2.*A2/);
  });
});
