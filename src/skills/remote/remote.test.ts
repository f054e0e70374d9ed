import { createHash } from "node:crypto";
import { zipSync } from "fflate";
import { afterEach, expect, test, vi } from "vitest";
import { DEFAULT_LIMITS } from "../../core/limits.ts";
import { MemoryStore } from "../../storage/memory-store.ts";
import { SkillLibrary } from "../library.ts";
import { unpack } from "../unpack.ts";

vi.mock("../import-worker.ts", () => ({
  unpackInWorker: (packed, provenance, limits) => unpack(packed, provenance, limits),
}));
afterEach(() => vi.unstubAllGlobals());

const md = (name: string, body = "") => `---\nname: ${name}\ndescription: About ${name}.\n---\n${body}`;
const digest = (data) => `sha256:${createHash("sha256").update(data).digest("hex")}`;
const summary = ({ installed, diagnostics }) => [
  installed.map(({ name, files }) => `${name}: ${files}`),
  diagnostics.map(({ code }) => code),
];

/** A library whose every request is answered from `web`; a number there is a status. */
function libraryOn(web: Record<string, unknown>, store = new MemoryStore()) {
  vi.stubGlobal("fetch", async (url) => {
    const body = web[String(url)] ?? 404;
    if (typeof body === "number") return new Response(null, { status: body });
    return typeof body === "string" || body instanceof Uint8Array ? new Response(body) : Response.json(body);
  });
  return SkillLibrary.open({ store, limits: DEFAULT_LIMITS });
}

test("a site's well-known index installs each skill that matches its digest", async () => {
  const zip = zipSync({ "SKILL.md": Buffer.from(md("two")), "run.py": Buffer.from("1") });
  const root = "http://127.0.0.1/.well-known/agent-skills/";
  const library = await libraryOn({
    [`${root}index.json`]: {
      $schema: "https://schemas.agentskills.io/discovery/0.2.0/schema.json",
      skills: [
        { name: "one", type: "skill-md", url: "one/SKILL.md", digest: digest(md("one")) },
        { name: "two", type: "archive", url: "/two.zip", digest: digest(zip) },
        { name: "swapped", type: "skill-md", url: "one/SKILL.md", digest: digest("other") },
        { name: "future", type: "hologram", url: "x" },
        { name: "old", files: ["SKILL.md", "a b.txt"] },
        { name: "escape", files: ["../one/SKILL.md"] },
        7,
      ],
    },
    [`${root}one/SKILL.md`]: md("one"),
    "http://127.0.0.1/two.zip": zip,
    [`${root}old/SKILL.md`]: md("old"),
    [`${root}old/a%20b.txt`]: "text",
  });
  expect(summary(await library.install("http://127.0.0.1"))).toEqual([
    ["one: SKILL.md", "two: SKILL.md,run.py", "old: SKILL.md,a b.txt"],
    ["digest-mismatch", "unknown-type", "unsafe-path", "bad-index"],
  ]);
  expect((await library.list()).map(({ origin }) => origin)).toEqual(["url", "url", "url"]);
});

test("a list of paths brings the files that each SKILL.md names", async () => {
  const library = await libraryOn({
    "http://127.0.0.1/s/list.json": { skills: [{ name: "notes", path: "notes" }] },
    "http://127.0.0.1/s/notes/SKILL.md": md(
      "notes",
      "[Run](notes/scripts/Get.py), see [it](guide.md), write out/report.md",
    ),
    "http://127.0.0.1/s/notes/scripts/Get.py": "1",
    "http://127.0.0.1/s/notes/guide.md": "2",
  });
  expect(summary(await library.install("http://127.0.0.1/s/list.json"))).toEqual([
    ["notes: SKILL.md,guide.md,scripts/Get.py"],
    ["files-unlisted"],
  ]);
});

test("a GitHub folder on a branch with a slash is read at one commit", async () => {
  const api = "https://api.github.com/repos/o/r";
  const blob = (path: string, mode = "100644") => ({ path, mode, type: "blob", size: 1 });
  const library = await libraryOn({
    [`${api}/commits/release`]: 422,
    [`${api}/commits/release/2`]: "abc",
    [`${api}/git/trees/abc:skills/pdf?recursive=1`]: {
      tree: [blob("SKILL.md"), blob("scripts/x.py"), blob("link", "120000")],
    },
    "https://raw.githubusercontent.com/o/r/abc/skills/pdf/SKILL.md": md("pdf"),
    "https://raw.githubusercontent.com/o/r/abc/skills/pdf/scripts/x.py": "1",
    "https://api.github.com/repos/o/busy/commits/HEAD": 403,
  });
  const install = async (path: string) => summary(await library.install(`https://github.com/${path}`));
  expect(await install("o/r/blob/release/2/skills/pdf/SKILL.md")).toEqual([
    ["pdf: SKILL.md,scripts/x.py"],
    ["files-left-out"],
  ]);
  expect(await install("o/busy.git")).toEqual([[], ["rate-limited"]]);
  expect(await install("o/private")).toEqual([[], ["download-failed"]]);
});

test("an update shows what it would change, and can be declined", async () => {
  const url = "http://127.0.0.1/one/SKILL.md";
  const web = { [url]: md("one", "old") };
  const library = await libraryOn(web);
  const review = vi.fn(() => false);
  await library.install(url, { review });
  expect(review).not.toHaveBeenCalled();
  web[url] = md("one", "new");
  expect(summary(await library.install(url, { review }))).toEqual([[], ["update-declined"]]);
  const [
    {
      skills,
      files: [file],
    },
  ] = review.mock.lastCall;
  expect([skills, file.path, await file.before.text(), await file.after.text()]).toEqual([
    ["one"],
    "SKILL.md",
    md("one", "old"),
    md("one", "new"),
  ]);
  expect(await library.body("one")).toBe("old");
  await library.install(url, { review: () => true });
  expect(await library.body("one")).toBe("new");
});

test("a skill stays switched off until it is switched on", async () => {
  const store = new MemoryStore();
  const first = await libraryOn({}, store);
  await first.install({ "SKILL.md": md("one") });
  await first.setEnabled("one", false);
  const library = await libraryOn({}, store);
  expect(await library.get("one")).toMatchObject({
    disabled: true,
    modelInvocable: false,
    userInvocable: false,
  });
  await library.setEnabled("one", true);
  expect(await library.get("one")).toMatchObject({ modelInvocable: true, userInvocable: true });
});
