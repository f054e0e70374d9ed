import { useSignal } from "@preact/signals";
import { useUi } from "../context.ts";
import { Icon } from "../parts/icon.tsx";
import { lazy } from "../parts/lazy.tsx";

const Details = lazy(async () => (await import("./privacy-details.tsx")).PrivacyDetails, true);

/** Says whether this conversation's messages or files can leave the device. */
export function PrivacyButton() {
  const ui = useUi();
  const { t } = ui;
  const open = useSignal(false);
  const outlets = ui.outlets.of(ui.chat.value.conversation.id);
  const away = outlets.filter(({ local }) => !local);
  const [first, ...others] = new Set((away.length > 0 ? away : outlets).map(({ name }) => name));
  const sure = (away[0] ?? outlets[0])?.request === undefined;
  return (
    <>
      <button
        type="button"
        class={away.length > 0 ? "privacy away" : "privacy"}
        aria-haspopup="dialog"
        onClick={() => (open.value = true)}
      >
        <Icon name={away.length > 0 ? "globe" : first ? "laptop" : "shield"} />
        <span class="clip">{first ? (sure ? t.sendsTo : t.canSendTo)(first) : t.staysHere}</span>
        {others.length > 0 && <span>+{others.length}</span>}
      </button>
      {open.value && <Details outlets={outlets} onClose={() => (open.value = false)} />}
    </>
  );
}
