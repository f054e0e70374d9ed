import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useUi } from "../context.ts";

const MORE = 200;

interface PagedProps<T> {
  items: readonly T[];
  first: number;
  class: string;
  /** Returns a keyed `li`. */
  children(item: T, index: number): ComponentChildren;
}

/** A list that draws its first items only, since a library or a workspace can hold thousands. */
export function Paged<T>({ items, first, class: kind, children }: PagedProps<T>) {
  const { t } = useUi();
  const shown = useSignal(first);
  if (items.length === 0) return null;
  const hidden = items.length - shown.value;
  return (
    <ul class={kind}>
      {items.slice(0, shown.value).map(children)}
      {hidden > 0 && (
        <li class="more">
          <button type="button" class="button quiet" onClick={() => (shown.value += MORE)}>
            {t.showMore(Math.min(hidden, MORE))}
          </button>
        </li>
      )}
    </ul>
  );
}
