import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { UserEvent } from "../../index.ts";
import { useUi } from "../context.ts";
import { CopyButton, IconButton } from "../parts/buttons.tsx";
import type { Turn } from "../state/transcript.ts";
import { FileChips } from "./file-chips.tsx";
import { isComposing, sends } from "./keys.ts";

export function Question({ turn, user, last }: { turn: Turn; user: UserEvent; last: boolean }) {
  const ui = useUi();
  const { t } = ui;
  const editing = useSignal(false);
  const close = () => {
    editing.value = false;
    ui.focusRequests.value++;
  };
  return (
    <div class="question">
      {user.files.length > 0 && <FileChips paths={user.files.map(({ path }) => path)} />}
      {editing.value && <Editor turn={turn} last={last} onClose={close} />}
      {!editing.value && user.text && (
        <div class="bubble" part="question">
          <div class="question-actions">
            <CopyButton label={t.copyMessage} text={() => user.text} />
            {!user.command && (
              <IconButton icon="pencil" label={t.editMessage} onClick={() => (editing.value = true)} />
            )}
          </div>
          <p dir="auto">{user.text}</p>
        </div>
      )}
    </div>
  );
}

function Editor({ turn, last, onClose }: { turn: Turn; last: boolean; onClose(): void }) {
  const ui = useUi();
  const { t } = ui;
  const text = useSignal(turn.user?.text ?? "");
  const input = useRef<HTMLTextAreaElement>(null);
  const sendable = text.value.trim() !== "" && !ui.chat.value.running.value;
  useLayoutEffect(() => input.current?.focus(), []);
  const send = () => sendable && ui.withModel((chat) => chat.resend(turn, text.value)) && onClose();
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Escape" && !isComposing(event)) onClose();
    if (sends(event)) send();
  };
  return (
    <div class="composer editing">
      <div class="grow" data-text={text.value}>
        <textarea
          ref={input}
          rows={1}
          dir="auto"
          aria-label={t.editMessage}
          value={text.value}
          onInput={(event) => (text.value = event.currentTarget.value)}
          onKeyDown={onKeyDown}
        />
      </div>
      <div class="actions">
        <p class="hint">{last ? t.editReplaces : t.editDeletes}</p>
        <div class="actions">
          <button type="button" class="button" onClick={onClose}>
            {t.cancel}
          </button>
          <button type="button" class="button primary" disabled={!sendable} onClick={send}>
            {t.resend}
          </button>
        </div>
      </div>
    </div>
  );
}
