import { formatBytes } from "../../index.ts";
import { useUi } from "../context.ts";
import { Icon } from "../parts/icon.tsx";
import { Progress } from "../parts/progress.tsx";

export function ModelButton() {
  const { t, models, picker } = useUi();
  if (models.locked.value) return null;
  const loading = models.loading.value;
  const active = loading ? { local: loading.model.id } : models.active.value;
  return (
    <button
      type="button"
      class={active ? "button quiet model-button" : "button quiet model-button unset"}
      aria-haspopup="dialog"
      onClick={() => (picker.value = "any")}
    >
      {active && <Icon name={"local" in active ? "laptop" : "globe"} />}
      {active && <span class="visually-hidden">{t.changeModel}</span>}
      <span class="clip">{models.label ?? t.chooseModel}</span>
      <Icon name="chevron" />
    </button>
  );
}

export function LoadProgress() {
  const { t, models } = useUi();
  if (!models.loading.value) return null;
  const { model, progress, cancel } = models.loading.value;
  const { loadedBytes, totalBytes, secondsLeft, phase = model.cached ? "load" : "download" } = progress ?? {};
  const details = [
    loadedBytes && totalBytes && `${formatBytes(loadedBytes)} / ${formatBytes(totalBytes)}`,
    secondsLeft && t.timeLeft(secondsLeft),
  ];
  return (
    <Progress
      label={t.phases[phase](model.label)}
      // A GGUF model reports nothing between the start and the end of loading.
      fraction={progress?.fraction || undefined}
      detail={details.filter(Boolean).join(" · ") || undefined}
      onCancel={cancel}
    />
  );
}
