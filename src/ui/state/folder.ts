/** Files that can be previewed: a workspace, a skill's folder or what a skill has saved. */
export interface Folder {
  has(path: string): boolean;
  read(path: string): Promise<Uint8Array<ArrayBuffer>>;
  /** Differs once the file has changed. */
  version?(path: string): string;
}

export interface Place {
  folder: Folder;
  path: string;
}

export function extensionOf(path: string): string {
  return /\.([^./]+)$/.exec(path)?.[1]?.toLowerCase() ?? "";
}

const IMAGE_TYPES = new Map([
  ...["png", "jpeg", "gif", "webp", "avif", "bmp"].map((name) => [name, `image/${name}`] as const),
  ["jpg", "image/jpeg"],
  ["ico", "image/x-icon"],
  ["svg", "image/svg+xml"],
]);

export function imageTypeOf(path: string): string | undefined {
  return IMAGE_TYPES.get(extensionOf(path));
}

/** The path that `relative` names when it is written in the file `from`. */
export function beside(from: string, relative: string): string {
  const parts = from.split("/").slice(0, -1);
  for (const part of relative.split("/")) {
    if (part === "..") parts.pop();
    else if (part !== ".") parts.push(part);
  }
  return parts.join("/");
}

/** Unlike a blob URL, a data URL never has this page's origin. */
export function dataUrl(bytes: BlobPart, type: string): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(new Blob([bytes], { type }));
  });
}

/** `a.csv`, or else `a-2.csv` and so on. */
export function freeName(path: string, isTaken: (path: string) => boolean): string {
  let name = path;
  for (let n = 2; isTaken(name); n++) name = path.replace(/(\.[^./]+)?$/, `-${n}$1`);
  return name;
}
