import { useSignal } from "@preact/signals";
import { useId } from "preact/hooks";
import type { Skill } from "../../index.ts";
import { useUi } from "../context.ts";

const MAX_OPTIONS = 7;

/** Names that start with the text, then names that hold it, then descriptions that do. */
function candidates(skills: Skill[], typed: string): Skill[] {
  const rank = ({ name, description }: Skill) =>
    [
      name === typed,
      name.startsWith(typed),
      name.includes(typed),
      typed.length > 1 && description.toLowerCase().includes(typed),
    ].indexOf(true);
  const groups = Map.groupBy(skills, rank);
  return [0, 1, 2, 3].flatMap((group) => groups.get(group) ?? []).slice(0, MAX_OPTIONS);
}

/** Completes a skill's name while the draft is `/` and one word. The focus stays in the message box. */
export function useCompletion(draft: string) {
  const ui = useUi();
  const id = useId();
  const moved = useSignal({ draft, by: 0, dismissed: false });
  const { by = 0, dismissed = false } = moved.value.draft === draft ? moved.value : {};
  const typed = dismissed ? undefined : /^\/([^\s/]*)$/.exec(draft)?.[1]?.toLowerCase();
  const options = typed === undefined ? [] : candidates(ui.library.usable.value, typed);
  const active = options.at(by % options.length);

  /** True if the key was the list's. */
  const onKeyDown = (event: KeyboardEvent): boolean => {
    if (!active || event.shiftKey) return false;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) moved.value = { draft, by: by + step, dismissed };
    else if (event.key === "Escape") moved.value = { draft, by, dismissed: true };
    else if (event.key === "Enter" || event.key === "Tab") ui.useSkill(active.name);
    else return false;
    event.preventDefault();
    return true;
  };
  const list = active && (
    <div class="completion" id={id} role="listbox" aria-label={ui.t.skills}>
      {options.map((skill) => (
        <button
          key={skill.id}
          id={`${id}-${skill.name}`}
          type="button"
          role="option"
          tabIndex={-1}
          aria-selected={skill === active}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => ui.useSkill(skill.name)}
        >
          <strong class="clip">/{skill.name}</strong>
          <span class="hint clip">{skill.argumentHint ?? skill.description}</span>
        </button>
      ))}
    </div>
  );
  const attributes = {
    "aria-autocomplete": "list" as const,
    "aria-controls": active && id,
    "aria-activedescendant": active && `${id}-${active.name}`,
  };
  return { list, attributes, onKeyDown };
}
