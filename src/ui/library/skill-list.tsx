import { useSignal } from "@preact/signals";
import type { Skill } from "../../index.ts";
import { useStyles, useUi } from "../context.ts";
import { IconButton } from "../parts/buttons.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { Icon, type IconName } from "../parts/icon.tsx";
import { Problem } from "../parts/lazy.tsx";
import { Paged } from "../parts/paged.tsx";
import { matching, SearchBox } from "../parts/search-box.tsx";
import { useAction } from "../parts/use-action.ts";
import { pickFiles } from "../transfer/read-files.ts";
import { announce, receive } from "../transfer/receive.ts";
import { Diagnostics } from "./diagnostics.tsx";
import css from "./library.css?inline";
import { NeedsBadge } from "./needs.tsx";
import { useStrings } from "./strings.ts";

const SEARCH_FROM = 6;

export function SkillList() {
  useStyles(css);
  const ui = useUi();
  const { t, library } = ui;
  const s = useStrings();
  const query = useSignal("");
  const askingUrl = useSignal(false);
  const all = library.skills.value;
  const skills = matching(all, query.value, ({ name, description }) => `${name} ${description}`);
  const pick = async (options: Parameters<typeof pickFiles>[0]) =>
    receive(ui, await pickFiles(options), true);
  const adder = (icon: IconName, label: string, run: () => void) => (
    <button type="button" class="button" aria-label={s.add(label)} onClick={run}>
      <Icon name={icon} />
      {label}
    </button>
  );
  return (
    <div class="stack">
      <div class="add-skill">
        {adder("plus", s.addFile, () => pick({ accept: ".zip,.skill,.gz,.tgz,.tar,.md" }))}
        {adder("folder", s.addFolder, () => pick({ folder: true }))}
        {adder("link", s.addUrl, () => (askingUrl.value = true))}
      </div>
      {all.length >= SEARCH_FROM || query.value ? (
        <SearchBox label={s.search} query={query} />
      ) : (
        <p class="hint">{s.addHint}</p>
      )}
      {library.reports.value.map((report) => (
        <div key={report} class="report">
          <strong class="clip">{report.name || t.skills}</strong>
          <IconButton icon="close" label={t.dismiss} onClick={() => library.dismiss(report)} />
          <Diagnostics list={report.diagnostics} />
        </div>
      ))}
      {skills.length === 0 && <p class="empty">{all.length > 0 ? t.noMatch : s.none}</p>}
      <Paged class="skills" items={skills} first={15}>
        {(skill) => <SkillRow key={skill.id} skill={skill} />}
      </Paged>
      {askingUrl.value && <UrlDialog onClose={() => (askingUrl.value = false)} />}
    </div>
  );
}

function SkillRow({ skill }: { skill: Skill }) {
  const ui = useUi();
  const s = useStrings();
  const toggle = (box: HTMLInputElement) =>
    ui.notices.guard(() =>
      ui.agent.skills.setEnabled(skill.name, box.checked).catch((error) => {
        box.checked = !skill.disabled;
        throw error;
      }),
    );
  return (
    <li class={skill.disabled ? "skill off" : "skill"}>
      <button
        type="button"
        class="skill-main"
        aria-haspopup="dialog"
        onClick={() => (ui.inspected.value = skill.id)}
      >
        <strong class="clip">{skill.name}</strong>
        <span class="clamp">{skill.description}</span>
        <span class="badges">
          {skill.origin === "bundled" && <span class="badge">{s.starter}</span>}
          {Boolean(skill.diagnostics?.length) && <span class="badge warning">{s.severities.warning}</span>}
          <NeedsBadge skill={skill} />
        </span>
      </button>
      <input
        type="checkbox"
        class="switch"
        aria-label={s.enable(skill.name)}
        checked={!skill.disabled}
        onChange={(event) => toggle(event.currentTarget)}
      />
    </li>
  );
}

/** It stays open after a failure, so that the address can be put right. */
function UrlDialog({ onClose }: { onClose(): void }) {
  const ui = useUi();
  const s = useStrings();
  const action = useAction();
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    const typed = String(new FormData(event.target as HTMLFormElement).get("address")).trim();
    const address = /^[a-z][\w+.-]*:\/\//i.test(typed) ? typed : `https://${typed}`;
    void action.run(async () => {
      const report = await ui.library.install(typed.replace(/^https?:\/\/|[?#].*/g, ""), address);
      const [error] = report?.diagnostics.filter(({ severity }) => severity === "error") ?? [];
      if (error && report?.installed.length === 0) throw new Error(error.message);
      onClose();
      if (report) announce(ui, report);
    });
  };
  return (
    <Dialog label={s.urlTitle} onClose={onClose}>
      <form onSubmit={submit}>
        <label class="field">
          {s.address}
          <input
            name="address"
            required
            inputmode="url"
            autocapitalize="off"
            spellcheck={false}
            placeholder="https://github.com/owner/repository"
          />
        </label>
        <p class="hint">{s.urlHint}</p>
        <Problem text={action.error} />
        <div class="actions">
          <button type="submit" class="button primary">
            {action.busy && <span class="spinner" />}
            {s.install}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
