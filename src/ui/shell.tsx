import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { ApprovalDialog } from "./approval.tsx";
import { Composer } from "./chat/composer.tsx";
import { PrivacyButton } from "./chat/privacy.tsx";
import { Status } from "./chat/status.tsx";
import { Suggestions, Welcome } from "./chat/welcome.tsx";
import { useUi } from "./context.ts";
import { PageFrame } from "./pages/frame.tsx";
import { Panel } from "./panels/panel.tsx";
import { Sidebar } from "./panels/sidebar.tsx";
import { IconButton } from "./parts/buttons.tsx";
import { Modal } from "./parts/dialog.tsx";
import { Logo } from "./parts/icon.tsx";
import { lazy } from "./parts/lazy.tsx";
import { nextTask } from "./parts/next-task.ts";
import { useDrop } from "./transfer/use-drop.ts";

const loadMessages = () => import("./chat/messages.tsx");
// Starting the Markdown parser is enough for one task.
const Messages = lazy(async () => (await loadMessages().finally(nextTask)).Messages);
const ModelPicker = lazy(async () => (await import("./model/picker.tsx")).ModelPicker, true);
const Viewer = lazy(async () => (await import("./preview/viewer.tsx")).Viewer, true);
const SkillDialog = lazy(async () => (await import("./library/skill-dialog.tsx")).SkillDialog, true);
const UpdateDialog = lazy(async () => (await import("./library/update-dialog.tsx")).UpdateDialog, true);

const SIDEBAR_FROM_PX = 820;
const PANEL_FROM_PX = 1180;

/** How many columns fit the host, which need not be as wide as the window. The others become drawers. */
function useColumns(host: HTMLElement): number {
  const count = () => 1 + [SIDEBAR_FROM_PX, PANEL_FROM_PX].filter((px) => host.clientWidth >= px).length;
  const columns = useSignal(count());
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => (columns.value = count()));
    observer.observe(host);
    return () => observer.disconnect();
  }, [host]);
  return columns.value;
}

interface ShellProps {
  host: HTMLElement;
  sidebar: boolean;
  actions?: ComponentChildren;
}

export function Shell({ host, sidebar, actions }: ShellProps) {
  const ui = useUi();
  const { t } = ui;
  const columns = useColumns(host);
  const { dragging, handlers } = useDrop();
  const page = ui.page.value;
  const [review] = ui.library.reviews.value;
  const previewed = ui.previewed.value;
  const inspected = ui.inspected.value && ui.library.skills.value.find(({ id }) => id === ui.inspected.value);
  const panel = columns === 3 ? ui.columnOpen : ui.drawerOpen;
  const closeSidebar = () => (ui.sidebarOpen.value = false);
  const closePanel = () => (panel.value = false);
  // A drawer that was asked for while there was a column must not spring open when the host narrows.
  useLayoutEffect(() => {
    ui.drawerOpen.value = false;
  }, [columns]);
  const menu = sidebar && columns === 1 && (
    <IconButton icon="menu" label={t.conversations} onClick={() => (ui.sidebarOpen.value = true)} />
  );
  const panelButton = ui.pagesAt("panel").length > 0 && (!panel.value || columns < 3) && (
    <IconButton icon="panel" label={t.panel} onClick={() => (panel.value = true)} />
  );
  return (
    <div class="shell" lang={ui.language.value} data-theme={ui.theme.value} {...handlers}>
      {sidebar && columns > 1 && <Sidebar />}
      {page ? (
        <PageFrame page={page} menu={menu} />
      ) : (
        <Main
          Tag={sidebar ? "main" : "div"}
          menu={menu}
          panelButton={
            <>
              {panelButton}
              {actions}
            </>
          }
          covered={columns < 3 && panel.value}
        />
      )}
      {columns === 3 && panel.value && !page && <Panel onClose={closePanel} />}
      {columns === 1 && ui.sidebarOpen.value && (
        <Modal class="drawer start" label={t.conversations} onClose={closeSidebar}>
          <Sidebar onClose={closeSidebar} />
        </Modal>
      )}
      {columns < 3 && panel.value && (
        <Modal class="drawer end" label={t.panel} onClose={closePanel}>
          <Panel onClose={closePanel} />
          <Status />
        </Modal>
      )}
      {ui.picker.value && <ModelPicker />}
      {inspected && <SkillDialog key={inspected.id} skill={inspected} />}
      {previewed && <Viewer key={previewed} {...previewed} />}
      {review && <UpdateDialog key={review} review={review} />}
      <ApprovalDialog />
      {dragging && (
        <div class="drop">
          <Logo />
          <strong>{t.dropTitle}</strong>
          <p>{t.dropLead}</p>
        </div>
      )}
    </div>
  );
}

interface MainProps {
  /** Without a sidebar it lies in a page that has a `main` of its own. */
  Tag: "main" | "div";
  menu: ComponentChildren;
  panelButton: ComponentChildren;
  /** A drawer lies over it, and shows the notices. */
  covered: boolean;
}

function Main({ Tag, menu, panelButton, covered }: MainProps) {
  const ui = useUi();
  const { t, storageError } = ui;
  const chat = ui.chat.value;
  const empty = chat.empty.value;
  const title = ui.conversations.value.find(({ id }) => id === chat.conversation.id)?.title;
  return (
    <Tag class={empty ? "main blank" : "main"}>
      <header class="top" part="header">
        {menu}
        <h1 class="clip">{ui.heading.value || title || t.newChat}</h1>
        <PrivacyButton />
        {panelButton}
      </header>
      {storageError && (
        <p class="banner" role="alert">
          <strong>{t.notSaving}</strong> {storageError.message}
        </p>
      )}
      {/* Typing fetches the code that will show the message. A failure shows when that is needed. */}
      <div class="stage" onInput={() => loadMessages().catch(() => {})}>
        {empty ? <Welcome /> : <Messages key={chat} chat={chat} />}
        <div class="dock column">
          {!covered && <Status />}
          <Composer chat={chat} />
        </div>
        {empty && <Suggestions />}
      </div>
    </Tag>
  );
}
