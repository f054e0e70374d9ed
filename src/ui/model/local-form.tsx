import { useSignal } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import type { LocalModel } from "../../index.ts";
import { useUi } from "../context.ts";
import { DeleteButton } from "../parts/confirm.tsx";
import { lookUp, roughBytes } from "../parts/format.ts";
import { Icon } from "../parts/icon.tsx";
import { Outcome, Problem } from "../parts/lazy.tsx";
import { useAction } from "../parts/use-action.ts";
import { isFile } from "../state/models.ts";
import { pickFiles } from "../transfer/read-files.ts";
import { useStrings } from "./local-strings.ts";
import { LoadProgress } from "./model-button.tsx";

export function LocalForm({ onDone }: { onDone(): void }) {
  const ui = useUi();
  const { t, models, picker } = ui;
  const s = useStrings();
  const chosen = useSignal(models.loading.peek()?.model.id);
  const local = models.local.value;
  if (!local) return <p class="hint">{s.checking}</p>;
  const model = local.models.find(({ id }) => id === chosen.value) ?? models.suggested;
  if (!model) {
    return (
      <div>
        <p>{s.none}</p>
        <p class="hint">{local.reason}</p>
      </div>
    );
  }
  const use = async () => {
    if ((await ui.useLocalModel(model)) && picker.value) onDone();
  };
  return (
    <>
      {local.reason && <p class="hint">{s.noGpu}</p>}
      <div class="choices" role="radiogroup" aria-label={t.model}>
        {local.models.map((each) => (
          <Choice
            key={each.id}
            model={each}
            checked={each === model}
            onChoose={() => (chosen.value = each.id)}
          />
        ))}
      </div>
      {!models.isFixed && <Another onAdded={({ id }) => (chosen.value = id)} />}
      <Problem text={models.loadError.value} />
      {models.loading.value && <LoadProgress />}
      <Actions key={model.id} model={model} onUse={use} />
    </>
  );
}

function Choice({ model, checked, onChoose }: { model: LocalModel; checked: boolean; onChoose(): void }) {
  const s = useStrings();
  const { label, hint, cached, recommended, downloadBytes, memoryBytes } = model;
  return (
    <label class="choice">
      <input type="radio" name="model" checked={checked} onChange={onChoose} />
      <strong>
        {label} {recommended && <span class="badge accent">{s.recommended}</span>}
        <span class="meta">
          {cached && !isFile(model) ? s.downloaded : downloadBytes > 0 && roughBytes(downloadBytes)}
        </span>
      </strong>
      <span class="hint">
        {lookUp(s.hints, label) ?? hint} {memoryBytes > 0 && s.needsMemory(roughBytes(memoryBytes))}
      </span>
    </label>
  );
}

function Actions({ model, onUse }: { model: LocalModel; onUse(): void }) {
  const ui = useUi();
  const { t, models } = ui;
  const s = useStrings();
  const action = useAction();
  // On a processor a check takes a minute or more, and a message would wait for it.
  const [shown] = useState(() => new AbortController());
  useEffect(() => () => shown.abort(), [shown]);
  const check = async () => {
    if (!(await models.useLocal(model))) return;
    const { firstTokenSeconds, tokensPerSecond, toolCall } = await ui.agent.checkModel({
      signal: shown.signal,
    });
    return `${s.checked(firstTokenSeconds.toFixed(1), tokensPerSecond?.toFixed(1))} ${toolCall.ok ? s.toolOk : s.toolWrong}`;
  };
  const repair = async () => {
    await models.remove(model);
    await models.useLocal({ ...model, cached: false, config: { ...model.config } });
  };
  const size = model.downloadBytes > 0 ? roughBytes(model.downloadBytes) : "";
  const stored = model.cached && !isFile(model);
  return (
    <>
      <Outcome of={action} />
      <div class="actions" hidden={Boolean(models.loading.value)}>
        {(stored || (!isFile(model) && models.loadError.value)) && (
          <DeleteButton
            name={model.label}
            warning={s.deleteWarning}
            verb={t.delete}
            onConfirm={() => action.run(() => models.remove(model))}
          />
        )}
        {stored && (
          <button type="button" class="button" onClick={() => action.run(repair)}>
            {s.repair(size)}
          </button>
        )}
        {model.cached && (
          <button type="button" class="button" onClick={() => action.run(check)}>
            {action.busy && <span class="spinner" />}
            {s.check}
          </button>
        )}
        <button type="button" class="button primary" onClick={onUse}>
          {model.cached ? t.useModel : s.download(size)}
        </button>
      </div>
    </>
  );
}

function Another({ onAdded }: { onAdded(model: LocalModel): void }) {
  const { models } = useUi();
  const s = useStrings();
  const action = useAction();
  const open = useSignal(false);
  const add = (source: string | File) =>
    action.run(async () => {
      onAdded(await models.add(source));
      open.value = false;
    });
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    void add(String(new FormData(event.target as HTMLFormElement).get("source")).trim());
  };
  const pick = async () => {
    const [first] = await pickFiles({ accept: ".gguf" });
    if (first) await add(first[1]);
  };
  return (
    <details
      class="disclosure"
      open={open.value}
      onToggle={(event) => (open.value = event.currentTarget.open)}
    >
      <summary>
        {s.another}
        <Icon name="chevron" />
      </summary>
      <form onSubmit={submit}>
        <label class="field">
          {s.anotherLabel}
          <input name="source" required spellcheck={false} autocapitalize="off" />
        </label>
        <p class="hint">{s.anotherHint}</p>
        <Problem text={action.error} />
        <div class="actions start">
          <button type="submit" class="button">
            {action.busy && <span class="spinner" />}
            {s.add}
          </button>
          <button type="button" class="button" onClick={pick}>
            {s.pick}
          </button>
        </div>
      </form>
    </details>
  );
}
