import { useSignal } from "@preact/signals";
import { Icon } from "../parts/icon.tsx";
import { Problem, Waiting } from "../parts/lazy.tsx";
import { useLoaded } from "../parts/use-loaded.ts";
import { dataUrl } from "../state/folder.ts";
import { seal, selfContained } from "./sealed-page.ts";
import { useStrings } from "./strings.ts";
import type { TextFile } from "./viewer.tsx";

function Frame({ html, title, scripts = false }: { html: string; title: string; scripts?: boolean }) {
  return (
    <iframe
      // A frame keeps the sandbox that it was loaded with.
      key={String(scripts)}
      title={title}
      sandbox={scripts ? "allow-scripts" : ""}
      referrerpolicy="no-referrer"
      srcdoc={seal(html, title, scripts)}
    />
  );
}

export function PagePreview(file: TextFile) {
  const s = useStrings();
  const { value: page, error } = useLoaded(() => selfContained(file), [file.text]);
  // The click holds for this content only.
  const allowed = useSignal<typeof page>(undefined);
  if (!page) return error ? <Problem text={error} /> : <Waiting />;
  const scripts = allowed.value === page;
  return (
    <>
      <p class="viewer-note">
        <Icon name="shield" />
        <span>
          {s.sealed} {page.scripted && !scripts && s.scriptsOff}
        </span>
        {page.scripted && (
          <button type="button" class="button" onClick={() => (allowed.value = scripts ? undefined : page)}>
            {scripts ? s.stopScripts : s.runScripts}
          </button>
        )}
      </p>
      <Frame html={page.html} title={file.path} scripts={scripts} />
    </>
  );
}

export function SvgPreview({ path, text }: TextFile) {
  const { value: url } = useLoaded(() => dataUrl(text, "image/svg+xml"), [text]);
  const style =
    "position:fixed;inset:16px;width:calc(100% - 32px);height:calc(100% - 32px);object-fit:contain";
  return url ? <Frame html={`<img alt="" style="${style}" src="${url}">`} title={path} /> : <Waiting />;
}
