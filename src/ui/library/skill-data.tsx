import { formatBytes, type Principal, type Skill } from "../../index.ts";
import { defineStrings, useUi } from "../context.ts";
import { IconButton } from "../parts/buttons.tsx";
import { DeleteButton } from "../parts/confirm.tsx";
import { Icon } from "../parts/icon.tsx";
import { Problem } from "../parts/lazy.tsx";
import { Paged } from "../parts/paged.tsx";
import { useAction } from "../parts/use-action.ts";
import { useLoaded } from "../parts/use-loaded.ts";
import { useNeeds } from "./needs.tsx";

const useStrings = defineStrings(
  {
    secrets: "Secrets",
    secretsLead:
      "Environment variables that only this skill’s own scripts get. They are masked in what the model and exports see.",
    variable: "Variable",
    value: "Value",
    remember: "Remember it on this device, unencrypted",
    saved: "Saved in this browser",
    inMemory: "Until the tab closes",
    add: "Set",
    data: "Saved data",
    dataLead:
      "What its scripts wrote to their home folder, or into the skill’s folder. Nothing else can read it.",
    none: "It has saved nothing.",
    reset: "Reset",
    resetWarning:
      "What the skill has saved will be deleted. The skill itself and your conversations’ files stay.",
  },
  {
    secrets: "密钥",
    secretsLead: "只提供给这个技能自己脚本的环境变量。模型看到的内容和导出的文件中会将其隐去。",
    variable: "变量名",
    value: "值",
    remember: "在这台设备上记住（不加密）",
    saved: "已保存在浏览器中",
    inMemory: "关闭标签页后清除",
    add: "设置",
    data: "保存的数据",
    dataLead: "它的脚本写入主目录或技能文件夹的内容，其他代码无法读取。",
    none: "它还没有保存任何内容。",
    reset: "重置",
    resetWarning: "该技能保存的数据将被删除。技能本身和对话中的文件会保留。",
  },
);

export function SkillData({ skill }: { skill: Skill }) {
  return (
    <>
      <Secrets skill={skill} />
      <OwnFiles skill={skill} />
    </>
  );
}

function Secrets({ skill }: { skill: Skill }) {
  const { t, secrets } = useUi();
  const s = useStrings();
  const set = Object.keys(secrets.values.value[skill.id] ?? {});
  const next = useNeeds(skill)?.needs.find(
    ({ kind, name }) => kind === "secret" && !set.includes(name),
  )?.name;
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    const form = event.target as HTMLFormElement;
    const data = new FormData(form);
    secrets.set(
      skill.id,
      String(data.get("variable")).trim(),
      String(data.get("secret")).trim(),
      data.has("remember"),
    );
    form.reset();
  };
  return (
    <section class="section">
      <h3>{s.secrets}</h3>
      <p class="hint">{s.secretsLead}</p>
      {set.map((variable) => (
        <div key={variable} class="entry">
          <code>{variable}</code>
          <span class="meta">{secrets.isRemembered(skill.id, variable) ? s.saved : s.inMemory}</span>
          <IconButton
            icon="trash"
            label={t.removeNamed(variable)}
            onClick={() => secrets.set(skill.id, variable)}
          />
        </div>
      ))}
      <form onSubmit={submit} autocomplete="off">
        <div class="field-row even">
          <label class="field">
            {s.variable}
            <input
              key={next}
              name="variable"
              defaultValue={next}
              required
              pattern="\s*[A-Za-z_]\w*\s*"
              placeholder="API_KEY"
              spellcheck={false}
              autocapitalize="characters"
            />
          </label>
          <label class="field">
            {s.value}
            <input name="secret" type="password" required autocomplete="new-password" />
          </label>
        </div>
        <div class="actions spread">
          <label class="check">
            <input type="checkbox" name="remember" />
            {s.remember}
          </label>
          <button type="submit" class="button">
            {s.add}
          </button>
        </div>
      </form>
    </section>
  );
}

function OwnFiles({ skill: { id, digest, name } }: { skill: Skill }) {
  const ui = useUi();
  const s = useStrings();
  const { permissions } = ui.agent;
  const principal: Principal = { kind: "skill", id, digest, name };
  const { value: files = [], error, reload } = useLoaded(() => permissions.files(principal), [id, digest]);
  const action = useAction();
  const folder = {
    has: (path: string) => files.some((file) => file.path === path),
    read: (path: string) => permissions.readFile(principal, path),
  };
  return (
    <section class="section">
      <div class="actions spread">
        <h3>{s.data}</h3>
        {files.length > 0 && (
          <DeleteButton
            name={name}
            warning={s.resetWarning}
            verb={s.reset}
            onConfirm={() => action.run(() => permissions.resetFiles(principal).then(reload))}
          />
        )}
      </div>
      <p class="hint">
        {s.dataLead} {files.length === 0 && s.none}
      </p>
      <Problem text={error ?? action.error} />
      <Paged class="rows flush" items={files} first={20}>
        {({ path, size }) => (
          <li key={path} class="row">
            <button type="button" class="row-main" title={path} onClick={() => ui.preview(folder, path)}>
              <Icon name="file" />
              <span class="clip">{path}</span>
              <span class="meta">{formatBytes(size)}</span>
            </button>
          </li>
        )}
      </Paged>
    </section>
  );
}
