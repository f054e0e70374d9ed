import { useSignal } from "@preact/signals";
import { useUi } from "../context.ts";
import { Dialog } from "../parts/dialog.tsx";
import { Icon } from "../parts/icon.tsx";
import { LocalForm } from "./local-form.tsx";
import { RemoteForm } from "./remote-form.tsx";

export function ModelButton() {
  const { t, models, pickerOpen } = useUi();
  const loading = models.loading.value;
  const active = loading ? { local: loading.model.id } : models.active.value;
  return (
    <button
      type="button"
      class={active ? "button quiet model-button" : "button quiet model-button unset"}
      aria-haspopup="dialog"
      onClick={() => (pickerOpen.value = true)}
    >
      {active && <Icon name={"local" in active ? "laptop" : "globe"} />}
      {active && <span class="visually-hidden">{t.changeModel}</span>}
      <span class="clip">{models.label ?? t.chooseModel}</span>
      <Icon name="chevron" />
    </button>
  );
}

export function ModelPicker() {
  const { t, models, pickerOpen, focusRequests } = useUi();
  const chosen = useSignal<"onDevice" | "remote" | undefined>();
  const { saved } = models;
  const noLocal = models.local.value?.models.length === 0;
  const remoteFirst =
    !models.loading.value && !models.loadError.value && (noLocal || (saved && "preset" in saved));
  const where = chosen.value ?? (remoteFirst ? "remote" : "onDevice");
  const close = () => (pickerOpen.value = false);
  const done = () => {
    close();
    focusRequests.value++;
  };
  return (
    <Dialog class="picker" label={t.chooseModel} onClose={close}>
      <div class="choices side-by-side" role="radiogroup" aria-label={t.chooseModel}>
        {(["onDevice", "remote"] as const).map((name) => (
          <label key={name} class="choice">
            <input
              type="radio"
              name="where"
              checked={where === name}
              onChange={() => (chosen.value = name)}
            />
            <strong>{t[name]}</strong>
            <span class="hint">{t[`${name}Lead`]}</span>
          </label>
        ))}
      </div>
      {where === "onDevice" ? <LocalForm onDone={done} /> : <RemoteForm onDone={done} />}
    </Dialog>
  );
}
