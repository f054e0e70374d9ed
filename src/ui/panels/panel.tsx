import { useUi } from "../context.ts";
import { IconButton } from "../parts/buttons.tsx";
import { FileList } from "./files.tsx";
import { SkillList } from "./skills.tsx";

const TABS = ["skills", "files"] as const;

export function Panel({ onClose, onLeave }: { onClose(): void; onLeave(): void }) {
  const { t, tab, library, chat } = useUi();
  const counts = { skills: library.skills.value.length, files: chat.value.files.value.length };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== "ArrowLeft" && event.key !== "ArrowRight") return;
    const other = (event.currentTarget as Element).querySelector<HTMLElement>("[aria-selected=false]");
    other?.click();
    other?.focus();
  };
  return (
    <aside class="panel" aria-label={t.panel}>
      <div class="panel-head">
        <div class="tabs" role="tablist" onKeyDown={onKeyDown}>
          {TABS.map((name) => (
            <button
              key={name}
              id={`tab-${name}`}
              type="button"
              role="tab"
              aria-selected={tab.value === name}
              tabIndex={tab.value === name ? 0 : -1}
              onClick={() => (tab.value = name)}
            >
              {t[name]} <span class="meta">{counts[name] || ""}</span>
            </button>
          ))}
        </div>
        <IconButton icon="close" label={t.close} onClick={onClose} />
      </div>
      <div class="panel-body" role="tabpanel" aria-labelledby={`tab-${tab.value}`}>
        {tab.value === "skills" ? <SkillList onLeave={onLeave} /> : <FileList />}
      </div>
    </aside>
  );
}
