import type { Skill } from "../../index.ts";
import { useUi } from "../context.ts";
import { roughBytes } from "../parts/format.ts";
import { Icon, type IconName, Logo } from "../parts/icon.tsx";

const SUGGESTIONS = 3;

export function Welcome() {
  const { t, models } = useUi();
  const firstRun = !models.saved && !models.active.value;
  return (
    <div class="welcome column" part="greeting">
      <Logo />
      <h2>{firstRun ? t.firstWelcome : t.welcome}</h2>
      <p>{firstRun ? t.firstLead : t.welcomeLead}</p>
    </div>
  );
}

/** With no model, a sample runs at once and the ways to get a model follow. */
export function Suggestions() {
  const ui = useUi();
  const { t, models } = ui;
  const ready = Boolean(models.active.value || models.loading.value);
  const sampleOf = ({ name, origin }: Skill) =>
    origin === "bundled" ? ui.samples.find(({ skill }) => skill === name) : undefined;
  const usable = ui.library.usable.value;
  const offered = ready
    ? usable
    : [...usable.filter(sampleOf), ...usable.filter((skill) => !sampleOf(skill))];
  const start = (skill: Skill) => {
    const sample = sampleOf(skill);
    const request = sample?.request[ui.language.value];
    if (ready) ui.useSkill(skill.name, request);
    else if (sample && request) void ui.chat.value.runCommand(request, sample);
    else ui.inspected.value = skill.id;
  };
  return (
    <div class="start column" part="suggestions">
      {usable.length > 0 && <h3>{ready ? t.trySkill : t.trySample}</h3>}
      <ul class="suggestions">
        {offered.slice(0, SUGGESTIONS).map((skill) => (
          <li key={skill.id}>
            <button type="button" onClick={() => start(skill)}>
              <span class="folder-tab clip">{skill.name}</span>
              <span class="folder-body">
                <span class="clamp">{sampleOf(skill)?.request[ui.language.value] ?? skill.description}</span>
                {!ready && sampleOf(skill) && <Icon name="play" />}
              </span>
            </button>
          </li>
        ))}
      </ul>
      {!ready && <ModelOffers />}
    </div>
  );
}

function ModelOffers() {
  const ui = useUi();
  const { t, models } = ui;
  const { suggested, saved } = models;
  const offer = (icon: IconName, title: string, lead: string, run: () => void) => (
    <li>
      <button type="button" class="offer" onClick={run}>
        <Icon name={icon} />
        <strong>{title}</strong>
        <span class="hint">{lead}</span>
      </button>
    </li>
  );
  return (
    <>
      <h3>{t.thenModel}</h3>
      <ul class="offers">
        {suggested &&
          offer(
            "laptop",
            t.offerLocal(suggested.label),
            (models.local.value?.reason ? t.offerSlowLead : t.offerLocalLead)(
              roughBytes(suggested.downloadBytes),
            ),
            () => ui.useLocalModel(suggested),
          )}
        {offer(
          "globe",
          saved && "preset" in saved ? t.offerSaved(saved.model) : t.offerRemote,
          saved && "preset" in saved ? t.offerSavedLead : t.offerRemoteLead,
          () => (ui.picker.value = "remote"),
        )}
      </ul>
    </>
  );
}
