import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { CopyButton } from "./buttons.tsx";
import { Icon, type IconName } from "./icon.tsx";

/** Copy gives all of a longer text. */
const MOST_SHOWN_CHARS = 40_000;

interface CardProps {
  class?: string;
  icon: IconName;
  label: string;
  subject?: string;
  status?: ComponentChildren;
  startsOpen?: boolean;
  /** Shown whether it is open or not. */
  footer?: ComponentChildren;
  /** Drawn only while it is open. */
  children: ComponentChildren;
}

export function Card({
  class: state = "",
  icon,
  label,
  subject,
  status,
  startsOpen = false,
  footer,
  children,
}: CardProps) {
  const open = useSignal(startsOpen);
  return (
    <div class={`tool ${state}`}>
      <details open={open.value} onToggle={(event) => (open.value = event.currentTarget.open)}>
        <summary>
          <Icon name={icon} />
          <span class="tool-label clip">{label}</span>
          <code class="clip">{subject}</code>
          <span class="tool-status">{status}</span>
          <Icon name="chevron" />
        </summary>
        {open.value && children}
      </details>
      {footer}
    </div>
  );
}

/** A labelled text in a card. `children` show it another way. */
export function CardText({
  label,
  text,
  children,
}: {
  label: string;
  text: string;
  children?: ComponentChildren;
}) {
  return (
    <div class="tool-section">
      <div class="code-bar">
        <span>{label}</span>
        <CopyButton text={() => text} />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard. */}
      <div class="tool-text" tabIndex={0}>
        {children ?? (
          <pre>{text.length > MOST_SHOWN_CHARS ? `${text.slice(0, MOST_SHOWN_CHARS)}…` : text}</pre>
        )}
      </div>
    </div>
  );
}
