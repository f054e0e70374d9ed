import { useSignal } from "@preact/signals";
import { useUi } from "../context.ts";
import { IconButton } from "./buttons.tsx";
import { Dialog } from "./dialog.tsx";

interface DeleteButtonProps {
  label: string;
  warning: string;
  verb: string;
  onConfirm(): void;
}

export function DeleteButton({ label, warning, verb, onConfirm }: DeleteButtonProps) {
  const { t } = useUi();
  const asking = useSignal(false);
  const close = () => (asking.value = false);
  const confirm = () => {
    close();
    onConfirm();
  };
  return (
    <>
      <IconButton icon="trash" label={label} onClick={() => (asking.value = true)} />
      {asking.value && (
        <Dialog label={label} onClose={close}>
          <p>{warning}</p>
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
