import type { Need, Skill } from "../../index.ts";
import { defineStrings, useUi } from "../context.ts";
import { useLoaded } from "../parts/use-loaded.ts";

const useStrings = defineStrings(
  {
    verdicts: { runs: "Runs here", needs: "Needs more", partly: "Runs partly", cannot: "Cannot run here" },
    needs: (what: string[]) => `Needs ${what.join(", ")}`,
    wants: { package: "packages", host: "sites", secret: "secrets" },
    explained: {
      runs: "This skill runs here, and needs nothing more.",
      needs: "This skill runs here, with the following. You are asked before it reaches a site.",
      partly:
        "Some of this skill’s scripts cannot run in a browser. Its instructions and other scripts work.",
      cannot: "This skill’s scripts cannot run in a browser. Its instructions still work.",
    },
    kinds: {
      program: "Native programs, which a browser lacks",
      "native-package": "Packages with no browser build",
      language: "Scripts in a language that does not run here",
      "python-package": "Python packages",
      "npm-package": "npm packages",
      host: "Sites",
      secret: "Secrets",
    },
    anyHost: "the address it is given",
    caveat: "Judged from the scripts’ text, without running them.",
  },
  {
    verdicts: { runs: "可在此运行", needs: "需要额外条件", partly: "部分可运行", cannot: "无法在此运行" },
    needs: (what) => `需要${what.join("、")}`,
    wants: { package: "软件包", host: "联网", secret: "密钥" },
    explained: {
      runs: "此技能可在此运行，无需其他条件。",
      needs: "此技能可在此运行，但需要以下内容。访问网站前会先询问你。",
      partly: "此技能的部分脚本无法在浏览器中运行，其说明和其他脚本可以使用。",
      cannot: "此技能的脚本无法在浏览器中运行，其说明仍可使用。",
    },
    kinds: {
      program: "浏览器中没有的本机程序",
      "native-package": "没有浏览器版本的软件包",
      language: "此处无法运行的语言所写的脚本",
      "python-package": "Python 软件包",
      "npm-package": "npm 软件包",
      host: "网站",
      secret: "密钥",
    },
    anyHost: "运行时指定的网址",
    caveat: "根据脚本文本判断，未实际运行。",
  },
);

const TONES = { runs: "accent", needs: "", partly: "warning", cannot: "error" };

export function useNeeds({ name, digest }: Skill) {
  const { agent } = useUi();
  return useLoaded(() => agent.skills.needs(name), [name, digest]).value;
}

export function NeedsBadge({ skill }: { skill: Skill }) {
  const s = useStrings();
  const found = useNeeds(skill);
  if (!found) return null;
  const { verdict, needs } = found;
  const wants = new Set(
    needs.map(({ kind }) => (kind === "host" || kind === "secret" ? s.wants[kind] : s.wants.package)),
  );
  return (
    <span class={`badge ${TONES[verdict]}`}>
      {verdict === "needs" ? s.needs([...wants]) : s.verdicts[verdict]}
    </span>
  );
}

export function NeedsList({ skill }: { skill: Skill }) {
  const s = useStrings();
  const found = useNeeds(skill);
  if (!found) return null;
  const groups = (Object.keys(s.kinds) as Need["kind"][]).flatMap((kind) => {
    const names = new Set(found.needs.filter((need) => need.kind === kind).map(({ name }) => name));
    return names.size > 0
      ? { kind, names: Array.from(names, (name) => (name === "*" ? s.anyHost : name)).join(", ") }
      : [];
  });
  return (
    <>
      <h3>{s.verdicts[found.verdict]}</h3>
      <p>{s.explained[found.verdict]}</p>
      {groups.map(({ kind, names }) => (
        <p key={kind}>
          <strong>{s.kinds[kind]}</strong>
          <br />
          <code>{names}</code>
        </p>
      ))}
      <p class="hint">{s.caveat}</p>
    </>
  );
}
