import { useUi } from "../context.ts";
import { Logo } from "../parts/icon.tsx";

const SUGGESTIONS = 3;

export function Welcome() {
  const { t } = useUi();
  return (
    <div class="welcome column">
      <Logo />
      <h2>{t.welcome}</h2>
      <p>{t.welcomeLead}</p>
    </div>
  );
}

export function Suggestions() {
  const ui = useUi();
  const usable = ui.library.skills.value.filter((skill) => skill.userInvocable);
  return (
    <ul class="suggestions column">
      {usable.slice(0, SUGGESTIONS).map(({ name, description, origin }) => (
        <li key={name}>
          <button type="button" onClick={() => ui.useSkill(name, origin === "bundled" ? ui.t.trySample : "")}>
            <span class="folder-tab clip">{name}</span>
            <span class="folder-body">
              <span class="clamp">{description}</span>
            </span>
          </button>
        </li>
      ))}
    </ul>
  );
}
