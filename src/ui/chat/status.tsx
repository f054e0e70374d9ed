import { useUi } from "../context.ts";
import { LoadProgress } from "../model/model-button.tsx";
import { IconButton } from "../parts/buttons.tsx";
import { Icon } from "../parts/icon.tsx";
import { Progress } from "../parts/progress.tsx";

/** Work under way and what came of it. */
export function Status() {
  const { t, notices, picker, chat } = useUi();
  const storing = chat.value.storing.value;
  return (
    <div class="status">
      {!picker.value && <LoadProgress />}
      {storing > 0 && <Progress label={t.storing(t.fileCount(storing))} onCancel={() => chat.value.stop()} />}
      {notices.jobs.value.map((job) => (
        <Progress key={job} label={job.label} fraction={job.fraction.value} onCancel={job.cancel} />
      ))}
      <div aria-live="polite">
        {notices.list.value.map((notice) => (
          <div key={notice} class={`notice ${notice.tone}`}>
            <Icon name={notice.tone === "error" ? "alert" : "check"} />
            <p>
              {notice.text}{" "}
              {notice.action && (
                <button
                  type="button"
                  class="link"
                  onClick={() => {
                    notices.dismiss(notice);
                    notice.action?.run();
                  }}
                >
                  {notice.action.label}
                </button>
              )}
            </p>
            <IconButton icon="close" label={t.dismiss} onClick={() => notices.dismiss(notice)} />
          </div>
        ))}
      </div>
    </div>
  );
}
