import { useSignal } from "@preact/signals";
import { formatBytes, messageOf } from "../../index.ts";
import { defineStrings, useStyles, useUi } from "../../ui/context.ts";
import { Problem, Waiting } from "../../ui/parts/lazy.tsx";
import { Progress } from "../../ui/parts/progress.tsx";
import { useLoaded } from "../../ui/parts/use-loaded.ts";
import { offlineModel } from "./engine.ts";
import { fetchOwnPackages, ownPackages } from "./own-packages.ts";
import { type Row, rowsOf } from "./readiness.ts";
import css from "./screen.css?inline";
import type { SiteCache } from "./site-cache.ts";

const MOST_FAILURES = 5;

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
    ownPackages: "Packages for the skills that you added",
    skillCount: (count: number, all: number) => `${count} of ${all} skills`,
    ownSkills:
      "Packages are found from a script’s imports. One that is installed or imported only as the script runs is kept from its first run.",
    fetch: (size: string) => `Download the rest${size && ` (${size})`}`,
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
    ownPackages: "你添加的技能所需的软件包",
    skillCount: (count, all) => `${count} / ${all} 个技能`,
    ownSkills: "软件包根据脚本的导入语句确定。脚本运行时才安装或导入的软件包，会在首次运行时保存。",
    fetch: (size) => `下载其余内容${size && `（${size}）`}`,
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

function Item({ name, amount, isSaved }: { name: string; amount: string; isSaved: boolean }) {
  const s = useStrings();
  return (
    <li>
      <span>{name}</span>
      <span class="meta">{amount}</span>
      <span class={isSaved ? "badge accent" : "badge warning"}>{isSaved ? s.saved : s.missing}</span>
    </li>
  );
}

function Checklist({ cache }: { cache: SiteCache }) {
  const ui = useUi();
  const { models, agent } = ui;
  const s = useStrings();
  const model = offlineModel(models);
  const files = useLoaded(() => cache.files(), [model?.id, model?.cached]);
  const own = useLoaded((signal) => ownPackages(ui, signal), [ui.library.skills.value]);
  const running = useSignal<AbortController | undefined>();
  const problem = useSignal<string | undefined>();
  const error = files.error ?? own.error;
  if (error) {
    return (
      <>
        <Problem text={`${s.failed} (${error})`} />
        <div class="actions">
          <button type="button" class="button" onClick={files.error ? files.reload : own.reload}>
            {s.retry}
          </button>
        </div>
      </>
    );
  }
  if (!files.value || !own.value || !models.local.value) return <Waiting />;

  const rows = rowsOf(files.value, model);
  const sum = (count: (row: Row) => number) => rows.reduce((total, row) => total + count(row), 0);
  const missingBytes = sum((row) => row.missingBytes);
  const { all, missing } = own.value;
  const isComplete = missing.length === 0 && rows.every((row) => row.isSaved);
  const runsScripts =
    missing.length === 0 &&
    rows.every(({ name, isSaved }) => isSaved || name === "model" || name === model?.config.provider);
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
      const failures = await fetchOwnPackages(ui, missing, signal).finally(own.reload);
      problem.value = failures.slice(0, MOST_FAILURES).join(" ");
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
          <Item
            key={name}
            name={name === "model" ? `${s.names.model}: ${model?.label}` : s.names[name]}
            amount={isSaved ? formatBytes(bytes) : s.lacking(formatBytes(missingBytes))}
            isSaved={isSaved}
          />
        ))}
        {all.length > 0 && (
          <Item
            name={s.ownPackages}
            amount={s.skillCount(all.length - missing.length, all.length)}
            isSaved={missing.length === 0}
          />
        )}
      </ul>
      {!model && <p class="hint">{s.chooseModel}</p>}
      <p class="hint">{s.ownSkills}</p>
      <Problem text={problem.value} />
      {running.value && (
        <Progress
          label={s.fetching}
          fraction={
            rows.some((row) => row.missingFiles.length > 0)
              ? 1 - missingBytes / sum((row) => row.bytes)
              : undefined
          }
          onCancel={() => running.value?.abort()}
        />
      )}
      {!isComplete && !running.value && !models.loading.value && (
        <div class="actions">
          <button type="button" class="button primary" onClick={fetchRest}>
            {s.fetch(missingBytes > 0 ? `${formatBytes(missingBytes)}${missing.length > 0 ? "+" : ""}` : "")}
          </button>
        </div>
      )}
    </>
  );
}
