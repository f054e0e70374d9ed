import { useUi } from "../context.ts";
import { LoadProgress } from "../model/model-button.tsx";
import { IconButton } from "../parts/buttons.tsx";
import { Icon } from "../parts/icon.tsx";
import { Progress } from "../parts/progress.tsx";
import type { Installing } from "../state/library.ts";

/** Work under way and what came of it. */
export function Status() {
  const { t, notices, library, picker } = useUi();
  return (
    <div class="status">
      {!picker.value && <LoadProgress />}
      {library.installing.value.map((job) => (
        <InstallProgress key={job} job={job} />
      ))}
      <div class="notices" aria-live="polite">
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

function InstallProgress({ job }: { job: Installing }) {
  const { t } = useUi();
  const progress = job.progress.value;
  const fraction = progress?.total ? progress.done / progress.total : undefined;
  return <Progress label={t.installing(job.name)} fraction={fraction} onCancel={job.cancel} />;
}
