import { useSignal } from "@preact/signals";
import type { Skill } from "../../index.ts";
import { useStyles, useUi } from "../context.ts";
import { DeleteButton } from "../parts/confirm.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { Icon } from "../parts/icon.tsx";
import { Outcome } from "../parts/lazy.tsx";
import { Paged } from "../parts/paged.tsx";
import { matching, SearchBox } from "../parts/search-box.tsx";
import { Tabs } from "../parts/tabs.tsx";
import { useAction } from "../parts/use-action.ts";
import { Diagnostics } from "./diagnostics.tsx";
import css from "./library.css?inline";
import { NeedsList } from "./needs.tsx";
import { SCRIPT, ScriptForms } from "./script-form.tsx";
import { SkillData } from "./skill-data.tsx";
import { useStrings } from "./strings.ts";

const SEARCH_FROM = 12;
const VIEWS = { about: About, run: ScriptForms, files: Files, data: SkillData };

export function SkillDialog({ skill }: { skill: Skill }) {
  useStyles(css);
  const ui = useUi();
  const s = useStrings();
  const tab = useSignal<keyof typeof VIEWS>("about");
  const View = VIEWS[tab.value];
  return (
    <Dialog class="skill-dialog" label={skill.name} onClose={() => (ui.inspected.value = undefined)}>
      <Tabs
        label={skill.name}
        tabs={Object.entries(s.tabs).map(([id, title]) => ({ id, title }))}
        selected={tab.value}
        onSelect={(id) => (tab.value = id as keyof typeof VIEWS)}
      >
        <View skill={skill} onRun={() => (tab.value = "run")} />
      </Tabs>
    </Dialog>
  );
}

function About({ skill, onRun }: { skill: Skill; onRun(): void }) {
  const ui = useUi();
  const s = useStrings();
  const action = useAction();
  const { name, source, frontMatter } = skill;
  // Its source is the server's address, and it is fetched anew whenever that connects.
  const isFromServer = ui.agent.mcp.list().some(({ skills }) => skills.includes(name));
  const update = async (from: string) => {
    const report = await ui.library.install(name, from);
    if (!report) return s.kept;
    const now = report.installed.find(({ id }) => id === skill.id);
    const error = report.diagnostics.find(({ severity }) => severity === "error");
    if (error && !now) throw new Error(error.message);
    return now?.digest === skill.digest ? s.upToDate : s.updated;
  };
  const remove = async () => {
    await ui.agent.skills.remove(name);
    ui.secrets.forget(skill.id);
    ui.inspected.value = undefined;
  };
  const facts = [
    [s.from, skill.origin === "bundled" ? s.starter : source],
    [s.licence, frontMatter.license],
  ].filter((fact): fact is [string, string] => typeof fact[1] === "string");
  return (
    <>
      <section class="section">
        <p class="lead">{skill.description}</p>
        <dl class="facts">
          {facts.map(([label, value]) => (
            <div key={label}>
              <dt>{label}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
        {skill.disabled && <p class="hint">{s.isOff}</p>}
        <div class="actions start">
          {skill.disabled && (
            <button
              type="button"
              class="button primary"
              onClick={() => action.run(() => ui.agent.skills.setEnabled(name, true))}
            >
              {s.switchOn}
            </button>
          )}
          {skill.userInvocable && (
            <button type="button" class="button primary" onClick={() => ui.useSkill(name)}>
              {s.use}
            </button>
          )}
          {skill.files.some((path) => SCRIPT.test(path)) && (
            <button type="button" class="button" onClick={onRun}>
              <Icon name="play" />
              {s.run}
            </button>
          )}
          {skill.origin === "url" && source && !isFromServer && (
            <button type="button" class="button" onClick={() => action.run(() => update(source))}>
              {action.busy ? <span class="spinner" /> : <Icon name="retry" />}
              {s.checkUpdate}
            </button>
          )}
          {skill.origin !== "bundled" && (
            <DeleteButton
              name={name}
              warning={s.removeWarning}
              verb={s.remove}
              onConfirm={() => action.run(remove)}
            />
          )}
        </div>
        <Outcome of={action} />
      </section>
      <section class="section">
        <NeedsList skill={skill} />
        <Diagnostics list={skill.diagnostics ?? []} />
      </section>
    </>
  );
}

function Files({ skill: { name, files } }: { skill: Skill }) {
  const ui = useUi();
  const query = useSignal("");
  const folder = {
    has: (path: string) => files.includes(path),
    read: (path: string) => ui.agent.skills.read(name, path),
  };
  const topFirst = files.toSorted((a, b) => Number(a.includes("/")) - Number(b.includes("/")));
  return (
    <div class="stack">
      {files.length >= SEARCH_FROM && <SearchBox label={ui.t.searchFiles} query={query} />}
      <Paged class="rows flush" items={matching(topFirst, query.value, String)} first={50}>
        {(path) => (
          <li key={path} class="row">
            <button type="button" class="row-main" title={path} onClick={() => ui.preview(folder, path)}>
              <Icon name="file" />
              <span class="clip">{path}</span>
            </button>
          </li>
        )}
      </Paged>
    </div>
  );
}
