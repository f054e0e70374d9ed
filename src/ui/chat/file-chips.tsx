import { formatBytes } from "../../index.ts";
import { useUi } from "../context.ts";
import { Icon } from "../parts/icon.tsx";
import { Paged } from "../parts/paged.tsx";

/** A file that has since been deleted is still named, but cannot be clicked. */
export function FileChips({ paths }: { paths: string[] }) {
  const { t, chat } = useUi();
  return (
    <Paged class="chips" items={paths} first={6}>
      {(path) => {
        const size = chat.value.sizes.value.get(path);
        return (
          <li key={path}>
            <button
              type="button"
              class="chip"
              disabled={size === undefined}
              title={path}
              onClick={() => chat.value.download(path)}
            >
              <Icon name="download" />
              <span class="visually-hidden">{t.download("")}</span>
              <span class="clip">{path}</span>
              {size !== undefined && <span class="meta">{formatBytes(size)}</span>}
            </button>
          </li>
        );
      }}
    </Paged>
  );
}
