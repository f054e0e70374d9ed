import { useSignal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import { useUi } from "../context.ts";
import { IconButton } from "../parts/buttons.tsx";
import { Icon } from "../parts/icon.tsx";
import { Problem } from "../parts/lazy.tsx";
import { Tabs } from "../parts/tabs.tsx";
import { saveFile } from "../transfer/save-file.ts";
import { Findings, Tests, Triggers } from "./checks.tsx";
import { Editor } from "./editor.tsx";
import { FileTree } from "./files.tsx";
import type { OpenDraft } from "./open-draft.ts";
import { useStrings } from "./strings.ts";
import { type Ran, Terminal } from "./terminal.tsx";
import { Versions } from "./versions.tsx";

export function Workbench({ open, onBack }: { open: OpenDraft; onBack(): void }) {
  const ui = useUi();
  const s = useStrings();
  const tab = useSignal("problems");
  const history = useSignal<Ran[]>([]);
  useLayoutEffect(() => () => open.close(), [open]);
  const { file, info, findings, smoke } = open;
  const save = () => open.guard(() => open.save());
  const chat = () => open.guard(async () => ui.useSkill(await open.installed()));
  const download = (format: "zip" | "skill") =>
    open.guard(async () => {
      await open.flush();
      const exported = await open.draft.export(format);
      saveFile(exported.name, exported);
    });
  const counts: Record<string, number | undefined> = {
    problems: findings.value?.length,
    tests: typeof smoke.value === "object" ? smoke.value.results.filter(({ passed }) => !passed).length : 0,
  };
  const tabs = Object.entries(s.tabs).map(([id, title]) => ({
    id,
    title: counts[id] ? `${title} (${counts[id]})` : title,
  }));
  return (
    <div class="workbench">
      <div class="actions draft-head">
        <div class="draft-title">
          <IconButton icon="back" label={s.allDrafts} onClick={onBack} />
          <h2 class="clip">{info.value?.name}</h2>
          {info.value && (
            <span class={info.value.unsaved ? "badge warning" : "badge"}>
              {info.value.unsaved ? s.unsaved : s.saved}
            </span>
          )}
        </div>
        {(["zip", "skill"] as const).map((format) => (
          <button
            key={format}
            type="button"
            class="button quiet"
            aria-label={s.exportAs(`.${format}`)}
            onClick={() => download(format)}
          >
            <Icon name="download" />
            {`.${format}`}
          </button>
        ))}
        <button type="button" class="button" onClick={chat}>
          {s.tryInChat}
        </button>
        <button type="button" class="button primary" onClick={save}>
          {s.save}
        </button>
      </div>
      <Problem text={open.problem.value} />
      <div class="draft-edit">
        <FileTree open={open} />
        {file.value?.text !== undefined ? (
          <Editor
            file={file.value}
            findings={findings.value}
            onEdit={open.edit.bind(open, file.value.path)}
            onSave={save}
          />
        ) : (
          <p class="empty">{file.value && s.notText}</p>
        )}
      </div>
      <div class="draft-checks">
        <Tabs label={s.checks} tabs={tabs} selected={tab.value} onSelect={(id) => (tab.value = id)}>
          {tab.value === "problems" && <Findings open={open} />}
          {tab.value === "triggers" && <Triggers open={open} />}
          {tab.value === "tests" && <Tests open={open} />}
          {tab.value === "terminal" && <Terminal open={open} history={history} />}
          {tab.value === "versions" && <Versions open={open} />}
        </Tabs>
      </div>
    </div>
  );
}
