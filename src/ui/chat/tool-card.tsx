import type { SkillEvent } from "../../index.ts";
import { useUi } from "../context.ts";
import { Card, CardText } from "../parts/card.tsx";
import { formatDuration, lookUp } from "../parts/format.ts";
import type { IconName } from "../parts/icon.tsx";
import type { ToolPart } from "../state/transcript.ts";

const ICONS: Record<string, IconName> = {
  load_skill: "book",
  search_skills: "search",
  read_skill_resource: "file",
  read_file: "file",
  write_file: "pencil",
  edit_file: "pencil",
  list_files: "folder",
};

/** The argument that best says what a call is about, in order of preference. */
const SUBJECTS = ["command", "script_name", "resource_name", "path", "query", "skill_name", "code"];

/** What a result tells the model of files, and the card says in its own words. */
const FILE_NOTES = /((^|\n)\[(Files written|Files deleted|Read the skill's own files)[^\n]*\]){1,3}$/;

function fieldsOf(input: unknown): [name: string, value: string][] {
  const entries = input && typeof input === "object" ? Object.entries(input) : [["", input] as const];
  return entries.map(([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)]);
}

interface ToolCardProps {
  part: ToolPart;
  live: boolean;
  /** As the `answer`, no model reports the result, so the output shows without a click. */
  view: "step" | "answer" | "trace";
}

export function ToolCard({ part, live, view }: ToolCardProps) {
  const isAnswer = view === "answer";
  const { t } = useUi();
  const { call, result: outcome } = part;
  const result = outcome.value;
  const fields = fieldsOf(call.input);
  const byName = new Map(fields);
  const { args } = Object(call.input);
  const subject = [SUBJECTS.map((name) => byName.get(name)).find(Boolean), args].flat().join(" ");
  const state = result ? (result.isError ? "failed" : "succeeded") : live ? "running" : "unfinished";
  const status = (
    <>
      <span class={state === "succeeded" || state === "running" ? "visually-hidden" : "state"}>
        {t[state]}
      </span>
      {result && <span>{formatDuration(result.durationMs)}</span>}
      {state === "running" && <span class="spinner" />}
    </>
  );
  const output = result && (
    <CardText
      label={result.exitCode ? `${t.output} · ${t.exitCode(result.exitCode)}` : t.output}
      text={(isAnswer ? result.output.replace(FILE_NOTES, "") : result.output) || t.noOutput}
    />
  );
  return (
    <Card
      class={`${state} ${view}-card`}
      icon={state === "failed" ? "alert" : (lookUp(ICONS, call.name) ?? "terminal")}
      label={lookUp(t.tools, call.name) ?? call.name}
      subject={subject.slice(0, 200)}
      status={status}
      footer={
        result &&
        view !== "trace" && (
          <>
            {isAnswer && output}
            {Boolean(result.readFromSkill?.length) && (
              <p class="tool-note">{t.usedSample(result.readFromSkill?.join(", ") ?? "")}</p>
            )}
            {result.changeId && <Undo part={part} paths={result.changed ?? []} />}
          </>
        )
      }
    >
      <CardText label={`${t.input} · ${call.name}`} text={JSON.stringify(call.input, null, 2)}>
        <dl class="fields">
          {fields.map(([name, value]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
      </CardText>
      {result?.log && <CardText label={t.log} text={result.log} />}
      {!isAnswer && output}
    </Card>
  );
}

function Undo({ part, paths }: { part: ToolPart; paths: string[] }) {
  const { t, chat } = useUi();
  const undone = chat.value.isUndone(part);
  return (
    <p class="tool-change">
      <span class="clip">
        {(undone ? t.undid : t.changed)(
          paths.length === 1 ? (paths[0] as string) : t.fileCount(paths.length),
        )}
      </span>
      <button type="button" class="link" onClick={() => chat.value.toggleChange(part)}>
        {undone ? t.redo : t.undo}
      </button>
    </p>
  );
}

export function SkillCard({ event }: { event: SkillEvent }) {
  const { t } = useUi();
  return (
    <Card
      icon="book"
      label={t.tools.load_skill ?? ""}
      subject={event.name}
      status={event.ranked && <span class="wide-only">{t.chosenSkill}</span>}
    >
      <CardText label="SKILL.md" text={event.instructions} />
    </Card>
  );
}
