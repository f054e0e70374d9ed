import * as native from "node:fs";
import { tmpdir } from "node:os";
import fc from "fast-check";
import { expect, test } from "vitest";
import { DEFAULT_LIMITS } from "../../../src/core/limits.ts";
import { FileTree } from "../../../src/files/file-tree.ts";
import { nameOf, parentOf } from "../../../src/files/paths.ts";
import { Workspace } from "../../../src/files/workspace.ts";
import { sortChanges } from "../../../src/sandbox/changes.ts";
import { buildVolume } from "../../../src/sandbox/volume.ts";
import { MemoryStore } from "../../../src/storage/memory-store.ts";
import { seeded } from "../../../tests/support/seeded.ts";
import { FileSystem } from "./file-system.ts";
import { openLayers } from "./layers.ts";

let reads = 0;
globalThis.FileReaderSync = class {
  readAsArrayBuffer(bytes) {
    reads++;
    return bytes.buffer;
  }
};

async function mount({ tree }: Workspace) {
  const { blob, pages } = buildVolume(tree.entries, tree.blobs);
  const empty = { pages: [] };
  const volumes = {
    conversation: { blob: new Uint8Array(await blob.arrayBuffer()), pages },
    principal: empty,
    library: empty,
  };
  const layers = openLayers({ volumes, hidden: [] }, new Set(), () => {});
  return new FileSystem(layers, { room: tree.room, limits: DEFAULT_LIMITS }, expect.fail);
}

const path = fc
  .array(fc.constantFrom("a", "b", "é c"), { minLength: 1, maxLength: 3 })
  .map((parts) => parts.join("/"));
const step = fc.record({
  action: fc.constantFrom("append", "append", "mkdir", "mkdir", "remove", "rename", "cut"),
  path,
  to: path,
  text: fc.string({ maxLength: 4 }),
});

function applyOurs(fs: FileSystem, { action, path, to, text }) {
  const full = `/workspace/${path}`;
  const create = (kind) => fs.create(fs.resolve(parentOf(full)), nameOf(full), kind);
  if (action === "mkdir") create("dir");
  if (action === "remove") fs.remove(fs.resolve(full));
  if (action === "cut") fs.resize(fs.resolve(full), text.length);
  if (action === "rename") fs.rename(fs.resolve(full), fs.resolve(parentOf(`/workspace/${to}`)), nameOf(to));
  if (action === "append") {
    const file = fs.find(full) ?? create("file");
    fs.write(file, file.size, Buffer.from(text));
  }
}

function applyNative(root: string, { action, path, to, text }) {
  const full = `${root}/${path}`;
  if (action === "mkdir") native.mkdirSync(full);
  if (action === "remove") (native.statSync(full).isFile() ? native.unlinkSync : native.rmdirSync)(full);
  if (action === "cut") native.truncateSync(full, text.length);
  if (action === "rename") native.renameSync(full, `${root}/${to}`);
  if (action === "append") native.appendFileSync(full, text);
}

function succeeds(action: () => void) {
  try {
    action();
    return true;
  } catch (error) {
    if (!error.code) throw error;
    return false;
  }
}

test("commands in a row leave the stored workspace as a real disk would be", async () => {
  const commands = fc.array(fc.array(step, { maxLength: 25, size: "max" }), { minLength: 2, maxLength: 4 });
  const property = fc.asyncProperty(commands, async (commands) => {
    const root = native.mkdtempSync(`${tmpdir()}/skilltab-`);
    const store = new MemoryStore();
    const open = () => Workspace.open(store, "c", DEFAULT_LIMITS);
    for (const steps of commands) {
      const workspace = await open();
      const fs = await mount(workspace);
      for (const step of steps)
        expect(succeeds(() => applyOurs(fs, step))).toBe(succeeds(() => applyNative(root, step)));
      const { conversation } = sortChanges(
        { changes: fs.changes(), readFromSkill: [] },
        { conversation: workspace.tree.entries, principal: new Map() },
        DEFAULT_LIMITS,
      );
      await FileTree.commit([await workspace.tree.stage(conversation)]);
    }
    const { tree } = await open();
    const ours = await Promise.all(
      [...tree.entries.keys()].map(async (path) => [
        path.slice("/workspace/".length),
        await tree.read(path)?.text(),
      ]),
    );
    const theirs = native
      .readdirSync(root, { recursive: true })
      .map((path) => [
        path,
        native.statSync(`${root}/${path}`).isFile()
          ? native.readFileSync(`${root}/${path}`, "utf8")
          : undefined,
      ]);
    native.rmSync(root, { recursive: true });
    expect(new Map(ours)).toEqual(new Map(theirs));
  });
  await fc.assert(property, seeded(150));
});

test("opening one of 5,000 files takes two reads, and listing finds them all", async () => {
  const workspace = await Workspace.open(new MemoryStore(), "c", DEFAULT_LIMITS);
  await workspace.write(Array.from({ length: 5000 }, (_, n) => [`f${n}`, `text ${n}`]));
  const fs = await mount(workspace);
  reads = 0;
  expect(Buffer.from(fs.read(fs.resolve("/workspace/f4321"))).toString()).toBe("text 4321");
  expect(reads).toBe(2);
  expect(fs.list(fs.resolve("/workspace"))).toHaveLength(5000);
});
