import { useUi } from "../context.ts";
import { RenderedMarkdown } from "../markdown/render.tsx";
import { CopyButton, IconButton } from "../parts/buttons.tsx";
import { lookUp } from "../parts/format.ts";
import { Icon } from "../parts/icon.tsx";
import type { TextPart, Turn } from "../state/transcript.ts";
import { FileChips } from "./file-chips.tsx";
import { Question } from "./question.tsx";
import { SkillCard, ToolCard } from "./tool-card.tsx";

export function TurnView({ turn, last, far }: { turn: Turn; last: boolean; far: boolean }) {
  const ui = useUi();
  const { t } = ui;
  const { user } = turn;
  const parts = turn.parts.value;
  const live = last && !turn.done.value;
  const written = turn.written;
  return (
    <article class={far ? "turn far" : "turn"}>
      {user && <Question turn={turn} user={user} last={last} />}
      <div class="answer" part="answer">
        {parts.map((part, index) =>
          part.type === "tool" ? (
            <ToolCard key={index} part={part} live={live} view={user?.command ? "answer" : "step"} />
          ) : part.type === "skill" ? (
            <SkillCard key={index} event={part} />
          ) : (
            <Text key={index} part={part} growing={live && index === parts.length - 1} />
          ),
        )}
        {written.length > 0 && <FileChips paths={written} shown={live ? undefined : turn.embedded} />}
        {live ? <Working turn={turn} /> : <Ending turn={turn} last={last} />}
        {!live && !user?.command && <AnswerActions turn={turn} last={last} />}
        {!live && last && user?.command && !ui.models.active.value && (
          <p class="hint">
            {t.ranWithoutModel}{" "}
            <button type="button" class="link" onClick={() => (ui.picker.value = "any")}>
              {t.addModel}
            </button>
          </p>
        )}
      </div>
    </article>
  );
}

function AnswerActions({ turn, last }: { turn: Turn; last: boolean }) {
  const ui = useUi();
  const { t } = ui;
  const retry = () => {
    if (ui.withModel((chat) => chat.resend(turn))) ui.focusRequests.value++;
  };
  const trace = () => {
    ui.traced.value = turn;
    ui.show("trace");
  };
  return (
    <div class="answer-actions">
      {turn.parts.value.some(({ type }) => type === "text") && (
        <CopyButton label={t.copyAnswer} text={() => turn.answer} />
      )}
      {last && turn.user && <IconButton icon="retry" label={t.retry} onClick={retry} />}
      {ui.pagesAt("panel").some(({ id }) => id === "trace") && (
        <IconButton icon="trace" label={t.showTrace} onClick={trace} />
      )}
    </div>
  );
}

function Text({ part, growing }: { part: TextPart; growing: boolean }) {
  const { t } = useUi();
  if (part.type === "text") return <RenderedMarkdown text={part.text.value} growing={growing} />;
  return (
    <details class="reasoning">
      <summary>
        {t.reasoning}
        <Icon name="chevron" />
      </summary>
      <p>{part.text}</p>
    </details>
  );
}

function Working({ turn }: { turn: Turn }) {
  const { t, models } = useUi();
  const waiting = turn.waiting.value;
  return (
    <p class="working">
      <span class="caret" />
      {waiting?.type === "retry" && `${waiting.message} ${t.retrying(waiting.attempt, waiting.maxAttempts)}`}
      {waiting?.type === "progress" &&
        waiting.tool &&
        `${waiting.message ?? waiting.tool} ${waiting.fraction ? `${Math.floor(waiting.fraction * 100)}%` : ""}`}
      {waiting?.type === "progress" &&
        !waiting.tool &&
        `${t.phases[waiting.phase](waiting.package ?? models.label ?? t.model)} ${Math.floor(waiting.fraction * 100)}%`}
      {!waiting && t.working}
    </p>
  );
}

function Ending({ turn, last }: { turn: Turn; last: boolean }) {
  const ui = useUi();
  const { t } = ui;
  const error = turn.error.value;
  const reason = turn.done.value?.reason;
  if (reason === "complete" && !error) return null;
  const resume = last && !turn.user?.command && (
    <button
      type="button"
      class="button"
      onClick={() => {
        ui.focusRequests.value++;
        ui.withModel((chat) => chat.resume());
      }}
    >
      <Icon name="retry" />
      {reason === "error" ? t.tryAgain : t.continue}
    </button>
  );
  if (!error) {
    return (
      <div class="ending">
        <p>{reason === "aborted" ? t.stopped : t.interrupted}</p>
        {resume}
      </div>
    );
  }
  return (
    <div class="failure" role={last ? "alert" : undefined}>
      <Icon name="alert" />
      <strong>{lookUp(t.errorTitles, error.code) ?? t.errorTitle}</strong>
      <p>{error.message}</p>
      {last && (
        <div class="actions">
          {resume}
          {error.code.startsWith("model-") && !ui.models.locked.value && (
            <button type="button" class="button" onClick={() => (ui.picker.value = "any")}>
              {t.changeModel}
            </button>
          )}
        </div>
      )}
    </div>
  );
}
