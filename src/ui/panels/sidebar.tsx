import { useSignal } from "@preact/signals";
import type { ConversationInfo } from "../../index.ts";
import { useUi } from "../context.ts";
import { IconButton } from "../parts/buttons.tsx";
import { Confirm } from "../parts/confirm.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { fileNameOf } from "../parts/format.ts";
import { Icon, Logo } from "../parts/icon.tsx";
import { Problem } from "../parts/lazy.tsx";
import { Menu } from "../parts/menu.tsx";
import { Paged } from "../parts/paged.tsx";
import { SearchBox } from "../parts/search-box.tsx";
import { useLoaded } from "../parts/use-loaded.ts";
import { pickFiles } from "../transfer/read-files.ts";
import { saveFile } from "../transfer/save-file.ts";

const TYPING_MS = 150;

type Listed = ConversationInfo & { snippet?: string };

export function Sidebar({ onClose }: { onClose?: () => void }) {
  const ui = useUi();
  const { t } = ui;
  const importChats = async () => {
    for (const [, file] of await pickFiles({ accept: ".zip" })) await ui.importChat(file);
  };
  const otherLanguage = ui.language.value === "en" ? "zh-CN" : "en";
  const [settings] = ui.pagesAt("settings");
  return (
    <nav class="sidebar" aria-label={t.conversations}>
      <div class="brand">
        <Logo />
        <span>Skilltab</span>
        {onClose && <IconButton icon="close" label={t.close} onClick={onClose} />}
      </div>
      <div class="sidebar-new">
        <button type="button" class="button new-chat" onClick={() => ui.newChat()}>
          <Icon name="plus" />
          {t.newChat}
        </button>
        <IconButton icon="upload" label={t.importChat} onClick={importChats} />
      </div>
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
      <Conversations />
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

function Conversations() {
  const ui = useUi();
  const { t } = ui;
  const query = useSignal("");
  const all = ui.conversations.value.filter(({ title }) => title);
  const wanted = query.value.trim();
  const found = useLoaded(
    async (signal) => {
      if (!wanted) return undefined;
      await new Promise((resolve) => setTimeout(resolve, TYPING_MS));
      signal.throwIfAborted();
      return ui.agent.conversations.search(wanted);
    },
    [wanted, ui.conversations.value],
  );
  const shown: Listed[] = (wanted && found.value) || all;
  return (
    <>
      {(all.length > 1 || wanted) && <SearchBox label={t.searchChats} query={query} />}
      <div class="sidebar-list">
        <Problem text={found.error} />
        {shown.length === 0 && (wanted || !ui.storageError) && (
          <p class="hint">{wanted ? t.noMatch : t.noConversations}</p>
        )}
        <Paged class="rows" items={shown} first={30}>
          {(info) => <Row key={info.id} {...info} />}
        </Paged>
      </div>
    </>
  );
}

function Row({ id, title, snippet }: Listed) {
  const ui = useUi();
  const { t } = ui;
  const dialog = useSignal<"rename" | "delete" | undefined>();
  const close = () => (dialog.value = undefined);
  const current = !ui.page.value && ui.chat.value.conversation.id === id;
  const rename = (event: SubmitEvent) => {
    event.preventDefault();
    close();
    const to = String(new FormData(event.target as HTMLFormElement).get("title"));
    void ui.withConversation(id, (conversation) => conversation.rename(to));
  };
  const canRecord = ui.pagesAt("main").some((page) => page.id === "workflows");
  const record = () =>
    ui.withConversation(id, async (chat) => (await import("../flows/state.ts")).flowsOf(ui).record(chat));
  const save = () =>
    ui.withConversation(id, async (conversation) =>
      saveFile(fileNameOf(title, ".skilltab.zip"), await conversation.export()),
    );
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
        <span class="clip">
          {title}
          {snippet && snippet !== title && <span class="clamp">{snippet}</span>}
        </span>
      </button>
      <div class="row-actions">
        <Menu
          icon="more"
          label={t.actionsFor(title)}
          items={[
            { icon: "pencil", label: t.rename, run: () => (dialog.value = "rename") },
            { icon: "download", label: t.exportChat, run: save },
            ...(canRecord ? [{ icon: "flow" as const, label: t.saveAsWorkflow, run: record }] : []),
            { icon: "trash", label: t.delete, run: () => (dialog.value = "delete") },
          ]}
        />
      </div>
      {dialog.value === "delete" && (
        <Confirm
          name={title}
          warning={t.deleteChatWarning}
          verb={t.delete}
          onConfirm={() => ui.removeChat(id)}
          onClose={close}
        />
      )}
      {dialog.value === "rename" && (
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
