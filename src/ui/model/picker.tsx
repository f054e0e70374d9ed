import { useSignal } from "@preact/signals";
import { useUi } from "../context.ts";
import { Dialog } from "../parts/dialog.tsx";
import { LocalForm } from "./local-form.tsx";
import { RemoteForm } from "./remote-form.tsx";

export function ModelPicker() {
  const { t, models, picker, focusRequests } = useUi();
  const chosen = useSignal(picker.peek() === "any" ? undefined : picker.peek());
  const { saved } = models;
  const local = models.local.value;
  // On a processor alone a model is slow, so it is not the first offer.
  const noLocal = local?.models.length === 0 || (local?.reason && !saved);
  const remoteFirst =
    !models.loading.value && !models.loadError.value && (noLocal || (saved && "preset" in saved));
  const where = chosen.value ?? (remoteFirst ? "remote" : "onDevice");
  const close = () => (picker.value = undefined);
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
