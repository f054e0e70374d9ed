import { useUi } from "../context.ts";
import { IconButton } from "./buttons.tsx";

interface ProgressProps {
  label: string;
  /** From 0 to 1, where it is known. */
  fraction?: number;
  detail?: string;
  onCancel(): void;
}

export function Progress({ label, fraction, detail, onCancel }: ProgressProps) {
  const { t } = useUi();
  return (
    <div class="progress">
      <span class="clip">{label}</span>
      <span class="meta">{detail ?? (fraction === undefined ? "" : `${Math.floor(fraction * 100)}%`)}</span>
      <IconButton icon="close" label={t.cancel} onClick={onCancel} />
      <progress aria-label={label} {...(fraction !== undefined && { value: fraction })} />
    </div>
  );
}
