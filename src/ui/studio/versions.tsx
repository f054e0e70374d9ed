import { useUi } from "../context.ts";
import { Diffs } from "../library/diffs.tsx";
import { Card } from "../parts/card.tsx";
import { Problem } from "../parts/lazy.tsx";
import { Paged } from "../parts/paged.tsx";
import { useLoaded } from "../parts/use-loaded.ts";
import type { OpenDraft } from "./open-draft.ts";
import { useStrings } from "./strings.ts";

function Changes({ open, number }: { open: OpenDraft; number: number }) {
  const s = useStrings();
  const { value: files, error } = useLoaded(() => open.draft.diff(number), [number, open.info.value]);
  const restore = () =>
    open.change(async () => {
      await open.draft.restore(number);
      await open.save();
    });
  return (
    <div class="stack version">
      <Problem text={error} />
      {files && <p class="hint">{files.length > 0 ? s.changedSince : s.sameAsNow}</p>}
      {files && files.length > 0 && (
        <>
          <Diffs files={files} />
          <div class="actions">
            <button type="button" class="button" onClick={restore}>
              {s.restore(number)}
            </button>
          </div>
        </>
      )}
    </div>
  );
}

export function Versions({ open }: { open: OpenDraft }) {
  const { language } = useUi();
  const s = useStrings();
  const { value: versions = [], error } = useLoaded(() => open.draft.versions(), [open.saves.value]);
  return (
    <>
      <Problem text={error} />
      <Paged class="stack" items={versions} first={20}>
        {({ number, savedAt }) => (
          <li key={number}>
            <Card
              icon="undo"
              label={s.version(number)}
              subject={new Date(savedAt).toLocaleString(language.value)}
            >
              <Changes open={open} number={number} />
            </Card>
          </li>
        )}
      </Paged>
    </>
  );
}
