import "fake-indexeddb/auto";
import { describe, expect, test } from "vitest";
import { MemoryStore } from "./memory-store.ts";
import { PersistentStore } from "./persistent-store.ts";
import { FORMAT_VERSION } from "./store.ts";

describe.each([
  ["memory", async () => new MemoryStore()],
  ["IndexedDB", () => PersistentStore.open(crypto.randomUUID())],
])("a store in %s", (_, open) => {
  test("lists by prefix, in order", async () => {
    const store = await open();
    await store.write({
      put: ["a/\uffffz", "a/2", "a/1", "a0", "a", "b/1"].map((key) => ({ key, value: key })),
    });
    expect((await store.list("a/")).map(({ value }) => value)).toEqual(["a/1", "a/2", "a/\uffffz"]);
    expect(await store.list("")).toHaveLength(6);
  });

  test("keeps a blob until the last record that names it is gone", async () => {
    const store = await open();
    const put = ["a/1", "b/1"].map((key) => ({ key, value: 1, blobs: ["x"] }));
    await store.write({ put, blobs: new Map([["x", new Blob(["bytes"])]]) });
    await store.write({ removePrefix: ["a/"] });
    expect(await (await store.blobs(["x"])).get("x")?.text()).toBe("bytes");
    await store.write({ removePrefix: ["b/"] });
    expect((await store.blobs(["x"])).size).toBe(0);
  });
});

test("a batch that fails halfway leaves nothing of itself", async () => {
  const store = await PersistentStore.open("atomic");
  await store.write({ put: [{ key: "old", value: 1 }] });
  const put = [
    { key: "good", value: 1 },
    { key: "bad", value: () => {} },
  ];
  await expect(store.write({ remove: ["old"], put })).rejects.toMatchObject({ code: "storage-unavailable" });
  expect((await store.list("")).map(({ key }) => key)).toEqual(["old"]);
});

test("data of a newer format is refused", async () => {
  const request = indexedDB.open("skilltab:newer", FORMAT_VERSION + 1);
  await new Promise((resolve) => request.addEventListener("success", resolve));
  await expect(PersistentStore.open("newer")).rejects.toMatchObject({ code: "storage-too-new" });
});
