import { useSignal } from "@preact/signals";
import { useUi } from "../context.ts";
import { IconButton } from "./buttons.tsx";
import { Dialog } from "./dialog.tsx";

interface DeleteButtonProps {
  /** The thing that would go. */
  name: string;
  warning: string;
  verb: string;
  onConfirm(): void;
}

export function DeleteButton({ name, warning, verb, onConfirm }: DeleteButtonProps) {
  const { t } = useUi();
  const asking = useSignal(false);
  const close = () => (asking.value = false);
  const confirm = () => {
    close();
    onConfirm();
  };
  return (
    <>
      <IconButton icon="trash" label={`${verb} ${name}`} onClick={() => (asking.value = true)} />
      {asking.value && (
        <Dialog label={t.confirm(verb)} onClose={close}>
          <strong>{name}</strong>
          <p class="hint">{warning}</p>
          <div class="actions">
            <button type="button" class="button" onClick={close}>
              {t.cancel}
            </button>
            <button type="button" class="button danger" onClick={confirm}>
              {verb}
            </button>
          </div>
        </Dialog>
      )}
    </>
  );
}
