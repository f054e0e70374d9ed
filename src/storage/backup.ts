/** A whole store as one zip: `backup.json` has the records, and `blobs/` what they name. */
import { parse, stringify } from "devalue";
import * as z from "zod/mini";
import { SkilltabError } from "../core/errors.ts";
import type { Limits } from "../core/limits.ts";
import { readOwnZip } from "../files/archives/read-own-zip.ts";
import { writeZip } from "../files/archives/write-zip.ts";
import { FORMAT_VERSION, type Store, type StoredRecord } from "./store.ts";

const MANIFEST = "backup.json";

const manifest = z.object({
  format: z.int(),
  records: z.array(z.object({ key: z.string(), value: z.unknown(), blobs: z.optional(z.array(z.string())) })),
});

const blobPath = (id: string): string => `blobs/${encodeURIComponent(id)}`;

/** Starts over if a write deletes a blob between the two reads: such a backup could not be restored. */
async function readAll(store: Store, attempts = 5): Promise<[StoredRecord[], Map<string, Blob>]> {
  const records = await store.list("");
  const ids = records.flatMap((record) => record.blobs ?? []);
  const blobs = await store.blobs(ids);
  if (ids.every((id) => blobs.has(id))) return [records, blobs];
  if (attempts > 1) return readAll(store, attempts - 1);
  throw new SkilltabError(
    "storage-busy",
    "Files kept changing during the backup. Let running work end, then try again.",
  );
}

export async function writeBackup(store: Store): Promise<Blob> {
  const [records, blobs] = await readAll(store);
  return writeZip([
    [MANIFEST, new Blob([stringify({ format: FORMAT_VERSION, records })])],
    ...Array.from(blobs, ([id, blob]) => [blobPath(id), blob] as const),
  ]);
}

/** Adds what the store lacks, all at once, and replaces nothing. */
export async function restoreBackup(
  store: Store,
  backup: Blob,
  limits: Limits,
): Promise<{ added: number; kept: number }> {
  const files = await readOwnZip(backup, { bytes: limits.backupBytes, files: limits.archiveEntries });
  let content: z.infer<typeof manifest>;
  try {
    content = manifest.parse(parse((await files.get(MANIFEST)?.text()) ?? ""));
  } catch (cause) {
    throw new SkilltabError("bad-backup", `This is not a Skilltab backup: it has no readable ${MANIFEST}.`, {
      cause,
    });
  }
  if (content.format > FORMAT_VERSION) {
    throw new SkilltabError("storage-too-new", "This backup was made by a newer Skilltab. Restore it there.");
  }
  const existing = new Set((await store.list("")).map(({ key }) => key));
  const put = content.records.filter(({ key }) => !existing.has(key));
  const ids = put.flatMap((record) => record.blobs ?? []);
  const blobs = await store.blobs(ids);
  for (const id of ids) {
    const blob = blobs.get(id) ?? files.get(blobPath(id));
    if (!blob) throw new SkilltabError("bad-backup", `The backup is incomplete: it lacks ${blobPath(id)}.`);
    blobs.set(id, blob);
  }
  await store.write({ put, blobs, isForeign: true });
  return { added: put.length, kept: content.records.length - put.length };
}
