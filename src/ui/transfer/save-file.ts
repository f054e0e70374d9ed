const REVOKE_MS = 60_000;

/** The type is always opaque bytes: a blob URL has this page's origin, so HTML or SVG must never render from one. */
export function saveFile(path: string, bytes: Uint8Array<ArrayBuffer>): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  link.download = path.slice(path.lastIndexOf("/") + 1);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), REVOKE_MS);
}
