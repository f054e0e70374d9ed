import type { ComponentChildren } from "preact";
import { Status } from "../chat/status.tsx";
import { useUi } from "../context.ts";
import { IconButton } from "../parts/buttons.tsx";
import { Tabs } from "../parts/tabs.tsx";
import type { Page } from "./table.ts";

/** A page in place of the chat. */
export function PageFrame({ page, menu }: { page: Page; menu: ComponentChildren }) {
  const ui = useUi();
  const { t } = ui;
  const language = ui.language.value;
  const isSetting = page.place === "settings";
  return (
    <main class={isSetting ? "main settings" : "main"}>
      <header class="top">
        {menu}
        <h1 class="clip">{isSetting ? t.settings : page.title[language]}</h1>
        <IconButton icon="close" label={t.backToChat} onClick={() => ui.showChat()} />
      </header>
      {isSetting ? (
        <div class="stage column">
          <Tabs
            label={t.settings}
            tabs={ui.pagesAt("settings").map(({ id, title }) => ({ id, title: title[language] }))}
            selected={page.id}
            onSelect={(id) => ui.show(id)}
          >
            <page.View />
          </Tabs>
        </div>
      ) : (
        <div class="page" key={page.id}>
          <page.View />
        </div>
      )}
      <div class="dock column">
        <Status />
      </div>
    </main>
  );
}
