import { useSignal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import type { DraftSource, Studio, Template } from "../../index.ts";
import { useStyles, useUi } from "../context.ts";
import { DeleteButton } from "../parts/confirm.tsx";
import { Problem, Waiting } from "../parts/lazy.tsx";
import { useAction } from "../parts/use-action.ts";
import { useLoaded } from "../parts/use-loaded.ts";
import { OpenDraft } from "./open-draft.ts";
import { useStrings } from "./strings.ts";
import css from "./studio.css?inline";
import { Workbench } from "./workbench.tsx";

function sourceOf(start: string, name: string): DraftSource {
  const [kind, value = ""] = start.split(/:(.*)/s);
  if (kind === "fork") return { fork: value, name };
  return kind === "conversation" ? { conversation: value, name } : { template: value as Template, name };
}

function Drafts({ studio, onOpen }: { studio: Studio; onOpen(id: string): void }) {
  const ui = useUi();
  const s = useStrings();
  const action = useAction();
  const { value: drafts, error, reload } = useLoaded(() => studio.drafts.list(), [studio]);
  useLayoutEffect(() => studio.drafts.onChange(reload), [studio]);
  const create = (event: SubmitEvent) => {
    event.preventDefault();
    const form = new FormData(event.target as HTMLFormElement);
    const source = sourceOf(String(form.get("start")), String(form.get("name")).trim());
    void action.run(async () => onOpen((await studio.drafts.create(source)).id));
  };
  const groups = [
    [s.templatesGroup, Object.entries(s.templates).map(([id, title]) => [`template:${id}`, title])],
    [s.forkGroup, ui.library.skills.value.map(({ name }) => [`fork:${name}`, name])],
    [
      s.conversationGroup,
      ui.conversations.value.flatMap(({ id, title }) => (title ? [[`conversation:${id}`, title]] : [])),
    ],
  ] as const;
  return (
    <div class="drafts">
      <form class="section" onSubmit={create}>
        <h2>{s.newSkill}</h2>
        <p class="hint">{s.lead}</p>
        <label class="field">
          {s.name}
          <input name="name" required autocapitalize="off" spellcheck={false} placeholder="weekly-report" />
        </label>
        <label class="field">
          {s.startFrom}
          <select name="start">
            {groups.map(
              ([label, options]) =>
                options.length > 0 && (
                  <optgroup key={label} label={label}>
                    {options.map(([value, title]) => (
                      <option key={value} value={value}>
                        {title}
                      </option>
                    ))}
                  </optgroup>
                ),
            )}
          </select>
        </label>
        <Problem text={action.error ?? error} />
        <div class="actions">
          <button type="submit" class="button primary">
            {action.busy && <span class="spinner" />}
            {s.create}
          </button>
        </div>
      </form>
      {drafts && drafts.length > 0 && (
        <section class="section">
          <h2>{s.drafts}</h2>
          <ul>
            {drafts.map(({ id, name, updatedAt }) => (
              <li key={id} class="row">
                <button type="button" class="row-main" onClick={() => onOpen(id)}>
                  <span class="clip">{name}</span>
                  <span class="hint">{new Date(updatedAt).toLocaleDateString(ui.language.value)}</span>
                </button>
                <DeleteButton
                  name={name}
                  verb={s.delete}
                  warning={s.draftWarning}
                  onConfirm={() => action.run(() => studio.drafts.remove(id))}
                />
              </li>
            ))}
          </ul>
        </section>
      )}
    </div>
  );
}

export function StudioPage() {
  useStyles(css);
  const { agent, settings } = useUi();
  const id = useSignal(settings.get("draft"));
  const show = (next?: string) => {
    id.value = next;
    settings.set("draft", next);
  };
  const { value, error } = useLoaded(async () => {
    const studio = await agent.studio();
    const known = (await studio.drafts.list()).find((draft) => draft.id === id.value);
    return { studio, open: known && new OpenDraft(studio, await studio.drafts.open(known.id)) };
  }, [id.value]);
  if (!value) return error ? <Problem text={error} /> : <Waiting />;
  return value.open ? (
    <Workbench key={value.open} open={value.open} onBack={() => show()} />
  ) : (
    <Drafts studio={value.studio} onOpen={show} />
  );
}
