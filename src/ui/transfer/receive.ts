import type { Report } from "../state/library.ts";
import type { Ui } from "../state/ui.ts";
import { classify, type Item, isFolder } from "./classify.ts";
import { type PathFile, readDrop } from "./read-files.ts";

/** Call it during the drop or paste. */
export function receiveTransfer(ui: Ui, transfer: DataTransfer): void {
  void ui.notices.guard(async () => {
    const files = await ui.notices.during(ui.t.reading, (signal) => readDrop(transfer, signal));
    if (files === "too-many") ui.notices.show({ tone: "error", text: ui.t.tooManyFiles });
    else if (files) await receive(ui, files);
  });
}

/** Installs the skills among `files`, loads a model and attaches the rest. With `asSkills` the user has said that all are skills. */
export async function receive(ui: Ui, files: PathFile[], asSkills = false): Promise<void> {
  const chat = ui.chat.value;
  const items = classify(files);
  const isAttachment = (item: Item) => !ui.installs || (item.kind === "attachment" && !asSkills);
  chat.attach(items.filter(isAttachment).flatMap((item) => item.files));
  if (items.some(isAttachment)) ui.showChat();

  const install = async (item: Item) => {
    const lone = item.files.length === 1 && !isFolder(item) ? item.files[0]?.[1] : undefined;
    if (item.kind === "model" && lone && !asSkills) return ui.useLocalModel(await ui.models.add(lone));
    const report = await ui.library.install(item.name, lone ?? Object.fromEntries(item.files));
    if (!report) return;
    const { t } = ui;
    const none = report.installed.length === 0;
    const errors = report.diagnostics.filter(({ severity }) => severity === "error");
    const action = { label: t.attachInstead, run: () => chat.attach(item.files) };
    if (none && item.kind === "archive" && !asSkills && errors[0]?.code === "no-skills") {
      const refusal = chat.attach(item.files);
      if (!refusal) ui.notices.show({ tone: "success", text: t.attachedArchive(item.name) });
    } else if (none && errors.length === 1) {
      ui.notices.show({ tone: "error", text: `${t.notInstalled(item.name)} ${errors[0]?.message}`, action });
    } else {
      announce(ui, report);
    }
  };
  for (const item of items) if (!isAttachment(item)) await ui.notices.guard(() => install(item));
}

/** Says what an install did, and keeps its errors and warnings in the Skills tab. */
export function announce(ui: Ui, report: Report): void {
  const { t } = ui;
  const { installed, diagnostics } = report;
  const errors = diagnostics.filter(({ severity }) => severity === "error").length;
  const lone = installed.length === 1 && errors === 0 ? installed[0] : undefined;
  const run = () => {
    if (lone) ui.inspected.value = lone.id;
    else ui.show("skills");
  };
  ui.library.report(report);
  ui.tab.value = "skills";
  ui.notices.show({
    tone: errors > 0 ? "error" : "success",
    text:
      installed.length > 0
        ? t.installed(
            installed.map(({ name }) => name),
            errors,
          )
        : t.notInstalled(report.name),
    action: { label: t.details, run },
  });
  if (installed.length > 0) ui.keepStorage();
}
