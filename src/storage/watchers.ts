import type { Batch } from "./store.ts";

/** The keys, or starts of keys, that a batch touched. */
export function touchedBy({ put = [], remove = [], removePrefix = [] }: Batch): string[] {
  return [...put.map(({ key }) => key), ...remove, ...removePrefix];
}

export class Watchers {
  readonly #watchers = new Set<{ prefix: string; listener(): void }>();

  add(prefix: string, listener: () => void): () => void {
    const watcher = { prefix, listener };
    this.#watchers.add(watcher);
    return () => void this.#watchers.delete(watcher);
  }

  tell(keys: readonly string[]): void {
    for (const { prefix, listener } of this.#watchers) {
      if (keys.some((key) => key.startsWith(prefix) || prefix.startsWith(key))) queueMicrotask(listener);
    }
  }
}
