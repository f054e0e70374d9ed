import type { CallResult, StepResult } from "../../index.ts";
import { useUi } from "../context.ts";
import { Card, CardText } from "../parts/card.tsx";
import { formatDuration } from "../parts/format.ts";
import type { IconName } from "../parts/icon.tsx";
import { Paged } from "../parts/paged.tsx";
import { useStrings } from "./strings.ts";

const ICONS: Record<StepResult["kind"], IconName> = {
  skill: "book",
  run: "terminal",
  tool: "plug",
  prompt: "spark",
};
const FIRST_ITEMS = 20;

function Text({ label, value }: { label: string; value: unknown }) {
  if (value === undefined) return null;
  return <CardText label={label} text={typeof value === "string" ? value : JSON.stringify(value, null, 2)} />;
}

function Details({ call: { input, output, error, attempts } }: { call: CallResult }) {
  const { t } = useUi();
  const s = useStrings();
  return (
    <>
      <Text label={t.input} value={input} />
      {attempts.map(({ error, log = "", isFallback, durationMs }, at) => (
        <Text
          key={at}
          label={`${isFallback ? s.fallback : s.attempt(at + 1)} · ${formatDuration(durationMs)}`}
          value={log + (error ?? s.states.ok)}
        />
      ))}
      {attempts.length === 0 && <Text label={s.error} value={error} />}
      <Text label={t.output} value={output} />
    </>
  );
}

function State({ call, continued }: { call: CallResult; continued?: boolean }) {
  const s = useStrings();
  const { status, attempts } = call;
  const tries = attempts.length + Number(status === "running");
  return (
    <>
      {tries > 1 && <span>{attempts.at(-1)?.isFallback ? s.fallback : s.attempt(tries)}</span>}
      <span class="state">{continued ? s.continued : s.states[status]}</span>
      {status === "running" && <span class="spinner" />}
    </>
  );
}

export function StepCard({ step }: { step: StepResult }) {
  const s = useStrings();
  const { index, name, kind, status, items, itemCount, continued, durationMs } = step;
  const state = (
    <>
      {items && <span>{`${items.length} / ${itemCount}`}</span>}
      <State call={step} continued={continued} />
      {durationMs > 0 && <span>{formatDuration(durationMs)}</span>}
    </>
  );
  return (
    <Card
      class={status}
      icon={status === "failed" ? "alert" : ICONS[kind]}
      label={`${index + 1}. ${name}`}
      status={state}
    >
      {items && (
        <Paged items={items} first={FIRST_ITEMS} class="flow-items">
          {(item, at) => (
            <li key={at}>
              <Card
                class={item.status}
                icon={ICONS[kind]}
                label={s.item(at + 1)}
                status={<State call={item} />}
              >
                <Details call={item} />
              </Card>
            </li>
          )}
        </Paged>
      )}
      <Details call={step} />
    </Card>
  );
}
