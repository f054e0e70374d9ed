import { useSignal } from "@preact/signals";
import { formatBytes } from "../../index.ts";
import { useUi } from "../context.ts";
import { IconButton } from "../parts/buttons.tsx";
import { DeleteButton } from "../parts/confirm.tsx";
import { fileNameOf } from "../parts/format.ts";
import { Icon } from "../parts/icon.tsx";
import { Paged } from "../parts/paged.tsx";
import { matching, SearchBox } from "../parts/search-box.tsx";
import { useAction } from "../parts/use-action.ts";
import { imageTypeOf } from "../state/folder.ts";
import { saveFile } from "../transfer/save-file.ts";

const SEARCH_FROM = 10;

export function FileList() {
  const ui = useUi();
  const { t } = ui;
  const chat = ui.chat.value;
  const query = useSignal("");
  const zipping = useAction();
  const files = chat.files.value;
  if (files.length === 0) {
    return (
      <p class="empty">
        <Icon name="folder" />
        {t.noFiles}
      </p>
    );
  }
  const { conversation } = chat;
  const zip = () =>
    ui.notices.guard(async () =>
      saveFile(fileNameOf(conversation.title, "-files.zip"), await conversation.files.zip()),
    );
  return (
    <div class="stack">
      <div class="actions spread">
        <span class="meta">
          {t.fileCount(files.length)} · {formatBytes(files.reduce((sum, { size }) => sum + size, 0))}
        </span>
        <button type="button" class="button" onClick={() => zipping.run(zip)}>
          {zipping.busy ? <span class="spinner" /> : <Icon name="download" />}
          {t.downloadAll}
        </button>
      </div>
      {(files.length >= SEARCH_FROM || query.value) && <SearchBox label={t.searchFiles} query={query} />}
      <Paged class="rows flush" items={matching(files, query.value, ({ path }) => path)} first={50}>
        {({ path, size }) => (
          <li key={path} class="row">
            <button type="button" class="row-main" title={path} onClick={() => ui.preview(chat, path)}>
              <Icon name={imageTypeOf(path) ? "image" : "file"} />
              <span class="clip">{path}</span>
              <span class="meta">{formatBytes(size)}</span>
            </button>
            <IconButton icon="download" label={t.download(path)} onClick={() => chat.download(path)} />
            <DeleteButton
              name={path}
              warning={t.deleteFileWarning}
              verb={t.delete}
              onConfirm={() => chat.removeFile(path)}
            />
          </li>
        )}
      </Paged>
    </div>
  );
}
