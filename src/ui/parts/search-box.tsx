import type { Signal } from "@preact/signals";
import { Icon } from "./icon.tsx";

export function SearchBox({ label, query }: { label: string; query: Signal<string> }) {
  return (
    <label class="search">
      <Icon name="search" />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        value={query.value}
        onInput={(event) => (query.value = event.currentTarget.value)}
      />
    </label>
  );
}

/** Keeps the items whose text holds every word of the query. */
export function matching<T>(items: readonly T[], query: string, textOf: (item: T) => string): readonly T[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return items;
  return items.filter((item) => {
    const text = textOf(item).toLowerCase();
    return words.every((word) => text.includes(word));
  });
}
