import { useStyles } from "../context.ts";
import { Dialog } from "../parts/dialog.tsx";
import type { Review } from "../state/library.ts";
import { Diffs } from "./diffs.tsx";
import css from "./library.css?inline";
import { useStrings } from "./strings.ts";

export function UpdateDialog({ review: { update, answer } }: { review: Review }) {
  useStyles(css);
  const s = useStrings();
  return (
    <Dialog class="update" label={s.updateTitle(update.skills)} onClose={() => answer(false)}>
      <p class="hint">{s.updateLead}</p>
      <Diffs files={update.files} />
      <div class="actions">
        <button type="button" class="button" onClick={() => answer(false)}>
          {s.keep}
        </button>
        <button type="button" class="button primary" onClick={() => answer(true)}>
          {s.update}
        </button>
      </div>
    </Dialog>
  );
}
