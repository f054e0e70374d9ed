import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { nextTask } from "../parts/next-task.ts";
import { useSeen } from "../parts/use-seen.ts";

/** Colouring runs on the main thread. */
const MAX_COLOURED_CHARS = 40_000;
const SETTLE_MS = 150;

/** Code, coloured once it is on screen and has stopped growing. */
export function Code({ text, language }: { text: string; language: string }) {
  const ref = useRef<HTMLPreElement>(null);
  const seen = useSeen(ref);
  const [coloured, setColoured] = useState<{ text: string; nodes: ComponentChildren }>({
    text: "",
    nodes: "",
  });
  useEffect(() => {
    if (!seen || !language || text.length > MAX_COLOURED_CHARS) return;
    const timer = setTimeout(async () => {
      // Without its colours, code is still readable.
      const { highlight } = await import("./highlight.ts").catch(() => ({ highlight: () => text }));
      await nextTask();
      setColoured({ text, nodes: highlight(text, language) });
    }, SETTLE_MS);
    return () => clearTimeout(timer);
  }, [seen, text, language]);
  return (
    <pre ref={ref}>
      {text.startsWith(coloured.text) ? [coloured.nodes, text.slice(coloured.text.length)] : text}
    </pre>
  );
}
