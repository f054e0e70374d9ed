import type { Limits } from "../../core/limits.ts";
import { joinPath, MAX_LINK_HOPS } from "../paths.ts";
import { type Items, isAbsolute, portablePath } from "./listing.ts";
import { Refusal } from "./refusal.ts";

/** The folder of a relative path; the root is the empty string. */
export function folderOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf("/"), 0));
}

/**
 * Follows a relative path through links, part by part as a kernel does.
 * Gives `outside` if it climbs above the root, and `loop` if it never ends.
 */
export function realPath(
  items: ReadonlyMap<string, { kind: string; target?: string }>,
  path: string,
): { path: string } | "outside" | "loop" {
  const ahead = path.split("/").reverse();
  let real = "";
  let hops = 0;
  for (let part = ahead.pop(); part !== undefined; part = ahead.pop()) {
    if (part === "..") {
      if (real === "") return "outside";
      real = folderOf(real);
    } else if (part !== "" && part !== ".") {
      const next = joinPath(real, part);
      const target = items.get(next)?.target;
      if (target === undefined) real = next;
      else if (isAbsolute(target)) return "outside";
      else if (++hops > MAX_LINK_HOPS) return "loop";
      else ahead.push(...target.split("/").reverse());
    }
  }
  return { path: real };
}

function relativePath(folder: string, path: string): string {
  const from = folder.split("/").filter(Boolean);
  const to = path.split("/").filter(Boolean);
  let shared = 0;
  while (shared < from.length && from[shared] === to[shared]) shared++;
  return [...from.slice(shared).map(() => ".."), ...to.slice(shared)].join("/") || ".";
}

/** The folders that hold something. */
function filledFolders(items: Items, most: number): Set<string> {
  const folders = new Set([""]);
  for (const path of items.keys()) {
    for (let folder = folderOf(path); !folders.has(folder); folder = folderOf(folder)) {
      if ((items.get(folder)?.kind ?? "dir") !== "dir") {
        throw new Refusal("path-conflict", `${path} lies inside ${folder}, which is not a folder.`, path);
      }
      if (folders.add(folder).size > most + 1)
        throw new Refusal("too-many-files", `There are more than the limit of ${most} folders.`);
    }
  }
  return folders;
}

export interface Tree {
  /** The folders around everything, which were taken off. */
  wrapper: string;
  /** Sorted by path. Only empty folders have an item, and each link leads straight to what it means. */
  items: Items;
  /** Links to nothing, which were left out. */
  dangling: string[];
}

/** Takes off wrapper folders and checks that the rest is one tree, which no link leaves. */
export function toTree(listed: Items, { pathLength, archiveEntries }: Limits): Tree {
  const folders = filledFolders(listed, archiveEntries);
  const leaves = [...listed].filter(([path]) => !folders.has(path)).sort(([a], [b]) => (a < b ? -1 : 1));
  let wrapper = folderOf(leaves[0]?.[0] ?? "");
  while (wrapper && !leaves.at(-1)?.[0].startsWith(`${wrapper}/`)) wrapper = folderOf(wrapper);
  const unwrap = (path: string) => (wrapper ? path.slice(wrapper.length + 1) : path);

  const links = new Map<string, { kind: "link"; target: string }>();
  for (const [path, item] of leaves) {
    if (item.kind !== "link") continue;
    if (item.target.length > pathLength) {
      throw new Refusal("unsafe-link", `The link ${path} is longer than ${pathLength} characters.`, path);
    }
    links.set(path, { kind: "link", target: portablePath(item.target) });
  }

  const tree: Tree = { wrapper, items: new Map(), dangling: [] };
  for (const [path, item] of leaves) {
    if (item.kind !== "link") {
      tree.items.set(unwrap(path), item);
      continue;
    }
    const real = realPath(links, path);
    if (real === "outside" || (real !== "loop" && wrapper && !`${real.path}/`.startsWith(`${wrapper}/`))) {
      const message = `${path} is a link to ${item.target}, which is outside the pack. Replace it with a copy of the file.`;
      throw new Refusal("unsafe-link", message, path);
    }
    if (real === "loop" || !(listed.has(real.path) || folders.has(real.path))) tree.dangling.push(path);
    else tree.items.set(unwrap(path), { kind: "link", target: relativePath(folderOf(path), real.path) });
  }
  return tree;
}
