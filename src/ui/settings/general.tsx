import { defineStrings, useUi } from "../context.ts";
import { Segments } from "../parts/segments.tsx";
import { Meaning } from "./meaning.tsx";

const useStrings = defineStrings(
  {
    language: "Language",
    theme: "Theme",
    themes: { auto: "System", light: "Light", dark: "Dark" },
    keyboard: "Keyboard",
    keys: [
      ["Enter", "Send"],
      ["Shift+Enter", "Start a new line"],
      ["/", "At the start of a message, choose a skill"],
      ["Esc", "Stop the answer, or close a dialog"],
    ],
  },
  {
    language: "语言",
    theme: "主题",
    themes: { auto: "跟随系统", light: "浅色", dark: "深色" },
    keyboard: "键盘",
    keys: [
      ["Enter", "发送"],
      ["Shift+Enter", "换行"],
      ["/", "在消息开头输入，选择技能"],
      ["Esc", "停止回答，或关闭对话框"],
    ],
  },
);

export function General() {
  const ui = useUi();
  const s = useStrings();
  return (
    <>
      <section class="section">
        <h2>{s.language}</h2>
        <Segments
          label={s.language}
          options={{ en: "English", "zh-CN": "简体中文" }}
          value={ui.language.value}
          onChange={(language) => ui.setLanguage(language)}
        />
      </section>
      <section class="section">
        <h2>{s.theme}</h2>
        <Segments
          label={s.theme}
          options={s.themes}
          value={ui.theme.value}
          onChange={(theme) => ui.setTheme(theme)}
        />
      </section>
      <Meaning />
      <section class="section">
        <h2>{s.keyboard}</h2>
        <dl class="facts">
          {s.keys.map(([key, action]) => (
            <div key={key}>
              <dt>
                <kbd>{key}</kbd>
              </dt>
              <dd>{action}</dd>
            </div>
          ))}
        </dl>
      </section>
    </>
  );
}
