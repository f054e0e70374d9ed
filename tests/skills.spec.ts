import type { Page } from "@playwright/test";
import type { Agent, AgentOptions } from "../src/index.ts";
import { type Files, patchHeaders, skillMd, tarGzOf, withRawName, zipOf } from "./support/archives.ts";
import { expect, openLibrary, test } from "./support/fixtures.ts";
import { listen } from "./support/site.ts";

declare const agent: Agent;

const COLLECTION: Files = {
  "repo-main/skills/greet/SKILL.md": skillMd("greet", "Use when: greeting"),
  "repo-main/skills/greet/scripts/greet.py": {
    script: 'import pathlib\nprint((pathlib.Path(__file__).parent / "../words.txt").read_text())',
  },
  "repo-main/skills/greet/words.txt": { link: "../../shared/words.txt" },
  "repo-main/skills/bad/SKILL.md": "---js\n({ name: 'bad' })\n---\n",
  "repo-main/shared/words.txt": "hello",
};

const many = (count: number): Record<string, string> =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`s${n}/SKILL.md`, skillMd(`s${n}`)]));

function start(page: Page, options: AgentOptions = {}): Promise<void> {
  return page.evaluate(
    `skilltab.createAgent(${JSON.stringify(options)}).then((made) => { window.agent = made; })`,
  );
}

async function install(page: Page, bytes: Uint8Array) {
  const { installed, diagnostics } = await page.evaluate(
    (numbers) => agent.skills.install(new Blob([new Uint8Array(numbers)])),
    [...bytes],
  );
  return { installed, codes: diagnostics.map(({ code }) => code) };
}

const names = (page: Page) => page.evaluate(async () => (await agent.skills.list()).map(({ name }) => name));

test("a zipped collection survives a reload, and its script reads a shared file", async ({
  library,
  site,
}) => {
  await start(library, { storage: "skills" });
  const { codes } = await install(library, zipOf(COLLECTION));
  expect(codes).toEqual(["front-matter-executable", "front-matter-repaired"]);
  await openLibrary(library, site);
  await start(library, { storage: "skills" });
  expect(await names(library)).toEqual(["greet"]);
  const result = await library.evaluate(() => agent.exec("python scripts/greet.py", { skill: "greet" }));
  expect(result).toMatchObject({ stdout: "hello\n", stderr: "", exitCode: 0 });
});

test("every format installs, and bad archives change nothing @firefox", async ({ library }) => {
  await start(library, { storage: "skills" });
  const gbk = withRawName(
    zipOf({ "zh\\SKILL.md": skillMd("zh"), "zh\\QQQQ.md": "" }),
    "QQQQ",
    [0xcb, 0xb5, 0xc3, 0xf7],
  );
  expect((await install(library, gbk)).installed).toMatchObject([{ files: ["SKILL.md", "说明.md"] }]);
  await install(library, await tarGzOf(COLLECTION));
  await install(library, new TextEncoder().encode(skillMd("lone")));

  const files = { "SKILL.md": skillMd("other"), zeros: new Uint8Array(40 * 1024 * 1024) };
  const [bomb, tarBomb] = [zipOf(files), await tarGzOf(files)];
  const sound = zipOf(many(2));
  const refused: [Uint8Array, string][] = [
    [bomb, "archive-bomb"],
    [tarBomb, "archive-bomb"],
    [patchHeaders(bomb, (header) => header.setUint32(16, 10, true)), "archive-damaged"],
    [sound.slice(0, -30), "archive-damaged"],
    [(await tarGzOf(many(2))).slice(0, -4), "archive-damaged"],
    [patchHeaders(sound, (header) => header.setUint8(0, 1)), "archive-encrypted"],
    [zipOf({ ...many(2), "../x": "" }), "unsafe-path"],
    [zipOf({ ...many(2), "s0/x": { link: "/workspace" } }), "unsafe-link"],
  ];
  for (const [bytes, code] of refused)
    expect(await install(library, bytes)).toEqual({ installed: [], codes: [code] });
  expect(await names(library)).toEqual(["greet", "lone", "zh"]);
});

test("a large folder reports progress from a worker, and can be stopped", async ({ library }) => {
  await start(library);
  const worker = library.waitForEvent("worker", (started) => started.url().includes("import"));
  const outcome = await library.evaluate((files) => {
    const stop = new AbortController();
    const onProgress = ({ total }: { total: number }) => stop.abort(`stopped one of ${total}`);
    return agent.skills.install(files, { signal: stop.signal, onProgress }).catch(String);
  }, many(500));
  await worker;
  expect(outcome).toBe("stopped one of 500");
  expect(await names(library)).toEqual([]);
  await library.evaluate((files) => agent.skills.install(files), many(500));
  expect(await names(library)).toHaveLength(500);
});

test("a URL is fetched without cookies, by a library from another origin", async ({ page, site }) => {
  const cookies: (string | undefined)[] = [];
  const host = await listen((request, response) => {
    if (request.url === "/a.zip") {
      cookies.push(request.headers.cookie);
      response.end(zipOf(many(1)));
    } else response.writeHead(200, { "content-type": "text/html", "set-cookie": "session=1" }).end();
  });
  try {
    await page.goto(host.url);
    await page.evaluate(`import("${site.url}skilltab.js").then((module) => { window.skilltab = module; })`);
    await start(page);
    const { installed } = await page.evaluate(async () => {
      await fetch("a.zip", { cache: "no-store" });
      return agent.skills.install("a.zip");
    });
    expect(installed).toMatchObject([{ name: "s0", origin: "url" }]);
    expect(cookies).toEqual(["session=1", undefined]);
  } finally {
    await host.close();
  }
});

test("the built site's skills are listed from one request, and their files load on demand", async ({
  library,
  site,
}) => {
  const requests: string[] = [];
  library.on("request", (request) => requests.push(request.url().replace(site.url, "")));
  const skillRequests = () => requests.filter((path) => path.startsWith("skills/"));
  await library.evaluate(
    `skilltab.createAgent({ skills: [{ hosted: new URL("skills/", location) }] }).then((made) => { window.agent = made; })`,
  );
  expect(await names(library)).toContain("meeting-notes");
  expect(skillRequests()).toEqual(["skills/index.json"]);
  const text = await library.evaluate(async () =>
    new TextDecoder().decode(await agent.skills.read("meeting-notes", "SKILL.md")),
  );
  expect(text).toContain("name: meeting-notes");
  expect(skillRequests()).toEqual(["skills/index.json", "skills/meeting-notes/SKILL.md"]);
});
