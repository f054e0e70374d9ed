import { useSignal } from "@preact/signals";
import type { ConversationInfo } from "../../index.ts";
import { useUi } from "../context.ts";
import { IconButton } from "../parts/buttons.tsx";
import { DeleteButton } from "../parts/confirm.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { Icon, Logo } from "../parts/icon.tsx";
import { Paged } from "../parts/paged.tsx";

export function Sidebar({ onClose }: { onClose?: () => void }) {
  const ui = useUi();
  const { t } = ui;
  const conversations = ui.conversations.value.filter(({ title }) => title);
  const otherLanguage = ui.language.value === "en" ? "zh-CN" : "en";
  const [settings] = ui.pagesAt("settings");
  return (
    <nav class="sidebar" aria-label={t.conversations}>
      <div class="brand">
        <Logo />
        <span>Skilltab</span>
        {onClose && <IconButton icon="close" label={t.close} onClick={onClose} />}
      </div>
      <button type="button" class="button new-chat" onClick={() => ui.newChat()}>
        <Icon name="plus" />
        {t.newChat}
      </button>
      {ui.pagesAt("main").map((page) => (
        <div key={page.id} class={page === ui.page.value ? "row current" : "row"}>
          <button
            type="button"
            class="row-main"
            aria-current={page === ui.page.value}
            onClick={() => ui.show(page.id)}
          >
            <Icon name={page.icon} />
            {page.title[ui.language.value]}
          </button>
        </div>
      ))}
      <div class="sidebar-list">
        {conversations.length === 0 && !ui.storageError && <p class="hint">{t.noConversations}</p>}
        <Paged class="rows" items={conversations} first={50}>
          {(info) => <Row key={info.id} info={info} />}
        </Paged>
      </div>
      <div class="sidebar-foot">
        {settings && (
          <button type="button" class="button quiet" onClick={() => ui.show(settings.id)}>
            <Icon name="sliders" />
            {t.settings}
          </button>
        )}
        <button
          type="button"
          class="button quiet"
          lang={otherLanguage}
          onClick={() => ui.setLanguage(otherLanguage)}
        >
          {t.otherLanguage}
        </button>
      </div>
    </nav>
  );
}

function Row({ info: { id, title } }: { info: ConversationInfo }) {
  const ui = useUi();
  const { t } = ui;
  const renaming = useSignal(false);
  const close = () => (renaming.value = false);
  const current = !ui.page.value && ui.chat.value.conversation.id === id;
  const rename = (event: SubmitEvent) => {
    event.preventDefault();
    close();
    void ui.renameChat(id, String(new FormData(event.target as HTMLFormElement).get("title")).trim());
  };
  return (
    <li class={current ? "row current" : "row"}>
      <button
        type="button"
        class="row-main"
        aria-current={current}
        title={title}
        onClick={() => ui.openChat(id)}
      >
        {ui.chats.value.get(id)?.running.value && <span class="spinner" role="img" aria-label={t.working} />}
        <span class="clip">{title}</span>
      </button>
      <div class="row-actions">
        <IconButton icon="pencil" label={t.renameNamed(title)} onClick={() => (renaming.value = true)} />
        <DeleteButton
          name={title}
          warning={t.deleteChatWarning}
          verb={t.delete}
          onConfirm={() => ui.removeChat(id)}
        />
      </div>
      {renaming.value && (
        <Dialog label={t.rename} onClose={close}>
          <form onSubmit={rename}>
            <input
              name="title"
              aria-label={t.title}
              defaultValue={title}
              required
              pattern=".*\S.*"
              autocomplete="off"
              onFocus={(event) => event.currentTarget.select()}
            />
            <div class="actions">
              <button type="submit" class="button primary">
                {t.save}
              </button>
            </div>
          </form>
        </Dialog>
      )}
    </li>
  );
}
