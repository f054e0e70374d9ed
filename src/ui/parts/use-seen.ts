import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

/** Whether the element is near the screen. With `once`, it stays true. */
export function useSeen(ref: RefObject<Element | null>, once = true): boolean {
  const [seen, setSeen] = useState(false);
  useLayoutEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => setSeen((before) => (once && before) || Boolean(entries.at(-1)?.isIntersecting)),
      { scrollMargin: "600px" } as IntersectionObserverInit,
    );
    observer.observe(ref.current as Element);
    return () => observer.disconnect();
  }, []);
  return seen;
}
