export type ArchiveFormat = "zip" | "gzip" | "tar";

/** Goes by the first bytes, because names and media types are often wrong or missing. */
export async function archiveFormat(blob: Blob): Promise<ArchiveFormat | undefined> {
  const head = String.fromCharCode(...new Uint8Array(await blob.slice(0, 262).arrayBuffer()));
  if (["PK\x03\x04", "PK\x05\x06", "PK\x07\x08"].includes(head.slice(0, 4))) return "zip";
  if (head.startsWith("\x1f\x8b")) return "gzip";
  return head.slice(257) === "ustar" && head.includes("\0") ? "tar" : undefined;
}
