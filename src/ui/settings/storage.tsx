import { useSignal } from "@preact/signals";
import { formatBytes } from "../../index.ts";
import { defineStrings, useUi } from "../context.ts";
import { Confirm } from "../parts/confirm.tsx";
import { Icon } from "../parts/icon.tsx";
import { Outcome, Problem } from "../parts/lazy.tsx";
import { useAction } from "../parts/use-action.ts";
import { useLoaded } from "../parts/use-loaded.ts";
import { pickFiles } from "../transfer/read-files.ts";
import { saveFile } from "../transfer/save-file.ts";

const useStrings = defineStrings(
  {
    space: "Space",
    used: (used: string, quota: string) => `${used} used, of the ${quota} that the browser allows this site.`,
    persisted: "The browser has agreed to keep this data until you delete it.",
    evictable: "The browser may delete this data when the disk runs low.",
    persist: "Ask the browser to keep it",
    refused:
      "The browser declined. Some agree once the site is bookmarked or installed. Until then, keep a backup.",
    backup: "Backup",
    backupLead:
      "One file with your conversations, files, skills and permissions. It holds no keys, secrets or models.",
    save: "Download a backup",
    pick: "Restore from a backup",
    restore: "Restore",
    restoreWarning:
      "It adds what is missing here and overwrites nothing. A backup holds permissions too, so restore only your own.",
    restored: (added: number, kept: number) => `Restored. Records added: ${added}. Already here: ${kept}.`,
  },
  {
    space: "空间",
    used: (used, quota) => `已使用 ${used}，浏览器允许本站最多使用 ${quota}。`,
    persisted: "浏览器已同意保留这些数据，直到你删除为止。",
    evictable: "磁盘空间不足时，浏览器可能会删除这些数据。",
    persist: "请求浏览器保留",
    refused: "浏览器拒绝了请求。收藏或安装本站后，有些浏览器会同意。在此之前，请保留备份。",
    backup: "备份",
    backupLead: "一个文件，包含你的对话、文件、技能和权限，不含密钥和模型。",
    save: "下载备份",
    pick: "从备份恢复",
    restore: "恢复",
    restoreWarning: "只会补上这里缺少的内容，不会覆盖任何数据。备份中也包含权限，请只恢复你自己的备份。",
    restored: (added, kept) => `已恢复。新增 ${added} 条记录，${kept} 条已存在。`,
  },
);

export function Storage() {
  const ui = useUi();
  const s = useStrings();
  const { storage } = ui.agent;
  const { value: usage, error, reload } = useLoaded(() => storage.usage(), []);
  const persisting = useAction();
  const backup = useAction();
  const picked = useSignal<File | undefined>(undefined);
  const persist = async () => ((await storage.persist()) ? reload() : s.refused);
  const save = async () =>
    saveFile(`skilltab-backup-${new Date().toLocaleDateString("sv")}.zip`, await storage.backup());
  const restore = async (file: File) => {
    const { added, kept } = await storage.restore(file);
    reload();
    return s.restored(added, kept);
  };
  const file = picked.value;
  return (
    <>
      <section class="section">
        <h2>{s.space}</h2>
        <Problem text={ui.storageError ? ui.t.notSaving : error} />
        {usage && !ui.storageError && (
          <>
            <progress aria-label={s.space} value={usage.usedBytes} max={usage.quotaBytes} />
            <p>{s.used(formatBytes(usage.usedBytes), formatBytes(usage.quotaBytes))}</p>
            <div class="actions spread">
              <p class="hint">{usage.persisted ? s.persisted : s.evictable}</p>
              {!usage.persisted && (
                <button type="button" class="button" onClick={() => persisting.run(persist)}>
                  {s.persist}
                </button>
              )}
            </div>
            <Outcome of={persisting} />
          </>
        )}
      </section>
      <section class="section">
        <h2>{s.backup}</h2>
        <p class="hint">{s.backupLead}</p>
        <div class="actions">
          <button type="button" class="button" onClick={() => backup.run(save)}>
            <Icon name="download" />
            {s.save}
          </button>
          <button
            type="button"
            class="button"
            onClick={async () => (picked.value = (await pickFiles({ accept: ".zip" }))[0]?.[1])}
          >
            <Icon name="upload" />
            {s.pick}
          </button>
          {backup.busy && <span class="spinner" />}
        </div>
        <Outcome of={backup} />
      </section>
      {file && (
        <Confirm
          name={file.name}
          warning={s.restoreWarning}
          verb={s.restore}
          onConfirm={() => backup.run(() => restore(file))}
          onClose={() => (picked.value = undefined)}
        />
      )}
    </>
  );
}
