/** Turns what a worker says it wrote into changes that are safe to store. */
import { SkilltabError } from "../core/errors.ts";
import type { Entry } from "../core/files.ts";
import type { Change } from "../files/file-tree.ts";
import { isPlainPath, isWithin, parentOf, resolvePath, WORKSPACE } from "../files/paths.ts";
import { areaOf, HOME, type Owner } from "./layout.ts";
import type { FileChange } from "./protocol.ts";

export interface SortedChanges extends Record<Owner, Map<string, Change>> {
  changed: string[];
  removed: string[];
  /** Links that were not kept, since they lead out of their owner's folders. */
  droppedLinks: string[];
}

function refuse(path: string): never {
  throw new SkilltabError(
    "bad-path",
    `The command wrote a path that cannot be kept: ${JSON.stringify(path.slice(0, 200))}.`,
  );
}

export function sortChanges(
  reported: ReadonlyMap<string, FileChange>,
  stored: Record<Owner, ReadonlyMap<string, Entry>>,
  maxPathLength: number,
): SortedChanges {
  const sorted: SortedChanges = {
    conversation: new Map(),
    principal: new Map(),
    changed: [],
    removed: [],
    droppedLinks: [],
  };
  const goneFolders = new Set<string>();
  for (const [path, reportedChange] of reported) {
    const area = areaOf(path);
    if (!area || path === area.root || path.length > maxPathLength || !isPlainPath(path.slice(1)))
      refuse(path);
    let change: Change = reportedChange;
    if (change.kind === "link") {
      // The conversation's links would otherwise steer a skill's next write into the skill's own files.
      const target = resolvePath(parentOf(path), change.target);
      if (target.length > maxPathLength) refuse(path);
      if (area.owner === "principal" || areaOf(target)?.owner === "conversation")
        change = { kind: "link", target };
      else {
        sorted.droppedLinks.push(path);
        change = { kind: "removed" };
      }
    }
    // Only the library lies below a principal's files, so only there must a removal be remembered.
    if (change.kind === "removed" && (area.owner === "conversation" || area.root === HOME)) change = null;
    if (change?.kind !== "dir" && stored[area.owner].get(path)?.kind === "dir") goneFolders.add(path);
    sorted[area.owner].set(path, change);
  }

  const { conversation } = sorted;
  for (const path of goneFolders.size > 0 ? stored.conversation.keys() : []) {
    for (let dir = parentOf(path); dir !== "/" && !conversation.has(path); dir = parentOf(dir)) {
      if (goneFolders.has(dir)) conversation.set(path, null);
    }
  }
  for (const [path, change] of conversation) {
    const dir = parentOf(path);
    const parent = conversation.has(dir) ? conversation.get(dir) : stored.conversation.get(dir);
    if (change && parentOf(dir) !== "/" && parent?.kind !== "dir") refuse(path);
    if (!isWithin(WORKSPACE, path)) continue;
    const relative = path.slice(WORKSPACE.length + 1);
    const before = stored.conversation.get(path);
    const isFile = change !== null && change.kind !== "dir";
    const wasFile = before !== undefined && before.kind !== "dir";
    if (isFile || wasFile) sorted.changed.push(relative);
    if (wasFile && !isFile) sorted.removed.push(relative);
  }
  sorted.changed.sort();
  sorted.removed.sort();
  return sorted;
}
