import { useUi } from "./context.ts";
import { Dialog } from "./parts/dialog.tsx";

/** The refusal comes first and so has the focus: a key pressed while typing never grants anything. */
export function ApprovalDialog() {
  const { t, approvals, library } = useUi();
  const pending = approvals.pending.value[0];
  if (!pending) return null;
  const { kind, principal, target } = pending.request;
  const who = t.principal(principal);
  const source = kind === "run" && library.skills.value.find(({ id }) => id === principal.id)?.source;
  const choices = [
    ["deny", t.deny],
    ["always", t.allowAlways],
    ["once", t.allowOnce],
  ] as const;
  return (
    <Dialog key={pending} label={t.approvalTitles[kind]} onClose={() => pending.answer("deny")}>
      <p>{t.approvalAsks[kind](who)}</p>
      <code class="target">{source || target}</code>
      <p class="hint">{t.approvalRisks[kind]}</p>
      <div class="actions">
        {choices.map(([approval, label]) => (
          <button
            key={approval}
            type="button"
            class={approval === "once" ? "button primary" : "button"}
            // The second half of a double click must not answer the next request.
            onClick={(event) => event.detail < 2 && pending.answer(approval)}
          >
            {label}
          </button>
        ))}
      </div>
    </Dialog>
  );
}
