import { proxy, wrap } from "comlink";
import workerUrl from "../../workers/import.ts?worker&url";
import { SkilltabError } from "../core/errors.ts";
import type { Limits } from "../core/limits.ts";
import { startWorker, workerAdvice } from "../core/worker.ts";
import type { OnProgress } from "../files/archives/listing.ts";
import type { PackReading, Provenance } from "./pack.ts";
import type { Packed, unpack } from "./unpack.ts";

/** Each import has a worker of its own, so that ending it frees its memory and stops it at once. */
export async function unpackInWorker(
  packed: Packed,
  provenance: Provenance,
  limits: Limits,
  signal: AbortSignal,
  onProgress?: OnProgress,
): Promise<PackReading> {
  signal.throwIfAborted();
  const worker = startWorker(workerUrl);
  const over = new AbortController();
  try {
    return await new Promise<PackReading>((resolve, reject) => {
      signal.addEventListener("abort", () => reject(signal.reason), { signal: over.signal });
      worker.onerror = () => {
        const message = `The worker that unpacks skills did not load or crashed. ${workerAdvice()}`;
        reject(new SkilltabError("worker-failed", message));
      };
      // Progress has its own port and can arrive after the result.
      const report = proxy<OnProgress>((progress) => void (over.signal.aborted || onProgress?.(progress)));
      wrap<typeof unpack>(worker)(packed, provenance, limits, report).then(resolve, reject);
    });
  } finally {
    over.abort();
    worker.terminate();
  }
}
