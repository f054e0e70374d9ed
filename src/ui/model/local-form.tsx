import { useSignal } from "@preact/signals";
import { formatBytes } from "../../index.ts";
import { useUi } from "../context.ts";
import { Progress } from "../parts/progress.tsx";

export function LocalForm({ onDone }: { onDone(): void }) {
  const { t, models, pickerOpen } = useUi();
  const chosen = useSignal(models.loading.peek()?.model.id);
  const local = models.local.value;
  if (!local) return <p class="hint">{t.checkingDevice}</p>;
  const model = local.models.find(({ id }) => id === chosen.value) ?? models.suggested;
  if (!model) {
    return (
      <div>
        <p>{t.noLocalModels}</p>
        <p class="hint">{local.reason}</p>
      </div>
    );
  }
  const submit = async (event: SubmitEvent) => {
    event.preventDefault();
    if (await models.useLocal(model)) {
      if (pickerOpen.value) onDone();
    } else if (models.loadError.value) pickerOpen.value = true;
  };
  return (
    <form onSubmit={submit}>
      <div class="choices" role="radiogroup" aria-label={t.model}>
        {local.models.map(({ id, label, hint, cached, recommended, downloadBytes, memoryBytes }) => (
          <label key={id} class="choice">
            <input type="radio" name="model" checked={id === model.id} onChange={() => (chosen.value = id)} />
            <strong>
              {label} {recommended && <span class="badge accent">{t.recommended}</span>}
              <span class="meta">{cached ? t.downloaded : formatBytes(downloadBytes)}</span>
            </strong>
            <span class="hint">
              {t.localHints[label] ?? hint} {t.needsMemory(formatBytes(memoryBytes))}
            </span>
          </label>
        ))}
      </div>
      {models.loadError.value && (
        <p class="form-error" role="alert">
          {models.loadError.value}
        </p>
      )}
      {models.loading.value ? (
        <LoadProgress />
      ) : (
        <div class="actions">
          <button type="submit" class="button primary">
            {model.cached ? t.useModel : t.downloadModel(formatBytes(model.downloadBytes))}
          </button>
        </div>
      )}
    </form>
  );
}

export function LoadProgress() {
  const { t, models } = useUi();
  if (!models.loading.value) return null;
  const { model, progress, cancel } = models.loading.value;
  const { loadedBytes, totalBytes, phase = model.cached ? "load" : "download" } = progress ?? {};
  return (
    <Progress
      label={t.phases[phase](model.label)}
      fraction={progress?.fraction}
      detail={
        loadedBytes && totalBytes ? `${formatBytes(loadedBytes)} / ${formatBytes(totalBytes)}` : undefined
      }
      onCancel={cancel}
    />
  );
}
