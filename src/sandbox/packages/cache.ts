/** Packages of any language, unpacked and kept by hash. Nothing is stored until it is whole and checked. */
import { messageOf, SkilltabError } from "../../core/errors.ts";
import type { Entry } from "../../core/files.ts";
import type { Limits } from "../../core/limits.ts";
import { sha256 } from "../../files/contents.ts";
import { isPlainPath } from "../../files/paths.ts";
import type { Store } from "../../storage/store.ts";
import type { UnpackedPackage } from "../protocol.ts";
import { buildVolume, volumeOf } from "../volume.ts";
import { downloadChecked, type Fetched, fetchWhole, type PackageFile, type Transfer } from "./download.ts";

/** A package's files, by relative path. */
export type PackageContent = Iterable<readonly [path: string, bytes: Uint8Array<ArrayBuffer>]>;
export type Unpack = (archive: Uint8Array<ArrayBuffer>) => Promise<PackageContent>;
export type IndexPage = Omit<Fetched, "bytes"> & { text: string };

type Stored = Pick<UnpackedPackage, "pages" | "top">;

/** As long as PyPI lets its own pages be cached. */
const PAGE_FRESH_MS = 10 * 60_000;

function layOut(content: PackageContent): UnpackedPackage {
  const entries = new Map<string, Entry>();
  const parts: Uint8Array<ArrayBuffer>[] = [];
  const top = new Set<string>();
  let offset = 0;
  for (const [path, bytes] of content) {
    if (!isPlainPath(path)) throw new Error(`It holds the path ${JSON.stringify(path)}.`);
    entries.set(`/${path}`, { kind: "file", hash: "", size: bytes.length, blob: "", offset, mtime: 0 });
    top.add(path.split("/", 1)[0] as string);
    parts.push(bytes);
    offset += bytes.length;
  }
  return { ...buildVolume(entries, new Map([["", new Blob(parts)]])), top: [...top] };
}

/** A proxy can end a page early without an error, and such a page must not be kept. */
function checkWhole(label: string, json: string): void {
  try {
    JSON.parse(json);
  } catch {
    throw new SkilltabError(
      "package-cut",
      `${label} could not be looked up: the index's reply was cut short. Try again.`,
    );
  }
}

export class PackageCache {
  readonly #store: Store;
  readonly #limits: Limits;

  constructor(store: Store, limits: Limits) {
    this.#store = store;
    this.#limits = limits;
  }

  /** From the cache, else downloaded, checked against its hash and unpacked. */
  async load(file: PackageFile, unpack: Unpack, transfer: Transfer): Promise<UnpackedPackage> {
    const kept = await this.get(file.hash);
    if (kept) return kept;
    const archive = await downloadChecked(file, { ...transfer, maxBytes: this.#limits.packageBytes });
    const content = await unpack(archive).catch((error) => {
      throw new SkilltabError("package-damaged", `${file.label} could not be unpacked. ${messageOf(error)}`);
    });
    return this.put(file.hash, content);
  }

  /** `id` is a package's hash, or a name for files made from one. */
  async get(id: string): Promise<UnpackedPackage | undefined> {
    const stored = await this.#store.get<Stored & { blobId: string }>(`package/files/${id}`);
    const blob = stored && (await this.#store.blobs([stored.blobId])).get(stored.blobId);
    return stored && blob && { ...volumeOf(blob, stored.pages), top: stored.top };
  }

  async put(id: string, content: PackageContent): Promise<UnpackedPackage> {
    const unpacked = layOut(content);
    const { blob, pages, top } = unpacked;
    const blobId = await sha256(blob);
    await this.#store.write({
      put: [{ key: `package/files/${id}`, value: { pages, top, blobId }, blobs: [blobId] }],
      blobs: new Map([[blobId, blob]]),
    });
    return unpacked;
  }

  /** A page of an index: a recent copy, else the index's, else an old copy if the index is out of reach. */
  async page(
    label: string,
    url: string,
    accept: string,
    signal: AbortSignal,
    freshMs = PAGE_FRESH_MS,
  ): Promise<IndexPage> {
    const key = `package/pages/${url}`;
    const kept = await this.#store.get<IndexPage & { time: number }>(key);
    if (kept && Date.now() - kept.time < freshMs) return kept;
    try {
      const maxBytes = this.#limits.responseBytes;
      const { bytes, ...rest } = await fetchWhole({ label, url }, { signal, accept, maxBytes });
      const value = { ...rest, text: new TextDecoder().decode(bytes), time: Date.now() };
      if (value.type.includes("json")) checkWhole(label, value.text);
      await this.#store.write({ put: [{ key, value }] });
      return value;
    } catch (error) {
      if (kept && error instanceof SkilltabError && error.code !== "package-not-found") return kept;
      throw error;
    }
  }
}
