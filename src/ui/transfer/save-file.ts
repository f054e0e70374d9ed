const REVOKE_MS = 60_000;

/** The type is always opaque bytes: a blob URL has this page's origin, so HTML or SVG must never render from one. */
export function saveFile(path: string, data: BlobPart): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([data], { type: "application/octet-stream" }));
  link.download = path.slice(path.lastIndexOf("/") + 1);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), REVOKE_MS);
}
