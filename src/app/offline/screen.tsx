import { useSignal } from "@preact/signals";
import { formatBytes, messageOf } from "../../index.ts";
import { defineStrings, useStyles, useUi } from "../../ui/context.ts";
import { Problem, Waiting } from "../../ui/parts/lazy.tsx";
import { Progress } from "../../ui/parts/progress.tsx";
import { useLoaded } from "../../ui/parts/use-loaded.ts";
import { offlineModel } from "./engine.ts";
import { type Row, rowsOf } from "./readiness.ts";
import css from "./screen.css?inline";
import type { SiteCache } from "./site-cache.ts";

const useStrings = defineStrings(
  {
    ready: "Ready to work offline",
    noModel: "Ready, except for a model",
    notReady: "Not everything is on this device yet",
    impossible:
      "This copy cannot be saved for offline use. That takes a built or packed site on https or localhost, outside a private window.",
    failed: "The app could not be saved. Check the connection and the free space.",
    names: {
      app: "The app",
      python: "Python, Node and the shell",
      skills: "This site's skills",
      packages: "This site's packages",
      webllm: "The WebGPU model engine",
      gguf: "The GGUF model engine",
      model: "Model",
    },
    saved: "Saved",
    missing: "Missing",
    lacking: (size: string) => `${size} to go`,
    chooseModel:
      "No model is on this device. Scripts run without one; a chat needs one here or on your own network.",
    ownSkills:
      "Skills that you added are always on this device. A package that one of them needs is kept from its first run, so run each once.",
    fetch: (size: string) => `Download the rest (${size})`,
    fetching: "Downloading",
    retry: "Try again",
  },
  {
    ready: "已可离线使用",
    noModel: "除模型外均已就绪",
    notReady: "尚未全部保存到此设备",
    impossible:
      "此副本无法保存以供离线使用。需要通过 https 或 localhost 访问已构建或已打包的站点，且不能使用隐私窗口。",
    failed: "无法保存应用。请检查网络连接和可用空间。",
    names: {
      app: "应用",
      python: "Python、Node 和 shell",
      skills: "本站技能",
      packages: "本站软件包",
      webllm: "WebGPU 模型引擎",
      gguf: "GGUF 模型引擎",
      model: "模型",
    },
    saved: "已保存",
    missing: "缺少",
    lacking: (size) => `还需 ${size}`,
    chooseModel: "此设备上没有模型。运行脚本无需模型；对话则需要本机或局域网内的模型。",
    ownSkills: "你添加的技能始终保存在此设备上。它们所需的软件包会在首次运行时保存，请各运行一次。",
    fetch: (size) => `下载其余内容（${size}）`,
    fetching: "正在下载",
    retry: "重试",
  },
);

export function Readiness({ cache }: { cache: SiteCache }) {
  const s = useStrings();
  useStyles(css);
  return (
    <section class="section">
      {cache.isPossible ? <Checklist cache={cache} /> : <p>{s.impossible}</p>}
    </section>
  );
}

function Checklist({ cache }: { cache: SiteCache }) {
  const { models, agent } = useUi();
  const s = useStrings();
  const model = offlineModel(models);
  const files = useLoaded(() => cache.files(), [model?.id, model?.cached]);
  const running = useSignal<AbortController | undefined>();
  const problem = useSignal<string | undefined>();
  if (files.error) {
    return (
      <>
        <Problem text={`${s.failed} (${files.error})`} />
        <div class="actions">
          <button type="button" class="button" onClick={files.reload}>
            {s.retry}
          </button>
        </div>
      </>
    );
  }
  if (!files.value || !models.local.value) return <Waiting />;

  const rows = rowsOf(files.value, model);
  const sum = (count: (row: Row) => number) => rows.reduce((total, row) => total + count(row), 0);
  const missingBytes = sum((row) => row.missingBytes);
  const isComplete = rows.every((row) => row.isSaved);
  const runsScripts = rows.every(
    ({ name, isSaved }) => isSaved || name === "model" || name === model?.config.provider,
  );
  const fetchRest = async () => {
    running.value = new AbortController();
    const { signal } = running.value;
    problem.value = undefined;
    // Otherwise a browser that is short of space may drop it all.
    void Promise.allSettled([agent.storage.persist()]);
    try {
      await cache.fetch(
        rows.flatMap((row) => row.missingFiles),
        signal,
        files.reload,
      );
      running.value = undefined;
      if (model && !model.cached && !(await models.useLocal(model))) problem.value = models.loadError.value;
    } catch (error) {
      if (!signal.aborted) problem.value = messageOf(error);
      running.value = undefined;
    }
  };
  return (
    <>
      <h2 aria-live="polite">{isComplete && model ? s.ready : runsScripts ? s.noModel : s.notReady}</h2>
      <ul class="readiness">
        {rows.map(({ name, bytes, missingBytes, isSaved }) => (
          <li key={name}>
            <span>{name === "model" ? `${s.names.model}: ${model?.label}` : s.names[name]}</span>
            <span class="meta">{isSaved ? formatBytes(bytes) : s.lacking(formatBytes(missingBytes))}</span>
            <span class={isSaved ? "badge accent" : "badge warning"}>{isSaved ? s.saved : s.missing}</span>
          </li>
        ))}
      </ul>
      {!model && <p class="hint">{s.chooseModel}</p>}
      <p class="hint">{s.ownSkills}</p>
      <Problem text={problem.value} />
      {running.value && (
        <Progress
          label={s.fetching}
          fraction={1 - missingBytes / sum((row) => row.bytes)}
          onCancel={() => running.value?.abort()}
        />
      )}
      {!isComplete && !running.value && !models.loading.value && (
        <div class="actions">
          <button type="button" class="button primary" onClick={fetchRest}>
            {s.fetch(formatBytes(missingBytes))}
          </button>
        </div>
      )}
    </>
  );
}
