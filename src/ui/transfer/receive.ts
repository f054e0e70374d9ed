import type { Ui } from "../state/ui.ts";
import { classify, type Item, isFolder } from "./classify.ts";
import type { PathFile } from "./read-files.ts";

/** Installs the skills among `files` and attaches the rest. With `asSkills` the user has said that all are skills. */
export async function receive(ui: Ui, files: PathFile[], asSkills = false): Promise<void> {
  const chat = ui.chat.value;
  const items = classify(files);
  const isAttachment = (item: Item) => item.kind === "attachment" && !asSkills;
  chat.attach(items.filter(isAttachment).flatMap((item) => item.files));

  const install = async (item: Item) => {
    const lone = item.files.length === 1 && !isFolder(item) ? item.files[0]?.[1] : undefined;
    const report = await ui.library.install(item.name, lone ?? Object.fromEntries(item.files));
    if (!report) return;
    const { t } = ui;
    const names = report.installed.map(({ name }) => name);
    const errors = report.diagnostics.filter(({ severity }) => severity === "error");
    const action = { label: t.attachInstead, run: () => chat.attach(item.files) };
    if (names.length === 0 && item.kind === "archive" && !asSkills && errors[0]?.code === "no-skills") {
      chat.attach(item.files);
      ui.notices.show({ tone: "success", text: t.attachedArchive(item.name) });
    } else if (names.length === 0 && errors.length === 1) {
      ui.notices.show({ tone: "error", text: `${t.notInstalled(item.name)} ${errors[0]?.message}`, action });
    } else {
      ui.library.report(report);
      ui.tab.value = "skills";
      const details = { label: t.details, run: () => ui.show("skills") };
      ui.notices.show({
        tone: errors.length > 0 ? "error" : "success",
        text: names.length > 0 ? t.installed(names, errors.length) : t.notInstalled(item.name),
        action: report.diagnostics.length > 0 ? details : undefined,
      });
    }
  };
  for (const item of items) if (!isAttachment(item)) await ui.notices.guard(() => install(item));
}
