import { formatBytes } from "../../index.ts";
import { useUi } from "../context.ts";
import { IconButton } from "../parts/buttons.tsx";
import { Icon } from "../parts/icon.tsx";
import { Paged } from "../parts/paged.tsx";
import { Picture } from "../preview/picture.tsx";
import { imageTypeOf } from "../state/folder.ts";

const MAX_PICTURES = 6;
const MAX_PICTURE_BYTES = 16 * 1024 * 1024;

/** A file that has since been deleted is still named, but cannot be clicked. The images in `shown` need no picture here. */
export function FileChips({ paths, shown }: { paths: string[]; shown?: ReadonlySet<string> }) {
  const ui = useUi();
  const chat = ui.chat.value;
  const sizes = chat.sizes.value;
  const pictures = paths
    .filter(
      (path) => imageTypeOf(path) && (sizes.get(path) ?? Infinity) < MAX_PICTURE_BYTES && !shown?.has(path),
    )
    .slice(0, MAX_PICTURES);
  return (
    <>
      {pictures.length > 0 && (
        <div class="pictures">
          {pictures.map((path) => (
            <Picture key={path} folder={chat} path={path} />
          ))}
        </div>
      )}
      <Paged class="chips" items={paths} first={6}>
        {(path) => {
          const size = sizes.get(path);
          return (
            <li key={path} class="chip">
              <button
                type="button"
                class="chip-main"
                disabled={size === undefined}
                title={path}
                onClick={() => ui.preview(chat, path)}
              >
                <Icon name={imageTypeOf(path) ? "image" : "file"} />
                <span class="clip">{path}</span>
                {size !== undefined && <span class="meta">{formatBytes(size)}</span>}
              </button>
              {size !== undefined && (
                <IconButton icon="download" label={ui.t.download(path)} onClick={() => chat.download(path)} />
              )}
            </li>
          );
        }}
      </Paged>
    </>
  );
}
