import { useId, useRef, useState } from "preact/hooks";
import { IconButton } from "./buttons.tsx";
import { Icon, type IconName } from "./icon.tsx";

export interface MenuItem {
  icon: IconName;
  label: string;
  run(): void;
}

const GAP_PX = 6;

/** A button that opens a few actions. The browser's popover gives Escape, a click outside and the tab order. */
export function Menu({ icon, label, items }: { icon: IconName; label: string; items: MenuItem[] }) {
  const id = useId();
  const list = useRef<HTMLDivElement>(null);
  const [used, setUsed] = useState(false);
  const place = ({ currentTarget }: MouseEvent) => {
    setUsed(true);
    const { top, bottom, left, right } = (currentTarget as Element).getBoundingClientRect();
    const [above, leftwards] = [bottom > innerHeight * 0.6, left > innerWidth / 2];
    const sides = [
      !above && bottom + GAP_PX,
      leftwards && innerWidth - right,
      above && innerHeight - top + GAP_PX,
      !leftwards && Math.min(left, innerWidth - 220),
    ];
    (list.current as HTMLElement).style.inset = sides
      .map((px) => (px === false ? "auto" : `${px}px`))
      .join(" ");
  };
  return (
    <>
      <IconButton icon={icon} label={label} popovertarget={id} onClick={place} />
      <div id={id} ref={list} class="menu" popover="auto">
        {used &&
          items.map((item) => (
            <button
              key={item.label}
              type="button"
              class="row-main"
              onClick={() => {
                list.current?.hidePopover();
                item.run();
              }}
            >
              <Icon name={item.icon} />
              {item.label}
            </button>
          ))}
      </div>
    </>
  );
}
