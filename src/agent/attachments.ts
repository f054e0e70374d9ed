import type { FileData, FileInfo } from "../core/files.ts";
import { byteLength, sha256 } from "../files/contents.ts";
import { numbered, WORKSPACE, workspacePath } from "../files/paths.ts";
import type { Workspace } from "../files/workspace.ts";

export type Attachments = Iterable<File> | Record<string, FileData>;

export function entriesOf(files: Attachments = []): [path: string, data: FileData][] {
  if (!(Symbol.iterator in files)) return Object.entries(files);
  return Array.from(files, (file) => [file.webkitRelativePath || file.name, file]);
}

/** Writes all the files or none. One whose name is taken by anything different gets a numbered name. */
export async function attach(workspace: Workspace, files: [string, FileData][]): Promise<FileInfo[]> {
  const placed = new Map<string, FileData>();
  // Sizes come first, so that a file past the quota is refused unread.
  const isFreeFor = async (path: string, data: FileData) => {
    const [rival, entry] = [placed.get(path), workspace.tree.entries.get(path)];
    if (rival !== undefined)
      return byteLength(rival) === byteLength(data) && (await sha256(rival)) === (await sha256(data));
    if (entry?.kind !== "file") return !entry;
    return entry.size === byteLength(data) && entry.hash === (await sha256(data));
  };
  for (const [given, data] of files) {
    const wanted = workspacePath(given);
    let number = 1;
    while (!(await isFreeFor(numbered(wanted, number), data))) number++;
    placed.set(numbered(wanted, number), data);
  }
  await workspace.write(placed);
  return Array.from(placed, ([path, data]) => ({
    path: path.slice(WORKSPACE.length + 1),
    size: byteLength(data),
  }));
}
