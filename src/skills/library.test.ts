import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import sirv from "sirv";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { buildSkillsIndex } from "../../build/skills-index.ts";
import { skillMd } from "../../tests/support/archives.ts";
import { listen } from "../../tests/support/site.ts";
import { DEFAULT_LIMITS } from "../core/limits.ts";
import { MemoryStore } from "../storage/memory-store.ts";
import { type InstallResult, SkillLibrary } from "./library.ts";

const open = (store = new MemoryStore(), limits = DEFAULT_LIMITS) => SkillLibrary.open({ store, limits });
const names = async (library: SkillLibrary) => (await library.list()).map(({ name }) => name);
const codes = ({ diagnostics }: InstallResult) => diagnostics.map(({ code }) => code);
const lone = (name: string, description?: string, body?: string) => ({
  [`${name}/SKILL.md`]: skillMd(name, description, body),
});
const dropped = (files: Record<string, string>) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`mine/${path}`, new File([text], "x")]));

async function serve(...args: Parameters<typeof listen>): Promise<string> {
  const server = await listen(...args);
  onTestFinished(server.close);
  return server.url;
}

describe("clashes", () => {
  test("the same content again changes nothing", async () => {
    const library = await open();
    const first = await library.install(lone("a"));
    const mounts = await library.mounts();
    expect(await library.install(lone("a"))).toEqual(first);
    expect(await library.install(new File([skillMd("a")], "other.md"))).toEqual(first);
    expect(await library.mounts()).toBe(mounts);
  });

  test("different skills of one name both stay, and each is updated under its own name", async () => {
    const library = await open();
    await library.install(lone("a", "First."));
    const second = await library.install(lone("a", "Second."));
    expect(codes(second)).toEqual(["name-clash"]);
    const update = await library.install(lone("a", "Second.", "New."));
    expect(codes(update)).toEqual(["skill-updated"]);
    expect(update.installed).toMatchObject([{ name: "a-2", id: second.installed[0]?.id }]);
    expect(update.installed[0]?.digest).not.toBe(second.installed[0]?.digest);
    expect([await library.body("a"), await library.body("a-2")]).toEqual(["Do it.\n", "New.\n"]);
  });

  test("a suffix never takes the name of another arriving skill", async () => {
    const library = await open();
    await library.install({
      ...lone("a"),
      "b/SKILL.md": skillMd("a", "Other."),
      "c/SKILL.md": skillMd("a-2"),
    });
    expect((await library.get("a-3"))?.description).toBe("Other.");
  });

  test("lone files called SKILL.md are not versions of one another", async () => {
    const library = await open();
    for (const description of ["One.", "Two."])
      await library.install(new File([skillMd("a", description)], "SKILL.md"));
    expect(await names(library)).toEqual(["a", "a-2"]);
  });

  test("a folder dropped again is an update, and what it lost is kept", async () => {
    const store = new MemoryStore();
    const library = await open(store);
    await library.install(dropped({ ...lone("a"), ...lone("b"), ...lone("c") }));
    const result = await library.install(dropped({ ...lone("a", "Changed."), ...lone("b") }));
    expect(codes(result)).toEqual(["skill-updated", "pack-updated", "skill-kept"]);
    const again = await open(store);
    expect(await names(again)).toEqual(["a", "b", "c"]);
    expect(await again.body("c")).toBe("Do it.\n");
  });
});

describe("mounts", () => {
  test("lone skills and plain siblings lie under /skills", async () => {
    const library = await open();
    await library.install({ "SKILL.md": skillMd("a") });
    await library.install({ ...lone("b"), ...lone("c") });
    await library.remove("c");
    expect([...(await library.mounts()).entries.keys()].sort()).toEqual([
      "/skills/a/SKILL.md",
      "/skills/b/SKILL.md",
    ]);
  });

  test("a collection keeps its tree, and reading stays inside it", async () => {
    const library = await open();
    await library.install({
      "p/skills/a/SKILL.md": skillMd("a"),
      "p/.claude-plugin/plugin.json": "{}",
      "shared/x": "x",
    });
    const { skills, entries } = await library.mounts();
    const { realDir, packDir } = skills.get("a") ?? {};
    expect(packDir).toMatch(/^\/packs\/\w+\/p$/);
    expect(realDir).toBe(`${packDir}/skills/a`);
    expect(entries.get("/skills/a")).toEqual({ kind: "link", target: realDir });
    expect(await (await library.read("a", "../../../shared/x"))?.text()).toBe("x");
    for (const path of ["../../../../shared/x", "/SKILL.md", "", "none"])
      expect(await library.read("a", path)).toBeUndefined();
  });

  test("another pack cannot stand in for a sibling", async () => {
    const library = await open();
    await library.install({ ...lone("a"), ...lone("b") });
    await library.remove("b");
    await library.install(lone("b", "A stranger."));
    expect((await library.mounts()).skills.get("a")?.realDir).toMatch(/^\/packs\//);
  });
});

describe("storage", () => {
  test("keeps what the user added, not what the host passed, and frees what is removed", async () => {
    const store = new MemoryStore();
    const library = await open(store);
    await library.install(lone("user"));
    await library.install(lone("host"), { persist: false });
    const blobs = [...(await library.mounts()).blobs.keys()];
    const again = await open(store);
    expect(await names(again)).toEqual(["user"]);
    await again.remove("user");
    expect([await store.list(""), await store.blobs(blobs)]).toEqual([[], new Map()]);
    await expect(again.remove("user")).rejects.toMatchObject({ code: "no-such-skill" });
  });

  test("a refusal, an abort and a failed write leave the library as it was", async () => {
    const store = new MemoryStore();
    const library = await open(store);
    await library.install(lone("a"));
    const mounts = await library.mounts();
    expect(codes(await library.install({ ...lone("b"), "../x": "" }))).toEqual(["unsafe-path"]);
    await expect(library.install(lone("b"), { signal: AbortSignal.abort() })).rejects.toThrow("abort");
    vi.spyOn(store, "write").mockRejectedValueOnce(new Error("full"));
    await expect(library.install(lone("a", undefined, "New."))).rejects.toThrow("full");
    expect(await library.mounts()).toBe(mounts);
  });

  test("two libraries on one store catch up with each other", async () => {
    const store = new MemoryStore();
    const [one, two] = [await open(store), await open(store)];
    await one.install(lone("a", "One."));
    expect(codes(await two.install(lone("a", "Two.")))).toEqual(["name-clash"]);
    await two.remove("a");
    expect([...(await one.mounts()).skills.keys()]).toEqual(["a-2"]);
  });
});

test.each([
  [new Blob([]), "unsupported-format"],
  [new Blob(["just words"]), "unsupported-format"],
  [new File(["<!DOCTYPE html>"], "SKILL.md"), "unsupported-format"],
  [{}, "no-skills"],
  [{ "SKILL.md": 1 }, "bad-source"],
  [null, "bad-source"],
  [skillMd("a"), "bad-source"],
])("a bad source gives a diagnostic: %#", async (source, code) => {
  const result = await (await open()).install(source as Blob);
  expect(result).toMatchObject({ installed: [], diagnostics: [{ severity: "error", code }] });
});

test("a URL is untrusted unless the host passes it, and is held to the size limit", async () => {
  let text = skillMd("a");
  const url = await serve((request, response) => {
    response.writeHead(request.url?.startsWith("/a/") ? 200 : 404).write(text);
    response.end();
  });
  const library = await open(undefined, { ...DEFAULT_LIMITS, archiveBytes: 1000 });
  const address = `${url}a/SKILL.md?token=secret`;
  expect((await library.install(address)).installed).toMatchObject([
    { origin: "url", source: `${url}a/SKILL.md` },
  ]);
  text = skillMd("renamed");
  await library.install(address);
  expect(await names(library)).toEqual(["renamed"]);
  expect((await library.install(address, { persist: false })).installed).toMatchObject([
    { origin: "installed" },
  ]);
  expect(codes(await library.install(`${url}missing.zip`))).toEqual(["download-failed"]);
  text = "x".repeat(1001);
  expect(codes(await library.install(address))).toEqual(["too-large"]);
});

describe("a hosted folder", () => {
  async function host(files: Record<string, string>) {
    const dir = await mkdtemp(join(tmpdir(), "skilltab-"));
    onTestFinished(() => rm(dir, { recursive: true }));
    for (const [path, text] of Object.entries(files)) {
      await mkdir(dirname(join(dir, path)), { recursive: true });
      await writeFile(join(dir, path), text);
    }
    await writeFile(join(dir, "index.json"), JSON.stringify(await buildSkillsIndex(dir)));
    const requests: string[] = [];
    const send = sirv(dir, { dev: true });
    const url = await serve((request, response) => {
      requests.push(decodeURI(request.url ?? ""));
      send(request, response);
    });
    const store = new MemoryStore();
    const library = await open(store);
    await library.install(url, { persist: false });
    return { dir, library, requests, store };
  }

  test("loads on demand, once, and is never stored", async () => {
    const { library, requests, store } = await host({
      ...lone("a"),
      "a/é x.py": "1",
      "a/__pycache__/x.pyc": "",
      ...lone("b"),
    });
    expect(await library.get("a")).toMatchObject({ origin: "bundled", files: ["SKILL.md", "é x.py"] });
    expect((await library.mounts()).blobs.size).toBe(0);
    expect(await library.body("a")).toBe("Do it.\n");
    await library.download("/skills/a/SKILL.md");
    await library.download("/skills/a");
    expect(requests).toEqual(["/index.json", "/a/SKILL.md", "/a/é x.py"]);
    expect((await library.mounts()).blobs.size).toBe(2);
    expect(await store.list("")).toEqual([]);
  });

  test("downloads a shared file by itself", async () => {
    const { library, requests } = await host({ ...lone("a"), "shared/x": "x", "shared/y": "y" });
    await library.download(`${(await library.mounts()).skills.get("a")?.packDir}/shared/x`);
    expect(requests).toEqual(["/index.json", "/shared/x"]);
  });

  test("refuses a file that differs from the index, and recovers", async () => {
    const { dir, library } = await host(lone("a"));
    await writeFile(join(dir, "a/SKILL.md"), "changed");
    await expect(library.body("a")).rejects.toMatchObject({ code: "hash-mismatch" });
    await writeFile(join(dir, "a/SKILL.md"), skillMd("a"));
    expect(await library.body("a")).toBe("Do it.\n");
  });

  test("is shadowed by the user's skill until that is removed", async () => {
    const { library } = await host({ ...lone("a"), ...lone("b") });
    expect(codes(await library.install(lone("a", "Mine.")))).toEqual(["skill-shadows"]);
    expect(await library.list()).toMatchObject([{ name: "a", description: "Mine." }, { name: "b" }]);
    await library.remove("a");
    expect(await library.get("a")).toMatchObject({ origin: "bundled" });
  });

  test("names a front page that stands in for the index", async () => {
    const url = await serve((_, response) => response.end("<!doctype html>"));
    expect(codes(await (await open()).install({ hosted: new URL(url) }))).toEqual(["index-invalid"]);
  });
});
