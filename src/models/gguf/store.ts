import { messageOf } from "../../core/errors.ts";
import { type LoadProgress, ModelError } from "../../core/model.ts";
import { fetchOrGiveUp } from "../../core/stall.ts";
import { downloadError, noRoomError } from "../local/engine.ts";
import { checkHeader, checkSize, nameOf } from "./file.ts";

// Each file has a cache of its own, which holds it in parts. wllama's store cannot resume a download.

const CACHE_PREFIX = "skilltab-gguf:";
const PART_BYTES = 16 * 1024 * 1024;

interface Manifest {
  parts: number;
  storedBytes: number;
  /** As the server announced it; 0 if it did not. */
  totalBytes: number;
  /** Tells whether the rest of the file belongs to the parts that we have. */
  version: string;
  complete: boolean;
}

/** A cache's keys must be web addresses. Nothing is fetched from these. */
const keyOf = (entry: number | "manifest") => `https://gguf.invalid/${entry}`;
const lengthOf = ({ headers }: Response) => Number(headers.get("content-length"));
const versionOf = ({ headers }: Response) => `${headers.get("etag")} ${headers.get("last-modified")}`;

export async function storedState(url: string): Promise<Manifest | undefined> {
  return (await globalThis.caches?.match(keyOf("manifest"), { cacheName: CACHE_PREFIX + url }))?.json();
}

/** The addresses of the files that are stored, in whole or in part. */
export async function storedUrls(): Promise<string[]> {
  const names = (await globalThis.caches?.keys()) ?? [];
  return names.filter((name) => name.startsWith(CACHE_PREFIX)).map((name) => name.slice(CACHE_PREFIX.length));
}

export async function deleteStored(url: string): Promise<void> {
  await globalThis.caches?.delete(CACHE_PREFIX + url);
}

async function request(url: string, init: RequestInit): Promise<Response> {
  const response = await fetchOrGiveUp(url, { cache: "no-store", ...init }).catch((error) => {
    init.signal?.throwIfAborted();
    throw downloadError(nameOf(url), `${messageOf(error)}; the server must also allow this page's origin`);
  });
  const { status } = response;
  if (response.ok || status === 416) return response;
  if (status >= 500 || status === 429) throw downloadError(nameOf(url), `HTTP ${status}`);
  throw new ModelError(
    "model-not-found",
    `The server did not hand over ${nameOf(url)} (HTTP ${status}). Check the address, or download the file and choose it from disk.`,
  );
}

/** The size that the server announces, if it does. */
export async function remoteSize(url: string, signal?: AbortSignal): Promise<number | undefined> {
  const size = lengthOf(await request(url, { method: "HEAD", signal }));
  checkSize(size, nameOf(url));
  return size || undefined;
}

/** Asks for what `known` lacks, or for the whole file if the server cannot give that. */
async function requestRest(url: string, known: Manifest | undefined, signal: AbortSignal) {
  // `If-Range` would need a preflight, so the versions are compared here.
  const headers = known && { range: `bytes=${known.storedBytes}-` };
  const response = await request(url, { headers, signal });
  if (!known || response.status === 200) {
    const fresh = { parts: 0, storedBytes: 0, totalBytes: lengthOf(response), version: versionOf(response) };
    return { response, manifest: { ...fresh, complete: false } };
  }
  const fits = known.storedBytes + lengthOf(response) === known.totalBytes;
  if (response.status === 206 && fits && versionOf(response) === known.version)
    return { response, manifest: known };
  await response.body?.cancel();
  return requestRest(url, undefined, signal);
}

async function download(url: string, signal: AbortSignal, onProgress: (progress: LoadProgress) => void) {
  const { response, manifest } = await requestRest(url, await storedState(url), signal);
  const reader = (response.body ?? new Blob().stream()).getReader();
  let chunks: BlobPart[] = [];
  let loadedBytes = manifest.storedBytes;
  let reportedStep = -1;

  async function storePart(complete: boolean) {
    const part = new Blob(chunks);
    chunks = [];
    if (manifest.parts === 0) {
      await checkHeader(part, nameOf(url));
      await deleteStored(url);
    }
    const cache = await caches.open(CACHE_PREFIX + url);
    await cache.put(keyOf(manifest.parts++), new Response(part));
    Object.assign(manifest, { storedBytes: loadedBytes, complete });
    await cache.put(keyOf("manifest"), Response.json(manifest));
  }

  try {
    for (;;) {
      // A compressed response announces less than it holds.
      const totalBytes = manifest.totalBytes >= loadedBytes ? manifest.totalBytes : 0;
      checkSize(totalBytes || loadedBytes, nameOf(url));
      const fraction = totalBytes && loadedBytes / totalBytes;
      const step = Math.floor(totalBytes ? fraction * 500 : loadedBytes / PART_BYTES);
      if (step !== reportedStep)
        onProgress({ phase: "download", fraction, loadedBytes, totalBytes: totalBytes || undefined });
      reportedStep = step;

      const { done, value } = await reader.read();
      if (done) return await storePart(true);
      chunks.push(value);
      loadedBytes += value.length;
      if (loadedBytes - manifest.storedBytes >= PART_BYTES) await storePart(false);
    }
  } finally {
    void Promise.allSettled([reader.cancel()]);
  }
}

async function readStored(url: string): Promise<Blob | undefined> {
  const manifest = await storedState(url);
  if (!manifest?.complete) return undefined;
  const cache = await caches.open(CACHE_PREFIX + url);
  const parts = Array.from(
    { length: manifest.parts },
    async (_, part) => (await cache.match(keyOf(part)))?.blob() ?? "",
  );
  const file = new Blob(await Promise.all(parts));
  if (file.size === manifest.storedBytes) return file;
  await deleteStored(url);
  return undefined;
}

/** The file at an absolute URL. It is downloaded once, resumes where it broke off, and then works offline. */
export async function fetchGguf(
  url: string,
  signal: AbortSignal,
  onProgress: (progress: LoadProgress) => void,
): Promise<Blob> {
  if (!globalThis.caches)
    throw new ModelError("model-download", "A model can be stored only by a page on https or localhost.");
  try {
    // Two tabs may want the same file.
    return await navigator.locks.request(CACHE_PREFIX + url, { signal }, async () => {
      const stored = await readStored(url);
      if (stored) return stored;
      await download(url, signal, onProgress);
      return (await readStored(url)) ?? Promise.reject(noRoomError(nameOf(url)));
    });
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof ModelError) throw error;
    const full = error instanceof Error && error.name === "QuotaExceededError";
    throw full ? noRoomError(nameOf(url)) : downloadError(nameOf(url), messageOf(error));
  }
}
