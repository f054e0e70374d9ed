import "fake-indexeddb/auto";
import { describe, expect, test, vi } from "vitest";
import { DEFAULT_LIMITS } from "../core/limits.ts";
import { restoreBackup, writeBackup } from "./backup.ts";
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
    const put = ["a/1", "b/1", "c"].map((key) => ({ key, value: 1, blobs: ["x"] }));
    await store.write({ put, blobs: new Map([["x", new Blob(["bytes"])]]) });
    await store.write({ removePrefix: ["a/"] });
    await store.write({ remove: ["b/1"] });
    expect(await (await store.blobs(["x"])).get("x")?.text()).toBe("bytes");
    await store.write({ put: [{ key: "c", value: 2, blobs: [] }] });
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

test("a write that finds the quota full first frees what a closed tab left behind", async () => {
  const store = await PersistentStore.open("full");
  await store.write({ blobs: new Map([["left", new Blob(["bytes"])]]) });
  vi.spyOn(IDBObjectStore.prototype, "put").mockImplementationOnce(() => {
    throw new DOMException("Full", "QuotaExceededError");
  });
  await store.write({ put: [{ key: "new", value: 1 }] });
  expect([await store.get("new"), (await store.blobs(["left"])).size]).toEqual([1, 0]);
});

test("a backup that is taken while a file is replaced can be restored", async () => {
  const [store, other] = [new MemoryStore(), new MemoryStore()];
  const save = (id: string) =>
    store.write({ put: [{ key: "file", value: id, blobs: [id] }], blobs: new Map([[id, new Blob([id])]]) });
  await save("old");
  const [backup] = await Promise.all([writeBackup(store), save("new")]);
  await restoreBackup(other, backup, DEFAULT_LIMITS);
  expect(await other.get("file")).toBe("new");
});
