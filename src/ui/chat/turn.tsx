import { useUi } from "../context.ts";
import { Markdown } from "../markdown/markdown.tsx";
import { CopyButton } from "../parts/buttons.tsx";
import { Icon } from "../parts/icon.tsx";
import type { TextPart, Turn } from "../state/transcript.ts";
import { FileChips } from "./file-chips.tsx";
import { lookUp, SkillCard, ToolCard } from "./tool-card.tsx";

export function TurnView({ turn, last }: { turn: Turn; last: boolean }) {
  const { t } = useUi();
  const { user } = turn;
  const parts = turn.parts.value;
  const live = last && !turn.done.value;
  const written = turn.written;
  return (
    <article class="turn">
      {user && (
        <div class="question">
          <FileChips paths={user.files.map(({ path }) => path)} />
          {user.text && <p dir="auto">{user.text}</p>}
        </div>
      )}
      <div class="answer">
        {parts.map((part, index) =>
          part.type === "tool" ? (
            <ToolCard key={index} part={part} live={live} />
          ) : part.type === "skill" ? (
            <SkillCard key={index} event={part} />
          ) : (
            <Text key={index} part={part} growing={live && index === parts.length - 1} />
          ),
        )}
        {written.length > 0 && <FileChips paths={written} />}
        {live ? <Working turn={turn} /> : <Ending turn={turn} last={last} />}
        {!live && parts.some(({ type }) => type === "text") && (
          <div class="answer-actions">
            <CopyButton label={t.copyAnswer} text={() => turn.answer} />
          </div>
        )}
      </div>
    </article>
  );
}

function Text({ part, growing }: { part: TextPart; growing: boolean }) {
  const { t } = useUi();
  if (part.type === "text") return <Markdown text={part.text.value} growing={growing} />;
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
        `${t.phases[waiting.phase](models.label ?? t.model)} ${Math.floor(waiting.fraction * 100)}%`}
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
  const resume = last && (
    <button
      type="button"
      class="button"
      onClick={() => {
        ui.focusRequests.value++;
        void ui.run("resume");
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
          {error.code.startsWith("model-") && (
            <button type="button" class="button" onClick={() => (ui.pickerOpen.value = true)}>
              {t.changeModel}
            </button>
          )}
        </div>
      )}
    </div>
  );
}
