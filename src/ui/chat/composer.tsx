import { useEffect, useRef } from "preact/hooks";
import { formatBytes } from "../../index.ts";
import { useUi } from "../context.ts";
import { ModelButton } from "../model/model-button.tsx";
import { IconButton } from "../parts/buttons.tsx";
import { Icon } from "../parts/icon.tsx";
import { Menu } from "../parts/menu.tsx";
import { Paged } from "../parts/paged.tsx";
import type { Chat } from "../state/chat.ts";
import { groupByTop, isFolder } from "../transfer/classify.ts";
import { pickFiles } from "../transfer/read-files.ts";
import { receiveTransfer } from "../transfer/receive.ts";
import { useCompletion } from "./completion.tsx";
import { isComposing, sends } from "./keys.ts";

export function Composer({ chat }: { chat: Chat }) {
  const ui = useUi();
  const { t } = ui;
  const input = useRef<HTMLTextAreaElement>(null);
  const draft = chat.draft.value;
  const running = chat.running.value;
  const sendable =
    !running && !ui.models.loading.value && (draft.trim() !== "" || chat.attachments.value.size > 0);
  const completion = useCompletion(draft);
  const focusRequests = ui.focusRequests.value;

  useEffect(() => {
    if (focusRequests > 0) input.current?.focus();
  }, [focusRequests]);

  const send = () => {
    if (sendable) ui.withModel((chat) => chat.send());
    input.current?.focus();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (isComposing(event) || completion.onKeyDown(event)) return;
    if (event.key === "Escape") chat.stop();
    if (sends(event)) send();
  };
  const onPaste = (event: ClipboardEvent) => {
    const { files = [], types = [] } = event.clipboardData ?? {};
    // Spreadsheets and word processors put a picture of the copied text beside the text.
    if (files.length === 0 || (types.includes("text/plain") && types.includes("text/html"))) return;
    event.preventDefault();
    receiveTransfer(ui, event.clipboardData as DataTransfer);
  };

  return (
    <div class="composer" part="composer">
      {completion.list}
      <Attachments chat={chat} />
      {/* The hidden copy in data-text gives the box the height of its text. */}
      <div class="grow" data-text={draft}>
        <textarea
          ref={input}
          rows={1}
          dir="auto"
          aria-label={t.message}
          placeholder={t.placeholder}
          enterkeyhint="send"
          value={draft}
          {...completion.attributes}
          onInput={(event) => (chat.draft.value = event.currentTarget.value)}
          onKeyDown={onKeyDown}
          onPaste={onPaste}
        />
      </div>
      <div class="composer-bar">
        <Menu
          icon="attach"
          label={t.attach}
          items={[
            { icon: "file", label: t.attachFiles, run: async () => chat.attach(await pickFiles()) },
            {
              icon: "folder",
              label: t.attachFolder,
              run: async () => chat.attach(await pickFiles({ folder: true })),
            },
          ]}
        />
        <ModelButton />
        <IconButton
          class="send"
          icon={running ? "stop" : "send"}
          label={running ? t.stop : t.send}
          disabled={!running && !sendable}
          onClick={(event) => {
            // A double click on Send must not stop what it started.
            if (event.detail > 1) return;
            chat.stop();
            send();
          }}
        />
      </div>
    </div>
  );
}

function Attachments({ chat }: { chat: Chat }) {
  const { t } = useUi();
  return (
    <Paged class="chips" items={groupByTop(chat.attachments.value)} first={12}>
      {(group) => (
        <li key={group.name} class="chip">
          <Icon name={isFolder(group) ? "folder" : "file"} />
          <span class="clip">{group.name}</span>
          <span class="meta">
            {isFolder(group) ? t.fileCount(group.files.length) : formatBytes(group.files[0]?.[1].size ?? 0)}
          </span>
          <IconButton
            icon="close"
            label={t.removeNamed(group.name)}
            onClick={() => chat.detach(group.files.map(([path]) => path))}
          />
        </li>
      )}
    </Paged>
  );
}
