import type { ApprovalRequest } from "../../index.ts";
import { defineStrings, useUi } from "../context.ts";
import { Icon } from "../parts/icon.tsx";
import { Problem } from "../parts/lazy.tsx";
import { Paged } from "../parts/paged.tsx";
import { useLoaded } from "../parts/use-loaded.ts";

const useStrings = defineStrings(
  {
    title: "What you have always allowed",
    lead: "After you revoke one, you are asked again the next time. An update of a skill asks again too.",
    none: "Nothing yet. Until you allow more, scripts run with no network.",
    may: {
      run: "May run its code, from",
      network: "May connect, and send your files, to",
      package: "May install",
      tool: "May call",
    },
    inChat: (title: string) => `Code written in “${title}”`,
    otherVersion: "Not the installed version",
    revoke: "Revoke",
  },
  {
    title: "你始终允许的操作",
    lead: "撤销后，下次会重新询问。技能更新后也会重新询问。",
    none: "暂时没有。在你允许之前，脚本无法联网。",
    may: {
      run: "可以运行它的代码，来源",
      network: "可以连接并把你的文件发送到",
      package: "可以安装",
      tool: "可以调用",
    },
    inChat: (title) => `对话“${title}”中编写的代码`,
    otherVersion: "不是当前安装的版本",
    revoke: "撤销",
  },
);

export function Permissions() {
  const ui = useUi();
  const s = useStrings();
  const { error } = useLoaded(() => ui.outlets.refresh(), []);
  const groups = Map.groupBy(ui.outlets.grants.value, ({ principal }) => JSON.stringify(principal));
  return (
    <>
      <section class="section">
        <h2>{s.title}</h2>
        <p class="hint">{s.lead}</p>
        <Problem text={error} />
      </section>
      {groups.size === 0 && (
        <p class="empty">
          <Icon name="shield" />
          {s.none}
        </p>
      )}
      {[...groups].map(([key, grants]) => (
        <Holder key={key} grants={grants} />
      ))}
    </>
  );
}

function Holder({ grants }: { grants: ApprovalRequest[] }) {
  const ui = useUi();
  const s = useStrings();
  const { principal } = grants[0] as ApprovalRequest;
  const chat = ui.conversations.value.find(({ id }) => id === principal.id);
  const outdated =
    principal.kind === "skill" &&
    !ui.library.skills.value.some(({ id, digest }) => id === principal.id && digest === principal.digest);
  return (
    <section class="section">
      <h3>
        {chat?.title ? s.inChat(chat.title) : ui.t.principal(principal)}{" "}
        {outdated && <span class="badge">{s.otherVersion}</span>}
      </h3>
      <Paged class="stack" items={grants} first={20}>
        {(grant) => (
          <li key={grant.kind + grant.target} class="entry">
            <p>
              {s.may[grant.kind]} <code>{grant.target}</code>
            </p>
            <button
              type="button"
              class="button"
              aria-label={`${s.revoke} ${grant.target}`}
              onClick={() => ui.notices.guard(() => ui.outlets.revoke(grant))}
            >
              {s.revoke}
            </button>
          </li>
        )}
      </Paged>
    </section>
  );
}
