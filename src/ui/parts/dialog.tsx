import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useUi } from "../context.ts";
import { IconButton } from "./buttons.tsx";

interface ModalProps {
  label: string;
  class: string;
  onClose(): void;
  children: ComponentChildren;
}

/** A native modal dialog that is open while it is rendered. */
export function Modal({ label, class: kind, onClose, children }: ModalProps) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    // The browser picks the first tab, selected or not, or the row of tabs if that scrolls.
    const tabs = dialog?.querySelector("[role=tablist]:focus-within");
    tabs?.querySelector<HTMLElement>("[aria-selected=true]")?.focus();
    // Closing, unlike mere removal, gives the focus back to what opened the dialog.
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={ref}
      class={kind}
      aria-label={label}
      onClose={() => ref.current && onClose()}
      onPointerDown={(event) => event.target === ref.current && onClose()}
    >
      {children}
    </dialog>
  );
}

export function Dialog({
  label,
  class: kind = "",
  onClose,
  children,
}: Omit<ModalProps, "class"> & { class?: string }) {
  const { t } = useUi();
  return (
    <Modal label={label} class={`dialog ${kind}`} onClose={onClose}>
      <div class="dialog-body">
        <h2>{label}</h2>
        {children}
        <IconButton class="dialog-close" icon="close" label={t.close} onClick={onClose} />
      </div>
    </Modal>
  );
}
