import type { Entry } from "../core/files.ts";
import { sliceFile } from "../files/contents.ts";
import type { PackFiles } from "./pack.ts";

/** One file that an update adds, changes or removes, by its path in the pack. */
export interface FileUpdate {
  path: string;
  before?: Blob;
  after?: Blob;
}

/** What installing would replace. */
export interface SkillUpdate {
  skills: string[];
  files: FileUpdate[];
}

const identity = (entry: Entry | undefined) =>
  entry?.kind === "file" ? entry.hash : entry?.kind === "link" ? `-> ${entry.target}` : undefined;

function contentOf({ entries, blobs }: PackFiles, path: string): Blob | undefined {
  const entry = entries.get(path);
  if (entry?.kind === "link") return new Blob([`-> ${entry.target}`]);
  const blob = entry?.kind === "file" && blobs.get(entry.blob);
  return blob ? sliceFile(entry, blob) : undefined;
}

export function changedFiles(before: PackFiles, after: PackFiles): FileUpdate[] {
  return [...new Set([...before.entries.keys(), ...after.entries.keys()])]
    .filter((path) => identity(before.entries.get(path)) !== identity(after.entries.get(path)))
    .sort()
    .map((path) => ({ path, before: contentOf(before, path), after: contentOf(after, path) }));
}
