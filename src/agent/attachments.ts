import type { FileData, FileInfo } from "../core/files.ts";
import { sha256, toBytes } from "../files/contents.ts";
import { numbered, WORKSPACE, workspacePath } from "../files/paths.ts";
import type { Workspace } from "../files/workspace.ts";

export type Attachments = Iterable<File> | Record<string, FileData>;

export function entriesOf(files: Attachments = []): [path: string, data: FileData][] {
  if (!(Symbol.iterator in files)) return Object.entries(files);
  return Array.from(files, (file) => [file.webkitRelativePath || file.name, file]);
}

/** Writes all the files or none. One whose name is taken by anything different gets a numbered name. */
export async function attach(workspace: Workspace, files: [string, FileData][]): Promise<FileInfo[]> {
  const placed = new Map<string, { hash: string; bytes: Uint8Array }>();
  for (const [given, data] of files) {
    const wanted = workspacePath(given);
    const bytes = await toBytes(data);
    const hash = await sha256(bytes);
    for (let number = 1; ; number++) {
      const path = numbered(wanted, number);
      const there = placed.get(path) ?? workspace.tree.entries.get(path);
      if (there && !("hash" in there && there.hash === hash)) continue;
      placed.set(path, { hash, bytes });
      break;
    }
  }
  await workspace.write(Array.from(placed, ([path, { bytes }]) => [path, bytes] as const));
  return Array.from(placed, ([path, { bytes }]) => ({
    path: path.slice(WORKSPACE.length + 1),
    size: bytes.length,
  }));
}
