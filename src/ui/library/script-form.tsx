import { type Signal, useSignal } from "@preact/signals";
import { useId } from "preact/hooks";
import { messageOf, type Script, type ScriptParameter, type Skill } from "../../index.ts";
import { defineStrings, useUi } from "../context.ts";
import { Icon } from "../parts/icon.tsx";
import { Problem, Waiting } from "../parts/lazy.tsx";
import { useLoaded } from "../parts/use-loaded.ts";
import type { Attachments } from "../state/chat.ts";
import { freeName } from "../state/folder.ts";
import { pickFiles } from "../transfer/read-files.ts";

export const SCRIPT = /\.(py|sh|[mc]?js|ts)$/i;
const MAX_SUGGESTIONS = 200;

const useStrings = defineStrings(
  {
    none: "This skill has no scripts: it is instructions for a model.",
    script: "Script",
    choose: "Choose a file",
    required: "required",
    lines: "One on each line.",
    further: "Command-line arguments.",
    unset: "(not set)",
    run: "Run",
    busy: "Wait for the conversation’s current answer, or stop it.",
    request: (script: string, skill: string) => `Run ${script} of ${skill}`,
  },
  {
    none: "这个技能没有脚本，只包含给模型的说明。",
    script: "脚本",
    choose: "选择文件",
    required: "必填",
    lines: "每行一个。",
    further: "命令行参数。",
    unset: "（不设置）",
    run: "运行",
    busy: "请等待当前回答完成，或先停止它。",
    request: (script, skill) => `运行 ${skill} 的 ${script}`,
  },
);

const titleOf = ({ path, command }: Script) => [path, ...command].join(" ");

export function ScriptForms({ skill }: { skill: Skill }) {
  const { agent } = useUi();
  const s = useStrings();
  const chosen = useSignal("");
  const { value: scripts, error } = useLoaded(() => agent.skills.scripts(skill.name), [skill.digest]);
  if (!scripts) return error ? <Problem text={error} /> : <Waiting />;
  const script = scripts.find(({ name }) => name === chosen.value) ?? scripts[0];
  if (!script) return <p class="empty">{s.none}</p>;
  return (
    <div class="stack">
      <label class="field">
        {s.script}
        <select value={script.name} onChange={(event) => (chosen.value = event.currentTarget.value)}>
          {scripts.map((each) => (
            <option key={each.name} value={each.name}>
              {titleOf(each)}
            </option>
          ))}
        </select>
      </label>
      {script.description && <p class="hint">{script.description}</p>}
      <ScriptForm key={script.name} skill={skill} script={script} />
    </div>
  );
}

/** What was typed, by parameter. An empty field leaves the script its own default. */
type Typed = ReadonlyMap<string, string>;

/** An option that is given or left out. A typed script's boolean has no dashes, and may have to be false. */
const isFlag = ({ type, flag }: ScriptParameter) => type === "boolean" && /^[-+]/.test(flag ?? "");

function commandOf(script: Script, typed: Typed): { line?: string; error?: string; words?: string[] } {
  const entries = script.parameters.flatMap((parameter) => {
    const { name, type, list } = parameter;
    const text = typed.get(name) ?? "";
    if (!text) return [];
    const read = (word: string) =>
      type === "boolean" && /^(true|false)$/.test(word) ? word === "true" : word;
    return [
      [name, list && !isFlag(parameter) ? text.split("\n").filter(Boolean).map(read) : read(text)] as const,
    ];
  });
  try {
    return {
      line: script.commandLine(Object.fromEntries(entries)),
      words: entries.flatMap(([, value]) => value).map(String),
    };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

function ScriptForm({ skill, script }: { skill: Skill; script: Script }) {
  const ui = useUi();
  const s = useStrings();
  const chat = ui.chat.value;
  const filesId = useId();
  const typed = useSignal<Typed>(new Map());
  const picked = useSignal<Attachments>(
    new Map([...chat.attachments.peek()].filter(([path]) => !chat.has(path))),
  );
  const problem = useSignal<string | undefined>(undefined);
  const { line, error, words = [] } = commandOf(script, typed.value);

  // The name is settled here: were it changed on arrival, the command would read an older file.
  const pick = async () => {
    const all = new Map(picked.value);
    const paths = (await pickFiles()).map(([path, file]) => {
      const name = freeName(path, (other) => chat.has(other) || all.has(other));
      all.set(name, file);
      return name;
    });
    picked.value = all;
    return paths;
  };
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    problem.value = chat.running.value ? s.busy : error;
    if (!line || problem.value) return;
    const isNamed = (path: string) =>
      words.some((word) => path === word || path.startsWith(word.replace(/\/?$/, "/")));
    const files = new Map([...picked.value].filter(([path]) => isNamed(path)));
    chat.detach(
      [...files].flatMap(([path, file]) => (chat.attachments.value.get(path) === file ? path : [])),
    );
    ui.showChat();
    void chat.runCommand(s.request(titleOf(script), skill.name), { line, skill: skill.name }, files);
  };
  const samples = skill.files.filter((path) => !SCRIPT.test(path) && !/^(SKILL|LICENSE)/i.test(path));
  const paths = new Set([...picked.value.keys(), ...chat.sizes.value.keys(), ...samples]);
  const ordered = script.parameters.toSorted((a, b) => Number(b.required) - Number(a.required));
  return (
    <form onSubmit={submit} autocomplete="off">
      {ordered.map((parameter) => (
        <Field key={parameter.name} parameter={parameter} typed={typed} filesId={filesId} pick={pick} />
      ))}
      <datalist id={filesId}>
        {[...paths].slice(0, MAX_SUGGESTIONS).map((path) => (
          <option key={path} value={path} />
        ))}
      </datalist>
      <Problem text={problem.value} />
      <div class="run-bar">
        <code class="target">{line ?? `${titleOf(script)} …`}</code>
        <button type="submit" class="button primary">
          <Icon name="play" />
          {s.run}
        </button>
      </div>
    </form>
  );
}

interface FieldProps {
  parameter: ScriptParameter;
  typed: Signal<Typed>;
  filesId: string;
  pick(): Promise<string[]>;
}

function Field({ parameter, typed, filesId, pick }: FieldProps) {
  const s = useStrings();
  const id = useId();
  const { name, flag, type, list, required, file, description } = parameter;
  const value = typed.value.get(name) ?? "";
  const set = (text: string) => (typed.value = new Map(typed.value).set(name, text));
  const isSwitch = isFlag(parameter);
  const choices = parameter.choices ?? (type === "boolean" ? ["true", "false"] : undefined);
  const hint = [
    description === "Command-line arguments" ? s.further : description,
    list && !isSwitch && [s.lines, choices?.join(", ")].join(" "),
  ]
    .filter(Boolean)
    .join(" ");
  const fallback = parameter.default == null ? "" : String(parameter.default);
  // Where the source does not say, a positional text is a file more often than not.
  const takesFile = file === "input" || (!file && !flag && type === "string" && !choices);
  const shared = {
    id,
    required,
    value,
    "aria-describedby": `${id}-hint`,
    onInput: (event: Event) => set((event.currentTarget as HTMLInputElement).value),
  };
  const choose = async () => {
    const paths = await pick();
    if (paths[0]) set(list ? [value, ...paths].filter(Boolean).join("\n") : paths[0]);
  };
  const control = list ? (
    <textarea {...shared} rows={2} spellcheck={false} placeholder={fallback} />
  ) : choices ? (
    <select {...shared}>
      <option value="">{fallback ? `(${fallback})` : s.unset}</option>
      {choices.map((choice) => (
        <option key={choice}>{choice}</option>
      ))}
    </select>
  ) : type === "string" ? (
    <input
      {...shared}
      placeholder={fallback}
      spellcheck={false}
      autocapitalize="off"
      list={takesFile ? filesId : undefined}
    />
  ) : (
    <input {...shared} placeholder={fallback} type="number" step={type === "integer" ? 1 : "any"} />
  );
  return (
    <div class="field">
      <label for={id} class={isSwitch ? "check" : undefined}>
        {isSwitch && (
          <input
            id={id}
            type="checkbox"
            aria-describedby={`${id}-hint`}
            checked={value !== ""}
            onChange={(event) => set(event.currentTarget.checked ? "true" : "")}
          />
        )}
        <span class="parameter">{flag ?? name}</span> {required && <span class="badge">{s.required}</span>}
      </label>
      {!isSwitch && (
        <div class="with-button">
          {control}
          {takesFile && (
            <button type="button" class="button" onClick={choose}>
              {s.choose}
            </button>
          )}
        </div>
      )}
      <p class="hint" id={`${id}-hint`} hidden={!hint}>
        {hint}
      </p>
    </div>
  );
}
