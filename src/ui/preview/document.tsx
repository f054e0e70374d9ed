import { useMemo } from "preact/hooks";
import { LinkBase, RenderedMarkdown } from "../markdown/render.tsx";
import type { TextFile } from "./viewer.tsx";

const FRONT_MATTER = /^---\r?\n(.*?)\r?\n---(?=\r?\n|$)/s;

export function DocumentPreview({ folder, path, text }: TextFile) {
  const base = useMemo(() => ({ folder, path }), [folder, path]);
  return (
    <div class="document">
      <LinkBase.Provider value={base}>
        <RenderedMarkdown text={text.replace(FRONT_MATTER, "~~~~yaml\n$1\n~~~~")} growing={false} />
      </LinkBase.Provider>
    </div>
  );
}
