import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";

interface TabsProps {
  label: string;
  tabs: { id: string; title: ComponentChildren }[];
  selected: string;
  onSelect(id: string): void;
  /** Sits at the far end of the row of tabs. */
  end?: ComponentChildren;
  children: ComponentChildren;
}

/** Folder tabs over one sheet. */
export function Tabs({ label, tabs, selected, onSelect, end, children }: TabsProps) {
  const prefix = useId();
  const sheet = useRef<HTMLDivElement>(null);
  const hadFocus = sheet.current?.matches(":focus-within");
  // A button on one sheet may switch to another, and the focus must not fall out with it.
  useLayoutEffect(() => (hadFocus ? sheet.current?.focus() : undefined), [selected]);
  const onKeyDown = (event: KeyboardEvent) => {
    const at = tabs.findIndex(({ id }) => id === selected);
    const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    const tab = [...(event.currentTarget as Element).children].at(to) as HTMLElement;
    tab.click();
    tab.focus();
  };
  return (
    <>
      <div class="tabs-head">
        <div class="tabs" role="tablist" aria-label={label} onKeyDown={onKeyDown}>
          {tabs.map(({ id, title }) => (
            <button
              key={id}
              id={prefix + id}
              type="button"
              role="tab"
              aria-selected={id === selected}
              tabIndex={id === selected ? 0 : -1}
              onClick={() => onSelect(id)}
            >
              {title}
            </button>
          ))}
        </div>
        {end}
      </div>
      <div
        key={selected}
        ref={sheet}
        class={selected === tabs[0]?.id ? "sheet first" : "sheet"}
        role="tabpanel"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard.
        tabIndex={0}
        aria-labelledby={prefix + selected}
      >
        {children}
      </div>
    </>
  );
}
