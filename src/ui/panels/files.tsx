import { formatBytes } from "../../index.ts";
import { useUi } from "../context.ts";
import { DeleteButton } from "../parts/confirm.tsx";
import { Icon } from "../parts/icon.tsx";
import { Paged } from "../parts/paged.tsx";

export function FileList() {
  const ui = useUi();
  const { t } = ui;
  const chat = ui.chat.value;
  if (chat.files.value.length === 0) {
    return (
      <p class="empty">
        <Icon name="folder" />
        {t.noFiles}
      </p>
    );
  }
  return (
    <Paged class="rows" items={chat.files.value} first={100}>
      {({ path, size }) => (
        <li key={path} class="row">
          <button type="button" class="row-main" title={path} onClick={() => chat.download(path)}>
            <Icon name="download" />
            <span class="visually-hidden">{t.download("")}</span>
            <span class="clip">{path}</span>
            <span class="meta">{formatBytes(size)}</span>
          </button>
          <DeleteButton
            name={path}
            warning={t.deleteFileWarning}
            verb={t.delete}
            onConfirm={() => chat.removeFile(path)}
          />
        </li>
      )}
    </Paged>
  );
}
