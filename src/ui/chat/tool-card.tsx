import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import type { SkillEvent } from "../../index.ts";
import { useUi } from "../context.ts";
import { CopyButton } from "../parts/buttons.tsx";
import { Icon, type IconName } from "../parts/icon.tsx";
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

/** Tool names come from the model, so `constructor` must find nothing. */
export function lookUp<T>(table: Record<string, T>, name: string): T | undefined {
  return Object.hasOwn(table, name) ? table[name] : undefined;
}

function fieldsOf(input: unknown): [name: string, value: string][] {
  const entries = input && typeof input === "object" ? Object.entries(input) : [["", input] as const];
  return entries.map(([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)]);
}

function formatDuration(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

export function ToolCard({ part: { call, result: outcome }, live }: { part: ToolPart; live: boolean }) {
  const { t } = useUi();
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
  return (
    <Card
      class={state}
      icon={state === "failed" ? "alert" : (lookUp(ICONS, call.name) ?? "terminal")}
      label={lookUp(t.tools, call.name) ?? call.name}
      subject={subject.slice(0, 200)}
      status={status}
      note={result?.readFromSkill?.length ? t.usedSample(result.readFromSkill.join(", ")) : undefined}
    >
      <Section label={`${t.input} · ${call.name}`} text={JSON.stringify(call.input, null, 2)}>
        <dl class="fields">
          {fields.map(([name, value]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
      </Section>
      {result && (
        <Section
          label={result.exitCode ? `${t.output} · ${t.exitCode(result.exitCode)}` : t.output}
          text={result.output}
        />
      )}
    </Card>
  );
}

export function SkillCard({ event }: { event: SkillEvent }) {
  const { t } = useUi();
  return (
    <Card class="succeeded" icon="book" label={t.tools.load_skill ?? ""} subject={event.name}>
      <Section label="SKILL.md" text={event.instructions} />
    </Card>
  );
}

interface CardProps {
  class: string;
  icon: IconName;
  label: string;
  subject: string;
  status?: ComponentChildren;
  note?: string;
  children: ComponentChildren;
}

function Card({ class: state, icon, label, subject, status, note, children }: CardProps) {
  const open = useSignal(false);
  return (
    <div class={`tool ${state}`}>
      <details onToggle={(event) => (open.value = event.currentTarget.open)}>
        <summary>
          <Icon name={icon} />
          <span class="tool-label clip">{label}</span>
          <code class="clip">{subject}</code>
          <span class="tool-status">{status}</span>
          <Icon name="chevron" />
        </summary>
        {open.value && children}
      </details>
      {note && <p class="tool-note">{note}</p>}
    </div>
  );
}

function Section({ label, text, children }: { label: string; text: string; children?: ComponentChildren }) {
  const { t } = useUi();
  return (
    <div class="tool-section">
      <div class="code-bar">
        <span>{label}</span>
        <CopyButton text={() => text} />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard. */}
      <div class="tool-text" tabIndex={0}>
        {children ?? <pre>{text || t.noOutput}</pre>}
      </div>
    </div>
  );
}
