import { useEffect } from "preact/hooks";
import { DEFAULT_LIMITS, formatBytes } from "../../index.ts";
import { useStyles, useUi } from "../context.ts";
import { DeleteButton } from "../parts/confirm.tsx";
import { Icon } from "../parts/icon.tsx";
import { Problem } from "../parts/lazy.tsx";
import { Paged } from "../parts/paged.tsx";
import { useAction } from "../parts/use-action.ts";
import { useLoaded } from "../parts/use-loaded.ts";
import { pickFiles } from "../transfer/read-files.ts";
import { FlowView } from "./flow.tsx";
import css from "./flows.css?inline";
import { type Flow, flowsOf } from "./state.ts";
import { reworded, useStrings } from "./strings.ts";

export function FlowsPage() {
  useStyles(css);
  const shown = flowsOf(useUi()).shown.value;
  return <div class="flows column stack">{shown ? <FlowView flow={shown} /> : <FlowList />}</div>;
}

function FlowList() {
  const ui = useUi();
  const s = useStrings();
  const flows = flowsOf(ui);
  const action = useAction();
  const { workflows, skills } = ui.agent;
  const { value: listed = [], error, reload } = useLoaded(() => workflows.list(), []);
  useEffect(() => skills.onChange(reload), []);
  const record = () => flows.record(ui.chat.value.conversation).catch(reworded(s));
  const openFile = async () => {
    const { workflowBytes } = DEFAULT_LIMITS;
    for (const [name, file] of await pickFiles({ accept: ".yaml,.yml" })) {
      if (file.size > workflowBytes) throw new Error(s.tooLarge(name, formatBytes(workflowBytes)));
      flows.draft(await file.text());
    }
  };
  // A draft, or one whose skill is gone while it still repeats.
  const loose = flows.all.value.filter((flow) => !listed.some((info) => flows.of(info) === flow));
  return (
    <>
      <p class="hint">{s.intro}</p>
      <div class="flow-bar">
        <button type="button" class="button primary" onClick={() => flows.draft(s.blank)}>
          <Icon name="plus" />
          {s.create}
        </button>
        <button
          type="button"
          class="button"
          disabled={ui.chat.value.empty.value}
          onClick={() => action.run(record)}
        >
          {s.record}
        </button>
        <button type="button" class="button" onClick={() => ui.notices.guard(openFile)}>
          {s.openFile}
        </button>
      </div>
      <Problem text={error ?? action.error} />
      <Paged class="flow-list" items={listed} first={50}>
        {(info) => {
          const remove = async () => {
            await workflows.remove(info.name);
            flows.forget(flows.of(info));
            reload();
          };
          return (
            <Entry
              key={`${info.skill}/${info.name}`}
              {...info}
              flow={flows.of(info)}
              open={() => flows.open(info)}
              remove={info.skill ? undefined : () => action.run(remove)}
            />
          );
        }}
      </Paged>
      <Paged class="flow-list" items={loose} first={50}>
        {(flow) => (
          <Entry
            key={flow}
            name={flow.stored.value?.name ?? /^name: *(.+)/m.exec(flow.text.value)?.[1] ?? s.create}
            flow={flow}
            open={() => (flows.shown.value = flow)}
            remove={() => flows.forget(flow)}
          />
        )}
      </Paged>
    </>
  );
}

interface EntryProps {
  name: string;
  description?: string;
  skill?: string;
  flow?: Flow;
  open(): void;
  remove?(): void;
}

function Entry({ name, description, skill, flow, open, remove }: EntryProps) {
  const { t } = useUi();
  const s = useStrings();
  const activity = flow?.running.value ? s.states.running : flow?.nextRun.value && s.repeating;
  return (
    <li class="row">
      <button type="button" class="row-main" onClick={open}>
        <Icon name="flow" />
        <span class="flow-title">
          <strong>{name}</strong>
          {activity && <span class="badge accent">{activity}</span>}
          {flow?.isEdited && <span class="badge warning">{s.unsaved}</span>}
          {skill && <span class="badge">{s.from(skill)}</span>}
          <span class="hint">{description}</span>
        </span>
      </button>
      {remove && <DeleteButton name={name} warning={s.warning} verb={t.delete} onConfirm={remove} />}
    </li>
  );
}
