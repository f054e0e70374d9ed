import { useSignal } from "@preact/signals";
import { useUi } from "../context.ts";
import { IconButton } from "./buttons.tsx";
import { Dialog } from "./dialog.tsx";

interface Deletion {
  /** The thing that would go. */
  name: string;
  warning: string;
  verb: string;
  onConfirm(): void;
}

export function DeleteButton(deletion: Deletion) {
  const asking = useSignal(false);
  return (
    <>
      <IconButton
        icon="trash"
        label={`${deletion.verb} ${deletion.name}`}
        onClick={() => (asking.value = true)}
      />
      {asking.value && <Confirm {...deletion} onClose={() => (asking.value = false)} />}
    </>
  );
}

export function Confirm({ name, warning, verb, onConfirm, onClose }: Deletion & { onClose(): void }) {
  const { t } = useUi();
  const confirm = () => {
    onClose();
    onConfirm();
  };
  return (
    <Dialog label={t.confirm(verb)} onClose={onClose}>
      <strong>{name}</strong>
      <p class="hint">{warning}</p>
      <div class="actions">
        <button type="button" class="button" onClick={onClose}>
          {t.cancel}
        </button>
        <button type="button" class="button danger" onClick={confirm}>
          {verb}
        </button>
      </div>
    </Dialog>
  );
}
