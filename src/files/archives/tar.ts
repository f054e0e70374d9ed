import { createTarDecoder, type ParsedTarEntry } from "modern-tar";
import type { Limits } from "../../core/limits.ts";
import { type Items, Listing, type OnProgress, portablePath } from "./listing.ts";
import { damaged, metered, Refusal } from "./refusal.ts";

async function readBody({ header, body }: ParsedTarEntry): Promise<Uint8Array<ArrayBuffer>> {
  const bytes = new Uint8Array(header.size);
  const reader = body.getReader();
  for (let at = 0, next = await reader.read(); !next.done; next = await reader.read()) {
    bytes.set(next.value, at);
    at += next.value.length;
  }
  return bytes;
}

async function addEntry(listing: Listing, entry: ParsedTarEntry): Promise<void> {
  const { name, size, type, mode = 0, linkname = "" } = entry.header;
  // A hard link is a second name for an earlier file, and counts as a copy of it.
  const twin = type === "link" && listing.items.get(portablePath(linkname).replace(/^(\.\/)+/, ""));
  const path = listing.admit(name, twin && twin.kind === "file" ? twin.bytes.length : size);
  if (path && type === "file") {
    listing.add(path, { kind: "file", bytes: await readBody(entry), executable: (mode & 0o111) !== 0 });
    return;
  }
  await entry.body.cancel();
  if (!path) return;
  if (type === "directory") listing.add(path, { kind: "dir" });
  else if (type === "symlink") listing.add(path, { kind: "link", target: linkname });
  else if (twin) listing.add(path, twin);
  else if (type === "link") {
    throw new Refusal(
      "unsafe-link",
      `${path} is a hard link to ${linkname}, which is outside the pack.`,
      path,
    );
  }
}

/** Progress is in packed bytes: a tar does not say how many files it holds. */
export async function listTar(
  blob: Blob,
  gzipped: boolean,
  limits: Limits,
  onProgress?: OnProgress,
): Promise<Items> {
  const listing = new Listing(limits, blob.size);
  let bytes = blob.stream().pipeThrough(metered((done) => onProgress?.({ done, total: blob.size })));
  if (gzipped) {
    const gunzip = new DecompressionStream("gzip") as TransformStream<Uint8Array, Uint8Array>;
    // Skipped entries and padding are inflated too, so the stream itself is held to the limits.
    bytes = bytes.pipeThrough(gunzip).pipeThrough(metered((total) => listing.checkSize(total)));
  }
  const entries = bytes.pipeThrough(createTarDecoder({ strict: true })).getReader();
  try {
    for (let next = await entries.read(); !next.done; next = await entries.read()) {
      await addEntry(listing, next.value);
    }
  } catch (error) {
    await Promise.allSettled([entries.cancel(error)]);
    throw damaged(error);
  }
  return listing.items;
}
