/** What a change to the workspace replaced, kept until the conversation is deleted. */
import { SkilltabError } from "../core/errors.ts";
import type { Entry } from "../core/files.ts";
import type { Store, StoredRecord } from "../storage/store.ts";
import type { FileTree, Staged } from "./file-tree.ts";
import { isWithin, parentOf, WORKSPACE } from "./paths.ts";

type Step = [path: string, before: Entry | null, after: Entry | null];

function isSame(a: Entry | null, b: Entry | null): boolean {
  if (a?.kind === "file" && b?.kind === "file") return a.hash === b.hash;
  if (a?.kind === "link" && b?.kind === "link") return a.target === b.target;
  return a?.kind === b?.kind;
}

const blobsOf = (steps: Step[]): string[] => [
  ...new Set(steps.flatMap(([, before]) => (before?.kind === "file" ? before.blob : []))),
];

/** The record from which `stageUndo` can take `staged` back; none if it leaves the workspace alone. */
export function undoRecord(key: string, { tree, entries }: Staged): StoredRecord | undefined {
  const steps = [...entries].flatMap(([path, after]): Step[] =>
    isWithin(WORKSPACE, path) ? [[path, tree.entries.get(path) ?? null, after]] : [],
  );
  return steps.length > 0 ? { key, value: steps, blobs: blobsOf(steps) } : undefined;
}

/** Throws rather than lose a later change. */
export async function stageUndo(store: Store, key: string, tree: FileTree): Promise<Staged> {
  const steps = await store.get<Step[]>(key);
  if (!steps)
    throw new SkilltabError("no-such-change", "This change is not on record, so it cannot be undone.");
  const conflict = (path: string): never => {
    const name = path.slice(WORKSPACE.length + 1);
    throw new SkilltabError("undo-conflict", `${name} has changed since. Undo the later change first.`);
  };
  const entries = new Map<string, Entry | null>();
  for (const [path, before, after] of steps) {
    if (!isSame(tree.entries.get(path) ?? null, after)) conflict(path);
    entries.set(path, before);
  }
  // Whatever stays or comes back needs its folders.
  for (const path of [...tree.entries.keys(), ...entries.keys()]) {
    if (!isWithin(WORKSPACE, path) || entries.get(path) === null) continue;
    for (let dir = parentOf(path); dir !== WORKSPACE; dir = parentOf(dir)) {
      const folder = entries.has(dir) ? entries.get(dir) : tree.entries.get(dir);
      if (folder?.kind === "dir") break;
      if (folder) conflict(path);
      entries.set(dir, { kind: "dir" });
    }
  }
  return { tree, entries, blobs: await store.blobs(blobsOf(steps)) };
}
