import { defineStrings, useUi } from "../context.ts";
import { Dialog } from "../parts/dialog.tsx";
import type { Outlet } from "../state/outlets.ts";

const useStrings = defineStrings(
  {
    title: "What leaves this device",
    nothing:
      "As things are set now, none of this conversation’s messages or files. Scripts run in this tab, and have no network until you allow it.",
    model: "The model. It gets your messages, and whatever it reads of your files.",
    network: (who: string) => `${who} was allowed to connect, so it can send this conversation’s files.`,
    tool: "A tool outside the sandbox. It sees what is passed to it.",
    local: "It is a server on this device; what it passes on cannot be seen from here.",
    downloads:
      "Models, packages and skills are downloaded when needed. Their hosts see your address and what is fetched.",
    review: "Review permissions",
  },
  {
    title: "哪些内容会离开本机",
    nothing: "按当前的设置，这个对话的消息和文件都不会。脚本在这个标签页中运行，未经你允许无法联网。",
    model: "模型。它会收到你的消息，以及它读取到的文件内容。",
    network: (who) => `${who}已获准连接，因此可以发送这个对话中的文件。`,
    tool: "沙箱之外的工具，能看到传给它的内容。",
    local: "这是本机上的服务器；它是否再向外转发，这里无法得知。",
    downloads: "模型、软件包和技能会在需要时下载，提供方能看到你的网络地址和所下载的内容。",
    review: "查看权限",
  },
);

export function PrivacyDetails({ outlets, onClose }: { outlets: Outlet[]; onClose(): void }) {
  const ui = useUi();
  const s = useStrings();
  const why = ({ request }: Outlet) => {
    if (!request) return s.model;
    return request.kind === "tool" ? s.tool : s.network(ui.t.principal(request.principal));
  };
  return (
    <Dialog label={s.title} onClose={onClose}>
      {outlets.length === 0 && <p>{s.nothing}</p>}
      {outlets.map((outlet) => (
        <div key={outlet.name + why(outlet)} class="target">
          <strong>{outlet.name}</strong>
          <p>
            {why(outlet)} {outlet.local && s.local}
          </p>
        </div>
      ))}
      <p class="hint">{s.downloads}</p>
      {ui.pagesAt("settings").some(({ id }) => id === "permissions") && (
        <div class="actions">
          <button type="button" class="button" onClick={() => ui.show("permissions")}>
            {s.review}
          </button>
        </div>
      )}
    </Dialog>
  );
}
