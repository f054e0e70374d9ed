/** Turns what a worker says it wrote into changes that are safe to store. */
import { SkilltabError } from "../core/errors.ts";
import type { Entry } from "../core/files.ts";
import { formatBytes, type Limits } from "../core/limits.ts";
import type { Change } from "../files/file-tree.ts";
import { isPlainPath, isWithin, parentOf, resolvePath, WORKSPACE } from "../files/paths.ts";
import { areaOf, HOME, type Owner } from "./layout.ts";
import type { Exit } from "./protocol.ts";

export interface SortedChanges extends Record<Owner, Map<string, Change>> {
  changed: string[];
  removed: string[];
  readFromSkill: string[];
  /** Links that were not kept, since they lead out of their owner's folders. */
  droppedLinks: string[];
}

type Report = Pick<Exit, "changes" | "readFromSkill">;

function refuse(path: string): never {
  throw new SkilltabError(
    "bad-path",
    `The command wrote a path that cannot be kept: ${JSON.stringify(path.slice(0, 200))}.`,
  );
}

/** On Windows a backslash parts a path too, so `..\\x` would leave the folder that an export is unpacked into. */
const CLIMBS = /(^|[\\/])\.\.([\\/]|$)/;
/** The furthest time that a `Date` holds. */
const LAST_TIME = 8.64e15;

/** Many files can be views of one buffer, so a small message could have the page hash terabytes. */
function checkSize({ changes }: Report, { workspaceBytes }: Limits): void {
  let bytes = 0;
  for (const change of changes.values()) if (change.kind === "file") bytes += change.data.length;
  // Each of the two owners has the quota.
  if (bytes <= 2 * workspaceBytes) return;
  const message = `The files would take more than the limit of ${formatBytes(workspaceBytes)}.`;
  throw new SkilltabError("workspace-too-large", message);
}

/** Throws a `SkilltabError` if any of it cannot be kept. */
export function sortChanges(
  report: Report,
  stored: Record<Owner, ReadonlyMap<string, Entry>>,
  limits: Limits,
): SortedChanges {
  checkSize(report, limits);
  const isSound = (relative: string) =>
    relative.length < limits.pathLength && isPlainPath(relative) && !CLIMBS.test(relative);
  const sorted: SortedChanges = {
    conversation: new Map(),
    principal: new Map(),
    changed: [],
    removed: [],
    readFromSkill: report.readFromSkill.filter(isSound).slice(0, limits.workspaceFiles),
    droppedLinks: [],
  };
  const goneFolders = new Set<string>();
  for (const [path, reportedChange] of report.changes) {
    const area = areaOf(path);
    if (!area || path === area.root || !isSound(path.slice(1))) refuse(path);
    let change: Change = reportedChange;
    if (change.kind === "file" && Math.abs(change.mtime ?? 0) > LAST_TIME) change = { ...change, mtime: 0 };
    if (change.kind === "link") {
      if (change.target.length > limits.pathLength || change.target.includes("\0")) refuse(path);
      // The conversation's links would otherwise steer a skill's next write into the skill's own files.
      const target = resolvePath(parentOf(path), change.target);
      if (target.length > limits.pathLength) refuse(path);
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
