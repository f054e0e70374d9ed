import { readFile } from "node:fs/promises";
import { parse } from "devalue";
import { strFromU8, unzipSync } from "fflate";
import { expect, test } from "./support/fixtures.ts";
import { startAgent } from "./support/sandbox.ts";

/** A backup of a real store of format 1. It must never be made again: it stands for what users have. */
const FIXTURE = "tests/fixtures/format-1.zip";

/** Lays the records into IndexedDB as format 1 did, with none of today's code. */
async function layDatabase(page, zip: Uint8Array) {
  const { "backup.json": manifest, ...files } = unzipSync(zip);
  const withMaps = (_, value) => (value instanceof Map ? { $map: [...value] } : value);
  const records = JSON.stringify(parse(strFromU8(manifest)).records, withMaps);
  const blobs = Object.entries(files).map(([path, bytes]) => [
    decodeURIComponent(path.slice("blobs/".length)),
    [...bytes],
  ]);
  await page.evaluate(
    async ({ records, blobs }) => {
      const request = indexedDB.open("skilltab:old", 1);
      request.onupgradeneeded = () => {
        const recordTable = request.result.createObjectStore("records", { keyPath: "key" });
        recordTable.createIndex("blobs", "blobs", { multiEntry: true });
        for (const record of JSON.parse(records, (_, value) => (value?.$map ? new Map(value.$map) : value)))
          recordTable.put(record);
        const blobTable = request.result.createObjectStore("blobs");
        for (const [id, bytes] of blobs) blobTable.put(new Blob([new Uint8Array(bytes)]), id);
      };
      await new Promise((resolve) => request.addEventListener("success", resolve));
      request.result.close();
    },
    { records, blobs },
  );
}

for (const form of ["database", "backup"]) {
  test(`a ${form} of format 1 opens whole`, async ({ library: page }) => {
    const zip = await readFile(FIXTURE);
    if (form === "database") await layDatabase(page, zip);
    const { exec, read } = await startAgent(page, { storage: "old" });
    if (form === "backup")
      await page.evaluate(
        (bytes) => window.agent.storage.restore(new Blob([new Uint8Array(bytes)])),
        [...zip],
      );

    const found = await page.evaluate(async () => {
      const { conversations, skills, permissions, workflows, mcp } = window.agent;
      const events = await (await conversations.open((await conversations.search("计数"))[0].id)).events();
      const { drafts } = await window.agent.studio();
      const draft = await drafts.open((await drafts.list())[0].id);
      return {
        title: conversations.current.title,
        texts: events.flatMap(({ type, text }) => (type === "user" || type === "text" ? text : [])),
        changeId: events.find(({ changeId }) => changeId).changeId,
        skills: (await skills.list()).map(({ name, disabled }) => `${name}${disabled ? " (off)" : ""}`),
        grants: (await permissions.list()).map(({ kind, target }) => `${kind} ${target}`),
        workflows: (await workflows.list()).map(({ name }) => name),
        servers: (await mcp.list()).map(({ name }) => name),
        draft: [(await draft.versions()).length, new TextDecoder().decode(await draft.read("notes.txt"))],
      };
    });
    expect(found).toMatchObject({
      title: "Counting",
      texts: ["/counter 计数", "Counted."],
      skills: ["counter", "drafted", "unused (off)"],
      grants: ["tool stamp"],
      workflows: ["greet"],
      servers: ["tools"],
      draft: [1, "unsaved"],
    });
    expect([await read("input.txt"), await read("count.txt")]).toEqual(["attached", "1\n"]);
    await page.evaluate((id) => window.agent.conversations.current.undo(id), found.changeId);
    expect((await exec("ls; cat /tmp/kept")).stdout).toBe("input.txt\nkept\n");
    expect((await exec("bash counter/count.sh")).stdout).toBe("2\n");
  });
}
