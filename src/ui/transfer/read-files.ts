import { DEFAULT_LIMITS } from "../../index.ts";

/** A file with its path below what was dropped or picked; a folder's own name is the first part. */
export type PathFile = readonly [path: string, file: File];

const CLUTTER = /(^|\/)(\.git|__MACOSX|__pycache__|\.DS_Store|Thumbs\.db)(\/|$)/;

function withPaths(files: Iterable<File>): PathFile[] {
  return [...files]
    .map((file): PathFile => [file.webkitRelativePath || file.name, file])
    .filter(([path]) => !CLUTTER.test(path));
}

/** Call it during the event, after which the browser empties `transfer`. Undefined if there are too many files. */
export async function readDrop(transfer: DataTransfer): Promise<PathFile[] | undefined> {
  const found: PathFile[] = [];
  const entries: FileSystemEntry[] = [];
  for (const item of transfer.items) {
    const entry = item.webkitGetAsEntry();
    const file = item.getAsFile();
    if (entry?.isDirectory) entries.push(entry);
    else if (file) found.push([file.name, file]);
  }
  const leaves: FileSystemFileEntry[] = [];
  // The list grows as folders are read.
  for (const entry of entries) {
    if (CLUTTER.test(entry.fullPath)) continue;
    if (entry.isFile) {
      leaves.push(entry as FileSystemFileEntry);
      continue;
    }
    const reader = (entry as FileSystemDirectoryEntry).createReader();
    for (;;) {
      const some = await new Promise<FileSystemEntry[]>((done, fail) => reader.readEntries(done, fail));
      if (some.length === 0) break;
      for (const child of some) entries.push(child);
      if (entries.length > DEFAULT_LIMITS.archiveEntries) return undefined;
    }
  }
  const read = async (leaf: FileSystemFileEntry): Promise<PathFile> => [
    leaf.fullPath.slice(1),
    await new Promise<File>((done, fail) => leaf.file(done, fail)),
  ];
  return [...found, ...(await Promise.all(leaves.map(read)))];
}

/** Opens the browser's picker. Resolves to no files if it is cancelled. */
export function pickFiles(options: { folder?: boolean; accept?: string } = {}): Promise<PathFile[]> {
  const input = document.createElement("input");
  input.type = "file";
  input.multiple = true;
  input.webkitdirectory = options.folder ?? false;
  input.accept = options.accept ?? "";
  input.click();
  return new Promise((resolve) => {
    input.onchange = input.oncancel = () => resolve(withPaths(input.files ?? []));
  });
}
