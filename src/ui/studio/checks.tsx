import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { EvalReport, EvalRun, TriggerReport } from "../../index.ts";
import { useUi } from "../context.ts";
import { CopyButton } from "../parts/buttons.tsx";
import { Card, CardText } from "../parts/card.tsx";
import { Problem, Waiting } from "../parts/lazy.tsx";
import { Paged } from "../parts/paged.tsx";
import { useAction } from "../parts/use-action.ts";
import { useLoaded } from "../parts/use-loaded.ts";
import type { OpenDraft } from "./open-draft.ts";
import { useStrings } from "./strings.ts";

type Props = { open: OpenDraft };

const percent = (share: number | undefined) => (share === undefined ? "–" : `${Math.round(share * 100)}%`);

function Mark({ good, children }: { good: boolean; children: ComponentChildren }) {
  return <span class={good ? "badge accent" : "badge error"}>{children}</span>;
}

/** Starts work that calls the model, and stops it on a second click or when it leaves the screen. */
function ModelButton({ label, run }: { label: string; run(signal: AbortSignal): Promise<void> }) {
  const ui = useUi();
  const action = useAction();
  const stop = useRef(new AbortController());
  useLayoutEffect(() => () => stop.current.abort(), []);
  const click = () => {
    if (action.busy) return stop.current.abort();
    stop.current = new AbortController();
    const { signal } = stop.current;
    ui.withModel(() =>
      action.run(() => run(signal).catch((error) => signal.aborted || Promise.reject(error))),
    );
  };
  return (
    <>
      <div class="actions">
        <button type="button" class="button" onClick={click}>
          {action.busy && <span class="spinner" />}
          {action.busy ? ui.t.cancel : label}
        </button>
      </div>
      <Problem text={action.error} />
    </>
  );
}

export function Findings({ open }: Props) {
  const s = useStrings();
  const findings = open.findings.value;
  if (!findings) return <Waiting />;
  if (findings.length === 0) return <p class="hint">{s.noProblems}</p>;
  return (
    <Paged class="stack" items={findings} first={50}>
      {(finding) => (
        <li key={finding} class="result">
          <span class={`badge ${finding.severity}`}>{s.severities[finding.severity]}</span>
          <div>
            <p>{finding.message}</p>
            <p class="hint">{finding.fix}</p>
            <button type="button" class="link" onClick={() => open.show(finding.path, finding.line)}>
              {`${finding.path}:${finding.line}`}
            </button>
          </div>
        </li>
      )}
    </Paged>
  );
}

function TriggerList({ report, title }: { report: TriggerReport; title: string }) {
  const s = useStrings();
  return (
    <>
      <p role="status">
        <strong>{title}</strong>{" "}
        {s.rates(percent(report.hitRate), percent(report.falseAlarmRate), report.errors)}
      </p>
      <ul class="stack">
        {report.results.map((result) => (
          <li key={result} class="result">
            <Mark good={result.outcome === "hit" || result.outcome === "quiet"}>
              {s.outcomes[result.outcome]}
            </Mark>
            <div>
              <p>{result.query}</p>
              <p class="hint">{result.reason}</p>
            </div>
          </li>
        ))}
      </ul>
    </>
  );
}

export function Triggers({ open }: Props) {
  const s = useStrings();
  const byModel = useSignal<TriggerReport | undefined>(undefined);
  const skill = open.info.value?.skill;
  const { value, error } = useLoaded(
    async (signal) => {
      byModel.value = undefined;
      return skill
        ? Promise.all([open.studio.triggers(skill, { signal }), open.studio.overlap(skill)])
        : undefined;
    },
    [skill, open.saves.value],
  );
  if (!value) return error ? <Problem text={error} /> : <Waiting />;
  const [report, overlaps] = value;
  const askModel = async (signal: AbortSignal) => {
    byModel.value = await open.studio.triggers(await open.installed(), { signal, against: "model" });
  };
  return (
    <div class="stack">
      <p class="hint">{s.triggersHint}</p>
      <TriggerList report={report} title={s.byRanker} />
      <ModelButton label={s.askModel} run={askModel} />
      {byModel.value && <TriggerList report={byModel.value} title={s.byModel} />}
      <h3>{s.overlap}</h3>
      {overlaps.length === 0 && <p class="hint">{s.noOverlap}</p>}
      {overlaps.map(({ skill, words, exclusion }) => (
        <div key={skill} class="entry">
          <div>
            <p>{s.competes(skill, words.join(", "))}</p>
            <p class="hint">{s.addExclusion(exclusion)}</p>
          </div>
          <CopyButton text={() => exclusion} />
        </div>
      ))}
    </div>
  );
}

function EvalSide({ label, run }: { label: string; run: EvalRun }) {
  const grades = run.grades.map(
    ({ passed, assertion, evidence }) => `${passed ? "✓" : "✗"} ${assertion}\n  ${evidence}`,
  );
  return <CardText label={label} text={run.error ?? [...grades, run.answer].join("\n\n")} />;
}

export function Tests({ open }: Props) {
  const s = useStrings();
  const evals = useSignal<EvalReport | undefined>(undefined);
  const smoke = open.smoke.value;
  const runEvals = async (signal: AbortSignal) => {
    evals.value = await open.studio.evals(await open.installed(), { signal });
  };
  const { results = [], passRate, errors = 0 } = evals.value ?? {};
  return (
    <div class="stack">
      <p class="hint">{s.smokeHint}</p>
      {smoke === "running" && <Waiting />}
      {typeof smoke === "object" && (
        <>
          <p role="status">
            <strong>
              {s.passedOf(smoke.results.filter(({ passed }) => passed).length, smoke.results.length)}
            </strong>
          </p>
          {smoke.results.map(({ name, command, passed, failures, stdout, stderr }) => (
            <Card
              key={name + passed}
              icon="terminal"
              label={name}
              subject={command}
              startsOpen={!passed}
              status={<Mark good={passed}>{passed ? s.passed : s.failed}</Mark>}
            >
              {!passed && <CardText label={s.failed} text={failures.join("\n")} />}
              <CardText label={s.output} text={stdout + stderr} />
            </Card>
          ))}
        </>
      )}
      <h3>{s.evals}</h3>
      <p class="hint">{s.evalsHint}</p>
      <ModelButton label={s.runEvals} run={runEvals} />
      {evals.value && (
        <p role="status">
          {results.length > 0
            ? s.evalRates(percent(passRate?.withSkill), percent(passRate?.withoutSkill), errors)
            : s.noEvals}
        </p>
      )}
      {results.map(({ id, prompt, withSkill, withoutSkill }) => (
        <Card key={id} icon="spark" label={id} subject={prompt}>
          <EvalSide label={s.withSkill} run={withSkill} />
          <EvalSide label={s.withoutSkill} run={withoutSkill} />
        </Card>
      ))}
    </div>
  );
}
