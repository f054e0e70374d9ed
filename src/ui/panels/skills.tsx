import { useSignal } from "@preact/signals";
import type { Diagnostic, Skill } from "../../index.ts";
import { useUi } from "../context.ts";
import { IconButton } from "../parts/buttons.tsx";
import { DeleteButton } from "../parts/confirm.tsx";
import { Icon } from "../parts/icon.tsx";
import { Paged } from "../parts/paged.tsx";
import { pickFiles } from "../transfer/read-files.ts";
import { receive } from "../transfer/receive.ts";

const FILTER_FROM = 8;

export function SkillList() {
  const ui = useUi();
  const { t, library } = ui;
  const filter = useSignal("");
  const all = library.skills.value;
  const words = filter.value.toLowerCase().split(/\s+/);
  const skills = all.filter(({ name, description }) =>
    words.every((word) => `${name} ${description}`.toLowerCase().includes(word)),
  );
  const add = async (options: Parameters<typeof pickFiles>[0]) => {
    const files = await pickFiles(options);
    if (files.length > 0) ui.showChat();
    await receive(ui, files, true);
  };
  return (
    <>
      <div class="add-skill">
        <button type="button" class="button" onClick={() => add({ accept: ".zip,.skill,.gz,.tgz,.tar,.md" })}>
          <Icon name="plus" />
          {t.addSkill}
        </button>
        <button type="button" class="button" onClick={() => add({ folder: true })}>
          <Icon name="folder" />
          {t.addFolder}
        </button>
        <p class="hint">{t.addHint}</p>
      </div>
      {library.reports.value.map((report) => (
        <div key={report} class="report">
          <strong class="clip">{report.name || t.skills}</strong>
          <IconButton icon="close" label={t.dismiss} onClick={() => library.dismiss(report)} />
          <Diagnostics list={report.diagnostics} />
        </div>
      ))}
      {(all.length >= FILTER_FROM || filter.value) && (
        <input
          type="search"
          aria-label={t.filterSkills}
          placeholder={t.filterSkills}
          value={filter.value}
          onInput={(event) => (filter.value = event.currentTarget.value)}
        />
      )}
      {skills.length === 0 && <p class="empty">{t.noSkills}</p>}
      <Paged class="skills" items={skills} first={40}>
        {(skill) => <SkillRow key={skill.id} skill={skill} />}
      </Paged>
    </>
  );
}

function SkillRow({ skill }: { skill: Skill }) {
  const ui = useUi();
  const { t } = ui;
  const open = useSignal(false);
  const diagnostics = skill.diagnostics ?? [];
  const use = () => {
    ui.useSkill(skill.name);
  };
  return (
    <li class="skill">
      <details onToggle={(event) => (open.value = event.currentTarget.open)}>
        <summary>
          <span class="skill-head">
            <strong class="clip">{skill.name}</strong>
            {skill.origin === "bundled" && <span class="badge">{t.starter}</span>}
            {diagnostics.length > 0 && <span class="badge warning">{t.severities.warning}</span>}
            <Icon name="chevron" />
          </span>
          <span class="clamp">{skill.description}</span>
        </summary>
        {open.value && (
          <div class="skill-body">
            <Diagnostics list={diagnostics} />
            {skill.source && <p class="hint">{t.from(skill.source)}</p>}
            <Paged class="skill-files" items={skill.files} first={8}>
              {(path) => <li key={path}>{path}</li>}
            </Paged>
            <div class="actions">
              {skill.userInvocable && (
                <button type="button" class="button" onClick={use}>
                  {t.use}
                </button>
              )}
              {skill.origin !== "bundled" && (
                <DeleteButton
                  name={skill.name}
                  warning={t.removeSkillWarning}
                  verb={t.remove}
                  onConfirm={() => ui.notices.guard(() => ui.agent.skills.remove(skill.name))}
                />
              )}
            </div>
          </div>
        )}
      </details>
    </li>
  );
}

function Diagnostics({ list }: { list: readonly Diagnostic[] }) {
  const { t } = useUi();
  const errorsFirst = list.toSorted((a, b) => a.severity.localeCompare(b.severity));
  return (
    <Paged class="diagnostics" items={[...Map.groupBy(errorsFirst, ({ path }) => path ?? "")]} first={3}>
      {([path, found]) => (
        <li key={path}>
          {path && <code>{path}</code>}
          {found.map(({ severity, message }) => (
            <p key={message}>
              <span class={`badge ${severity}`}>{t.severities[severity]}</span> {message}
            </p>
          ))}
        </li>
      )}
    </Paged>
  );
}
