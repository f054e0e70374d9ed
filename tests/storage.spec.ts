import { serveCanary } from "./support/canary.ts";
import { expect, openLibrary, test } from "./support/fixtures.ts";
import { serveModel } from "./support/model-server.ts";
import { pack, startAgent } from "./support/sandbox.ts";

const say = (page, text: string) =>
  page.evaluate(async (text) => {
    for await (const _ of window.agent.send(text));
  }, text);
const messages = (page) =>
  page.evaluate(async () =>
    (await window.agent.conversations.current.events()).flatMap(({ type, text }) =>
      type === "user" || type === "text" ? text : [],
    ),
  );
const codeOf = (page, call: string) => page.evaluate(`${call}.then(() => "resolved", (error) => error.code)`);

test("a command's changes can be undone and redone, but never over a later change", async ({
  library: page,
  site,
}) => {
  let agent = await startAgent(page, { storage: "s" });
  await agent.write("old/a.txt", "a");
  await agent.write("b.txt", "b");
  const { changeId } = await agent.exec("rm -r old; echo B > b.txt; mkdir new; echo c > new/c.txt");
  const later = await agent.exec("echo later >> b.txt");
  await agent.write("new/mine.txt", "mine");

  await openLibrary(page, site);
  agent = await startAgent(page, { storage: "s" });
  const undo = (id: string) => `agent.conversations.current.undo("${id}")`;
  expect(await codeOf(page, undo(changeId))).toBe("undo-conflict");
  await page.evaluate(undo(later.changeId));
  const redo = await page.evaluate(undo(changeId));
  expect((await agent.exec("grep -r . | sort")).stdout.replaceAll("./", "")).toBe(
    "b.txt:b\nnew/mine.txt:mine\nold/a.txt:a\n",
  );
  await page.evaluate(undo(redo));
  expect([await agent.paths(), await agent.read("b.txt")]).toEqual([
    ["b.txt", "new/c.txt", "new/mine.txt"],
    "B\n",
  ]);
});

test("a conversation is searched, rewound, exported without secrets and imported", async ({
  library: page,
}) => {
  const model = await serveModel("openai", ["One.", "Two.", "Three."]);
  const { write, read } = await startAgent(page, {
    model: model.config,
    secrets: { any: { TOKEN: "hunter2" } },
  });
  await say(page, "First (hunter2)");
  await say(page, "Second");
  expect(await page.evaluate("agent.conversations.current.rewind(1)")).toMatchObject({ text: "Second" });
  await say(page, "Edited");
  expect(JSON.stringify(model.requests.at(-1))).not.toContain("Second");
  expect(await page.evaluate("agent.conversations.search('first (')")).toMatchObject([
    { snippet: "First (hunter2)" },
  ]);
  expect(await page.evaluate("agent.conversations.search('Second')")).toEqual([]);
  expect(await page.evaluate("agent.conversations.current.trace().then((blob) => blob.text())")).toContain(
    "First (***)",
  );

  await write("__pycache__/报告.txt", "key=hunter2");
  await page.evaluate("agent.conversations.current.export().then(agent.conversations.import).then(() => {})");
  expect(await messages(page)).toEqual(["First (***)", "One.", "Edited", "Three."]);
  expect(await read("__pycache__/报告.txt")).toBe("key=***");
  expect(await codeOf(page, "agent.files.zip().then(agent.conversations.import)")).toBe("bad-conversation");
  expect(await codeOf(page, "agent.conversations.import(new Blob(['no zip']))")).toBe("archive-damaged");
  expect(await page.evaluate("agent.conversations.list()")).toHaveLength(2);
  await model.close();
});

test("grants and a skill's own files can be seen, revoked and reset", async ({ library: page }) => {
  const api = await serveCanary();
  const skills = [pack("alpha", { "run.sh": `echo 1 >> ~/count; cat ~/count; curl -s ${api.origin}` })];
  const { exec } = await startAgent(page, { skills }, "always");
  await exec("bash alpha/run.sh");
  const [grant] = await page.evaluate("agent.permissions.list()");
  expect(grant).toMatchObject({ kind: "network", target: api.origin, principal: { name: "alpha" } });
  expect(await page.evaluate(({ principal }) => window.agent.permissions.files(principal), grant)).toEqual([
    { path: "/home/user/count", size: 2 },
  ]);
  await page.evaluate(async (grant) => {
    window.answer = "deny";
    await window.agent.permissions.revoke(grant);
    await window.agent.permissions.resetFiles(grant.principal);
  }, grant);
  expect((await exec("bash alpha/run.sh")).stdout).toBe("1\n");
  expect(api.requests).toHaveLength(1);
  api.close();
});

test("two tabs see each other's files and skills", async ({ library: page, context, site }) => {
  const first = await startAgent(page, { storage: "s" });
  await first.write("log.txt", "1\n");
  const otherPage = await context.newPage();
  await openLibrary(otherPage, site);
  const second = await startAgent(otherPage, { storage: "s" });
  await page.evaluate("window.changes = 0; void agent.conversations.onChangeElsewhere(() => changes++)");

  await otherPage.evaluate((skill) => window.agent.skills.install(skill), pack("alpha", {}));
  await second.exec("echo 2 >> log.txt");
  await expect.poll(() => page.evaluate("changes")).toBeGreaterThan(0);
  expect((await first.exec("echo 3 >> log.txt; cat log.txt; ls /skills")).stdout).toBe("1\n2\n3\nalpha\n");
});

test("a full quota is reported, and loses nothing that was saved", async ({
  library: page,
  context,
  site,
}) => {
  const session = await context.newCDPSession(page);
  await session.send("Storage.overrideQuotaForOrigin", {
    origin: new URL(site.url).origin,
    quotaSize: 2 ** 25,
  });
  const { write, read, python, paths } = await startAgent(page, { storage: "s" });
  await write("kept.txt", "kept");
  const result = await python(
    "import os\nos.remove('kept.txt')\nopen('big', 'wb').write(os.urandom(2**22) * 16)",
  );
  expect(result).toMatchObject({ exitCode: 137, stderr: expect.stringContaining("storage is full") });
  await write("next.txt", "next");
  expect([await paths(), await read("kept.txt")]).toEqual([["kept.txt", "next.txt"], "kept"]);
});

test("a backup brings everything to another store, and replaces nothing there", async ({ library: page }) => {
  const model = await serveModel("openai", ["Hello."]);
  const { exec, write, read } = await startAgent(page, { storage: "old", model: model.config });
  await page.evaluate(
    (skill) => window.agent.skills.install(skill),
    pack("alpha", { "run.sh": "echo 1 >> ~/count; cat ~/count" }),
  );
  await exec("bash alpha/run.sh > out.txt");
  await say(page, "Hi");
  const id = await page.evaluate(
    "agent.storage.backup().then((blob) => { window.backup = blob; return agent.conversations.current.id; })",
  );

  await startAgent(page, { storage: "new" });
  await page.evaluate(
    `agent.storage.restore(backup).then(() => agent.conversations.open("${id}")).then(() => {})`,
  );
  expect([await messages(page), await read("out.txt")]).toEqual([["Hi", "Hello."], "1\n"]);
  expect((await exec("bash alpha/run.sh")).stdout).toBe("1\n1\n");
  await write("out.txt", "newer");
  expect(await page.evaluate("agent.storage.restore(backup)")).toMatchObject({ added: 0 });
  expect(await read("out.txt")).toBe("newer");
  expect(await codeOf(page, "agent.files.zip().then(agent.storage.restore)")).toBe("bad-backup");
  await model.close();
});
