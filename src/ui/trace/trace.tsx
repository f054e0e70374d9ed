import {
  type AgentEvent,
  type ModelCallEvent,
  type RankingEvent,
  type SentToModel,
  sentToModel,
} from "../../index.ts";
import { SkillCard, ToolCard } from "../chat/tool-card.tsx";
import { useStyles, useUi } from "../context.ts";
import { IconButton } from "../parts/buttons.tsx";
import { Card, CardText } from "../parts/card.tsx";
import { fileNameOf, formatDuration } from "../parts/format.ts";
import { Icon } from "../parts/icon.tsx";
import type { Turn } from "../state/transcript.ts";
import { saveFile } from "../transfer/save-file.ts";
import { useStrings } from "./strings.ts";
import css from "./trace.css?inline";

/** Of a longer prompt, the first message and these last ones are shown. */
const LATEST_MESSAGES = 40;

const figure = (n = 0) => n.toLocaleString("en");

export function Trace() {
  useStyles(css);
  const ui = useUi();
  const s = useStrings();
  const { conversation, transcript } = ui.chat.value;
  const turns = transcript.turns.value;
  const chosen = turns.indexOf(ui.traced.value as Turn);
  const index = chosen < 0 ? turns.length - 1 : chosen;
  const turn = turns[index];
  if (!turn) {
    return (
      <p class="empty">
        <Icon name="trace" />
        {s.none}
      </p>
    );
  }
  const steps = turn.steps.value;
  const earlier = turns.slice(0, index).flatMap(({ steps }) => steps.peek());
  const ranking = steps.findLast((event) => event.type === "ranking");
  const save = () =>
    ui.notices.guard(async () =>
      saveFile(fileNameOf(conversation.title, "-trace.json"), await conversation.trace()),
    );
  return (
    <div class="stack trace">
      <div class="entry">
        <select
          aria-label={s.turn}
          value={index}
          onChange={({ currentTarget }) => (ui.traced.value = turns[Number(currentTarget.value)])}
        >
          {turns.map(({ user }, n) => (
            <option key={n} value={n}>
              {`${n + 1}. ${(user?.text || user?.files[0]?.path || "").slice(0, 60)}`}
            </option>
          ))}
        </select>
        <IconButton icon="download" label={s.export} onClick={save} />
      </div>
      <Verdict steps={steps} earlier={earlier} />
      {ranking && <Ranking event={ranking} />}
      <h2>{s.steps}</h2>
      {steps.map((event, at) => (
        <Step
          key={event}
          event={event}
          turn={turn}
          upToHere={() => [...earlier, ...steps.slice(0, at + 1)]}
        />
      ))}
    </div>
  );
}

function loadedIn(events: AgentEvent[]): string {
  const names = events.flatMap((event) =>
    event.type === "skill" ? event.name : (event.type === "tool-result" && event.loadedSkill) || [],
  );
  return [...new Set(names)].join(", ");
}

function Verdict({ steps, earlier }: { steps: AgentEvent[]; earlier: AgentEvent[] }) {
  const s = useStrings();
  const calls = steps.filter((event) => event.type === "model-call");
  const results = steps.filter((event) => event.type === "tool-result");
  const [loaded, before] = [loadedIn(steps), loadedIn(earlier)];
  const ran = [...new Set(results.flatMap(({ ranAs }) => ranAs ?? []))].join(", ");
  const sum = (name: "inputTokens" | "outputTokens") =>
    calls.reduce((total, { usage }) => total + (usage?.[name] ?? 0), 0);
  const used = [loaded && s.loaded(loaded), ran ? s.ran(ran) : loaded && s.noScript]
    .filter(Boolean)
    .join(" ");
  return (
    <div class={used ? "verdict used" : "verdict"}>
      <strong>{used || (before ? s.earlier(before) : s.noSkill)}</strong>
      <p class="hint">
        {s.totals(calls.length, results.length)}{" "}
        {sum("inputTokens") > 0 && s.tokens(figure(sum("inputTokens")), figure(sum("outputTokens")))}
      </p>
    </div>
  );
}

function Ranking({ event: { skills, contenders } }: { event: RankingEvent }) {
  const s = useStrings();
  const best = skills[0]?.score || 1;
  return (
    <>
      <h2>{s.ranking}</h2>
      {skills.length === 0 && <p class="hint">{s.noMatch}</p>}
      <ul class="ranking" hidden={skills.length === 0}>
        {skills.map(({ name, score, words, bodyWords, similarity }) => (
          <li key={name} class={contenders.includes(name) ? "contender" : undefined}>
            <span>
              {name}{" "}
              {contenders.includes(name) && (
                <span class="badge accent">{contenders.length === 1 ? s.winner : s.contender}</span>
              )}
            </span>
            <span class="meta">{score.toFixed(2)}</span>
            <span class="bar" style={{ width: `${(score / best) * 100}%` }} />
            {[
              [s.words, words.join(", ")],
              [s.bodyWords, bodyWords.join(", ")],
              [s.similarity, similarity?.toFixed(2)],
            ].map(
              ([label, value]) =>
                value && (
                  <span key={label} class="hint">
                    {s.labelled(label as string, value)}
                  </span>
                ),
            )}
          </li>
        ))}
      </ul>
    </>
  );
}

function Step({ event, turn, upToHere }: { event: AgentEvent; turn: Turn; upToHere(): AgentEvent[] }) {
  const s = useStrings();
  switch (event.type) {
    case "skill":
      return <SkillCard event={event} />;
    case "tool-call": {
      const part = turn.parts.value.find((part) => part.type === "tool" && part.call === event);
      return part?.type === "tool" ? <ToolCard part={part} live={!turn.done.value} view="trace" /> : null;
    }
    case "model-call": {
      const { usage, durationMs } = event;
      const tokens = usage?.inputTokens ? `${figure(usage.inputTokens)} → ${figure(usage.outputTokens)}` : "";
      return (
        <Card icon="spark" label={s.modelCall} subject={tokens} status={formatDuration(durationMs)}>
          <ModelCall event={event} upToHere={upToHere} reply={turn.replies.get(event)} />
        </Card>
      );
    }
    case "hint":
    case "retry":
    case "error": {
      const isHint = event.type === "hint";
      return (
        <Card class={isHint ? "" : "failed"} icon={isHint ? "pencil" : "alert"} label={s[event.type]}>
          <CardText label={isHint ? s.hint : event.code} text={isHint ? event.text : event.message} />
        </Card>
      );
    }
    default:
      return null;
  }
}

function textOf({ content }: SentToModel["prompt"][number]): string {
  if (typeof content === "string") return content;
  const pieces = content.map((part) => {
    if ("text" in part) return part.text;
    if (part.type === "tool-call") return `${part.toolName} ${JSON.stringify(part.input)}`;
    const value = part.type === "tool-result" && "value" in part.output ? part.output.value : part;
    return typeof value === "string" ? value : JSON.stringify(value);
  });
  return pieces.join("\n\n");
}

function ModelCall({
  event,
  upToHere,
  reply,
}: {
  event: ModelCallEvent;
  upToHere(): AgentEvent[];
  reply?: string;
}) {
  const s = useStrings();
  const sent = sentToModel(upToHere()).at(-1) as SentToModel;
  const skipped = sent.prompt.length - 1 - LATEST_MESSAGES;
  const { usage, firstPartMs } = event;
  const facts = [
    usage
      ? usage.inputTokens && s.tokens(figure(usage.inputTokens), figure(usage.outputTokens))
      : s.unfinished,
    usage?.cachedInputTokens && s.cached(figure(usage.cachedInputTokens)),
    firstPartMs !== undefined && s.firstPart(formatDuration(firstPartMs)),
  ];
  return (
    <>
      <p class="tool-change">{facts.filter(Boolean).join(" ")}</p>
      {sent.prompt.map((message, index) =>
        index === 0 || index > skipped ? (
          <CardText key={index} label={s.roles[message.role]} text={textOf(message)} />
        ) : (
          index === 1 && (
            <p key={index} class="tool-change">
              {s.skipped(skipped)}
            </p>
          )
        ),
      )}
      {sent.tools.length > 0 && (
        <CardText label={s.tools} text={(sent.callable ?? sent.tools).map(({ name }) => name).join(", ")} />
      )}
      <CardText label={s.request} text={JSON.stringify(sent, null, 2)} />
      {reply && <CardText label={s.reply} text={reply} />}
    </>
  );
}
