import { useSignal } from "@preact/signals";
import type { ButtonHTMLAttributes } from "preact";
import { useUi } from "../context.ts";
import { Icon, type IconName } from "./icon.tsx";

const COPIED_MS = 1500;

type IconButtonProps = {
  icon: IconName;
  label: string;
  class?: string;
} & ButtonHTMLAttributes<HTMLButtonElement>;

export function IconButton({ icon, label, class: extra = "", ...rest }: IconButtonProps) {
  return (
    <button type="button" class={`icon-button ${extra}`} aria-label={label} title={label} {...rest}>
      <Icon name={icon} />
    </button>
  );
}

export function CopyButton({ text, label }: { text: () => string; label?: string }) {
  const { t, notices } = useUi();
  const copied = useSignal(false);
  const copy = async () => {
    await navigator.clipboard.writeText(text());
    copied.value = true;
    setTimeout(() => (copied.value = false), COPIED_MS);
  };
  return (
    <IconButton
      icon={copied.value ? "check" : "copy"}
      label={copied.value ? t.copied : (label ?? t.copy)}
      onClick={() => notices.guard(copy)}
    />
  );
}
