import { DEFAULT_LIMITS } from "../../index.ts";

/** A file with its path below what was dropped or picked; a folder's own name is the first part. */
export type PathFile = readonly [path: string, file: File];

const CLUTTER = /(^|\/)(\.git|__MACOSX|__pycache__|\.DS_Store|Thumbs\.db)(\/|$)/;

function withPaths(files: Iterable<File>): PathFile[] {
  return [...files]
    .map((file): PathFile => [file.webkitRelativePath || file.name, file])
    .filter(([path]) => !CLUTTER.test(path));
}

/** The browser gives a folder's entries about a hundred at a time. */
async function* batchesOf(folder: FileSystemDirectoryEntry): AsyncGenerator<FileSystemEntry[]> {
  const reader = folder.createReader();
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((done, fail) => reader.readEntries(done, fail));
    if (entries.length === 0) return;
    yield entries.filter(({ fullPath }) => !CLUTTER.test(fullPath));
  }
}

async function readLeaf(leaf: FileSystemEntry): Promise<PathFile> {
  return [
    leaf.fullPath.slice(1),
    await new Promise<File>((done, fail) => (leaf as FileSystemFileEntry).file(done, fail)),
  ];
}

/** Call it during the event, after which the browser empties `transfer`. */
export async function readDrop(
  transfer: DataTransfer,
  signal: AbortSignal,
): Promise<PathFile[] | "too-many"> {
  const found: PathFile[] = [];
  const folders: FileSystemEntry[] = [];
  for (const item of transfer.items) {
    const entry = item.webkitGetAsEntry();
    const file = item.getAsFile();
    if (entry?.isDirectory) folders.push(entry);
    else if (file) found.push([file.name, file]);
  }
  const leaves: FileSystemEntry[][] = [];
  let count = 0;
  // The list grows as folders are read. All are counted before any file is opened, which takes longer.
  for (const folder of folders) {
    for await (const entries of batchesOf(folder as FileSystemDirectoryEntry)) {
      signal.throwIfAborted();
      count += entries.length;
      if (count > DEFAULT_LIMITS.archiveEntries) return "too-many";
      folders.push(...entries.filter(({ isDirectory }) => isDirectory));
      leaves.push(entries.filter(({ isFile }) => isFile));
    }
  }
  for (const batch of leaves) {
    found.push(...(await Promise.all(batch.map(readLeaf))));
    signal.throwIfAborted();
  }
  return found;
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
