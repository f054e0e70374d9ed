import { useSignal } from "@preact/signals";
import { downloadState, formatBytes, type LoadProgress } from "../../index.ts";
import { defineStrings, useUi } from "../context.ts";
import { Outcome } from "../parts/lazy.tsx";
import { Progress } from "../parts/progress.tsx";
import { useAction } from "../parts/use-action.ts";
import { pickFiles } from "../transfer/read-files.ts";

const useStrings = defineStrings(
  {
    title: "Find skills by meaning",
    lead: "Skills are matched to a message by its words. With a large library, a small embedding model on this device also finds those that use other words.",
    address: "URL of an embedding model in GGUF",
    look: "Look it up",
    use: (size: string): string => (size ? `Download about ${size} and switch on` : "Switch on"),
    pick: "Open a GGUF file",
    off: "Switch off",
    preparing: "Preparing the embedding model",
    on: "It is on.",
    onForNow: "It is on until the tab closes.",
  },
  {
    title: "按语义查找技能",
    lead: "技能默认按消息中的词来匹配。技能很多时，在本机运行的小型嵌入模型还能找到用词不同的技能。",
    address: "GGUF 嵌入模型的网址",
    look: "查找",
    use: (size) => (size ? `下载（约 ${size}）并开启` : "开启"),
    pick: "打开 GGUF 文件",
    off: "关闭",
    preparing: "正在准备嵌入模型",
    on: "已开启。",
    onForNow: "已开启，关闭标签页后失效。",
  },
);

export function Meaning() {
  const { agent, settings, models } = useUi();
  const s = useStrings();
  const action = useAction();
  const address = useSignal(settings.get("embeddings") ?? "");
  const found = useSignal<{ address: string; size: string } | undefined>(undefined);
  const running = useSignal<{ stop: AbortController; progress?: LoadProgress } | undefined>(undefined);
  const size = found.value?.address === address.value ? found.value.size : undefined;

  const use = async (source?: string | File) => {
    const stop = new AbortController();
    running.value = { stop };
    try {
      await agent.skills.setEmbeddings(source ? { source } : undefined, {
        signal: stop.signal,
        onProgress: (progress) => (running.value = { stop, progress }),
      });
    } catch (error) {
      if (stop.signal.aborted) return;
      throw error;
    } finally {
      running.value = undefined;
    }
    settings.set("embeddings", typeof source === "string" ? source : "");
    models.embeds.value = Boolean(source);
  };
  const look = async (source: string) => {
    const { cached, downloadBytes } = await downloadState({ provider: "gguf", source });
    found.value = { address: source, size: cached || !downloadBytes ? "" : formatBytes(downloadBytes) };
  };
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    void action.run(() => (size === undefined ? look : use)(address.value));
  };
  const pick = async () => {
    const [first] = await pickFiles({ accept: ".gguf" });
    if (first) await action.run(() => use(first[1]));
  };
  const job = running.value;
  return (
    <form class="section" onSubmit={submit}>
      <h2>{s.title}</h2>
      <p class="hint">{s.lead}</p>
      {models.embeds.value ? (
        <div class="actions spread">
          <p>{settings.get("embeddings") ? s.on : s.onForNow}</p>
          <button type="button" class="button" onClick={() => action.run(() => use())}>
            {s.off}
          </button>
        </div>
      ) : (
        <>
          <label class="field">
            {s.address}
            <input
              type="url"
              required
              placeholder="https://"
              value={address.value}
              onInput={(event) => (address.value = event.currentTarget.value)}
            />
          </label>
          <div class="actions">
            <button type="submit" class="button">
              {size === undefined ? s.look : s.use(size)}
            </button>
            <button type="button" class="button" onClick={pick}>
              {s.pick}
            </button>
          </div>
        </>
      )}
      {job && (
        <Progress label={s.preparing} fraction={job.progress?.fraction} onCancel={() => job.stop.abort()} />
      )}
      <Outcome of={action} />
    </form>
  );
}
