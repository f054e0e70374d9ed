import { useId } from "preact/hooks";
import type { WorkflowDiagnostic, WorkflowInfo, WorkflowResult } from "../../index.ts";
import { useUi } from "../context.ts";
import { lookUp } from "../parts/format.ts";
import { Icon } from "../parts/icon.tsx";
import { Outcome, Problem } from "../parts/lazy.tsx";
import { useAction } from "../parts/use-action.ts";
import { useLoaded } from "../parts/use-loaded.ts";
import { saveFile } from "../transfer/save-file.ts";
import { type Flow, flowsOf } from "./state.ts";
import { StepCard } from "./step.tsx";
import { reworded, useStrings } from "./strings.ts";

const INTERVALS = [1, 5, 15, 60, 360];

type Schema = WorkflowInfo["inputSchema"];

const fieldsOf = (schema: Schema | undefined) =>
  Object.entries(schema?.properties ?? {}) as [string, Schema][];

/** Text stays text where that is the type. Where none is declared, only a JSON list or object is read as data. */
function readValue(text: string, { type }: Schema): unknown {
  try {
    return type === "string" || (!type && !/^[[{]/.test(text)) ? text : JSON.parse(text);
  } catch {
    return text;
  }
}

export function FlowView({ flow }: { flow: Flow }) {
  const ui = useUi();
  const s = useStrings();
  const [text, stored, result] = [flow.text.value, flow.stored.value, flow.result.value];
  const check = (signal: AbortSignal) => ui.agent.workflows.check(text, { skill: stored?.skill, signal });
  const { value: checked, error } = useLoaded(check, [text, stored]);
  const fields = fieldsOf(checked?.inputSchema);
  const isRunnable = checked?.diagnostics.every(({ severity }) => severity !== "error");
  const canResume = result?.status === "failed" && result.steps.length > 0;

  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    if (/\btool: *["']?notify\b/.test(text) && globalThis.Notification?.permission === "default") {
      void Notification.requestPermission();
    }
    const given = fields.flatMap(([name, schema]) => {
      const typed = flow.typed.value.get(name);
      return typed ? [[name, readValue(typed, schema)]] : [];
    });
    void flow.start(Object.fromEntries(given));
  };
  return (
    <>
      <div class="flow-bar">
        <button type="button" class="button quiet" onClick={() => (flowsOf(ui).shown.value = undefined)}>
          <Icon name="back" />
          {s.all}
        </button>
      </div>
      <h2>{stored?.name ?? s.create}</h2>
      {stored?.description && <p class="hint">{stored.description}</p>}
      <Editor flow={flow} />
      <Problem text={error} />
      <ul class="flow-problems" aria-live="polite">
        {checked?.diagnostics.map((diagnostic) => (
          <Finding key={diagnostic.message} {...diagnostic} />
        ))}
      </ul>
      <form class="stack" onSubmit={submit} autocomplete="off">
        {fields.map(([name, schema]) => (
          <Field
            key={name}
            flow={flow}
            name={name}
            schema={schema}
            isRequired={checked?.inputSchema.required?.includes(name)}
          />
        ))}
        <div class="flow-bar">
          <button type="submit" class="button primary" disabled={!isRunnable || Boolean(flow.running.value)}>
            <Icon name="play" />
            {s.run}
          </button>
          {canResume && (
            <button type="button" class="button" onClick={() => flow.resume()}>
              {s.resume}
            </button>
          )}
          {(flow.running.value || flow.nextRun.value) && (
            <button type="button" class="button" onClick={() => flow.stop()}>
              {flow.running.value ? s.stop : s.stopRepeating}
            </button>
          )}
          <div class="field">
            <select
              aria-label={s.repeat}
              value={flow.minutes.value}
              onChange={(event) => flow.repeatEvery(Number(event.currentTarget.value))}
            >
              {[0, ...INTERVALS].map((minutes) => (
                <option key={minutes} value={minutes}>
                  {minutes ? s.every(minutes) : s.never}
                </option>
              ))}
            </select>
          </div>
        </div>
      </form>
      {result?.error && <Failure result={result} />}
      <Verdict result={result} next={flow.nextRun.value} />
      <ol class="flow-steps" aria-label={s.steps}>
        {flow.steps.value.map((step) => (
          <li key={step.index}>
            <StepCard step={step} />
          </li>
        ))}
      </ol>
    </>
  );
}

/** The engine speaks English, so its words stand under a heading in the user's language. */
function Finding({ severity, code, line, message }: WorkflowDiagnostic) {
  const s = useStrings();
  return (
    <li class={severity === "error" ? "flow-problem form-error" : "flow-problem hint"}>
      <strong>{s.atLine(line, lookUp(s.problems, code) ?? s.problem)}</strong>{" "}
      <span lang="en">{message.replace(/^Line \d+: /, "")}</span>
    </li>
  );
}

function Failure({ result: { steps, error, cancelled } }: { result: WorkflowResult }) {
  const s = useStrings();
  const stop = steps.find(
    ({ status, continued }) => status === "cancelled" || (status === "failed" && !continued),
  );
  return (
    <p class={cancelled ? "flow-problem hint" : "flow-problem form-error"} role="alert">
      <strong>
        {stop ? (cancelled ? s.cancelledAt : s.failedAt)(stop.index + 1, stop.line) : s.notStarted}
      </strong>{" "}
      <span lang="en">{stop ? stop.error : error}</span>
    </p>
  );
}

function Verdict({ result, next }: { result?: WorkflowResult; next?: Date }) {
  const { language } = useUi();
  const s = useStrings();
  const failures = result?.steps.filter(({ continued }) => continued).length;
  return (
    <p class="hint" role="status">
      {result?.status === "ok" && (failures ? s.finishedDespite(failures) : s.finished)}{" "}
      {next && s.next(next.toLocaleTimeString(language.value))}
    </p>
  );
}

function Editor({ flow }: { flow: Flow }) {
  const ui = useUi();
  const s = useStrings();
  const action = useAction();
  const stored = flow.stored.value;
  const text = flow.text.value;
  const save = async () => {
    const own = stored && !stored.skill ? stored.name : undefined;
    const saved = await ui.agent.workflows.save(text, { replaces: own ?? false }).catch(reworded(s));
    flow.stored.value = saved;
    return s.saved(saved.name);
  };
  return (
    <details class="flow-editor" open={!stored?.skill || undefined}>
      <summary>
        {s.yaml}
        <Icon name="chevron" />
      </summary>
      <div class="field">
        <textarea
          aria-label={s.yaml}
          rows={Math.min(text.split("\n").length + 1, 22)}
          wrap="off"
          spellcheck={false}
          autocapitalize="off"
          value={text}
          onInput={(event) => (flow.text.value = event.currentTarget.value)}
        />
      </div>
      <div class="flow-bar">
        <button type="button" class="button" onClick={() => action.run(save)}>
          {stored?.skill ? s.saveCopy : s.save}
        </button>
        <button
          type="button"
          class="button quiet"
          onClick={() => saveFile(`${stored?.name ?? "workflow"}.yaml`, text)}
        >
          {s.download}
        </button>
        <Outcome of={action} />
      </div>
    </details>
  );
}

interface FieldProps {
  flow: Flow;
  name: string;
  schema: Schema;
  isRequired?: boolean;
}

function Field({ flow, name, schema, isRequired }: FieldProps) {
  const id = useId();
  const choices = schema.type === "boolean" ? [true, false] : schema.enum;
  const fallback = typeof schema.default === "string" ? schema.default : JSON.stringify(schema.default);
  const shared = {
    id,
    required: isRequired,
    value: flow.typed.value.get(name) ?? "",
    "aria-describedby": `${id}-hint`,
    onInput: (event: Event) => {
      flow.typed.value = new Map(flow.typed.value).set(name, (event.currentTarget as HTMLInputElement).value);
    },
  };
  return (
    <div class="field">
      <label for={id}>{name}</label>
      {choices ? (
        <select {...shared}>
          <option value="">{fallback && `(${fallback})`}</option>
          {choices.map((choice) => (
            <option key={choice}>{String(choice)}</option>
          ))}
        </select>
      ) : (
        <input {...shared} placeholder={fallback} spellcheck={false} autocapitalize="off" />
      )}
      <p class="hint" id={`${id}-hint`} hidden={!schema.description}>
        {schema.description}
      </p>
    </div>
  );
}
