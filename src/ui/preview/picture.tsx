import { useRef, useState } from "preact/hooks";
import { useUi } from "../context.ts";
import { useLoaded } from "../parts/use-loaded.ts";
import { useSeen } from "../parts/use-seen.ts";
import { dataUrl, imageTypeOf, type Place } from "../state/folder.ts";

/** A file as an image, which opens its preview. As an image, an SVG runs no script and loads nothing. */
export function Picture({ folder, path, alt }: Place & { alt?: string }) {
  const ui = useUi();
  const button = useRef<HTMLButtonElement>(null);
  const seen = useSeen(button);
  const [broken, setBroken] = useState<string>();
  const { value: url } = useLoaded(
    async () => (seen ? dataUrl(await folder.read(path), imageTypeOf(path) as string) : undefined),
    [seen, path, folder.version?.(path)],
  );
  return (
    <button type="button" class="picture" ref={button} title={path} onClick={() => ui.preview(folder, path)}>
      {url && url !== broken ? (
        <img src={url} alt={alt || path} onError={() => setBroken(url)} />
      ) : (
        <span>{alt || path}</span>
      )}
    </button>
  );
}
