import { defineStrings, useUi } from "../context.ts";
import { Outcome } from "../parts/lazy.tsx";
import { useAction } from "../parts/use-action.ts";
import type { NetworkSettings } from "../state/settings.ts";

const useStrings = defineStrings(
  {
    title: "Mirrors and relay",
    lead: "Leave a field empty for this site’s default. Each server must allow requests from this page (CORS).",
    fields: {
      pypiIndex: ["Python package index", "A “simple” index, such as a mirror of PyPI."],
      pyodidePackages: [
        "Pyodide packages",
        "The folder with NumPy, pandas and the other compiled packages. Their hashes are checked.",
      ],
      npmRegistry: ["npm registry", "For skills written in JavaScript."],
      relay: [
        "Relay",
        "A server of yours that fetches for scripts from sites without CORS. Put {url} where the address goes. It sees all that it carries, secrets too.",
      ],
    },
    saved: "Saved. Later commands use these.",
  },
  {
    title: "镜像与中继",
    lead: "留空则使用本站的默认值。每个服务器都须允许本页面跨域访问（CORS）。",
    fields: {
      pypiIndex: ["Python 软件包索引", "“simple” 格式的索引，例如 PyPI 的镜像。"],
      pyodidePackages: ["Pyodide 软件包", "存放 NumPy、pandas 等已编译软件包的目录，下载后会校验哈希。"],
      npmRegistry: ["npm 源", "供 JavaScript 编写的技能使用。"],
      relay: [
        "中继",
        "你自己的服务器，代脚本访问不支持 CORS 的网站。用 {url} 表示目标地址的位置。它能看到经过的所有内容，包括密钥。",
      ],
    },
    saved: "已保存，之后的命令会使用这些设置。",
  },
);

export function Network() {
  const ui = useUi();
  const s = useStrings();
  const action = useAction();
  const saved = ui.settings.get("network") ?? {};
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    const network = Object.fromEntries(new FormData(event.target as HTMLFormElement)) as NetworkSettings;
    void action.run(async () => {
      ui.setNetwork(network);
      return s.saved;
    });
  };
  return (
    <form class="section" onSubmit={submit}>
      <h2>{s.title}</h2>
      <p class="hint">{s.lead}</p>
      {Object.entries(s.fields).map(([name, [label, hint]]) => (
        <div key={name} class="field">
          <label for={name}>{label}</label>
          <input
            id={name}
            name={name}
            type="url"
            pattern={name === "relay" ? "https?://.+\\{url\\}.*" : "https?://.+"}
            title={hint}
            placeholder="https://"
            aria-describedby={`${name}-hint`}
            defaultValue={saved[name as keyof NetworkSettings]}
          />
          <p class="hint" id={`${name}-hint`}>
            {hint}
          </p>
        </div>
      ))}
      <div class="actions">
        <button type="submit" class="button primary">
          {ui.t.save}
        </button>
        <Outcome of={action} />
      </div>
    </form>
  );
}
