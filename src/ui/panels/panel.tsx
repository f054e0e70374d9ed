import { useUi } from "../context.ts";
import { IconButton } from "../parts/buttons.tsx";
import { Tabs } from "../parts/tabs.tsx";

export function Panel({ onClose }: { onClose(): void }) {
  const ui = useUi();
  const { t, tab } = ui;
  const pages = ui.pagesAt("panel");
  const shown = pages.find(({ id }) => id === tab.value) ?? pages[0];
  if (!shown) return null;
  const counts: Record<string, number> = {
    skills: ui.library.skills.value.length,
    files: ui.chat.value.files.value.length,
  };
  const tabs = pages.map(({ id, title }) => ({
    id,
    title: (
      <>
        {title[ui.language.value]} <span class="meta">{counts[id] || ""}</span>
      </>
    ),
  }));
  return (
    <aside class="panel" aria-label={t.panel}>
      <Tabs
        label={t.panel}
        tabs={tabs}
        selected={shown.id}
        onSelect={(id) => (tab.value = id)}
        end={<IconButton icon="close" label={t.close} onClick={onClose} />}
      >
        <shown.View />
      </Tabs>
    </aside>
  );
}
