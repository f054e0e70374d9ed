import { render } from "preact";
import { UiContext } from "./context.ts";
import { Shell } from "./shell.tsx";
import type { Ui } from "./state/ui.ts";
import base from "./styles/base.css?inline";
import chat from "./styles/chat.css?inline";
import dialogs from "./styles/dialogs.css?inline";
import layout from "./styles/layout.css?inline";
import panels from "./styles/panels.css?inline";
import prose from "./styles/prose.css?inline";

/** Draws `ui` in a shadow root of `host`, filling it. */
export function mount(host: HTMLElement, ui: Ui): void {
  const root = host.attachShadow({ mode: "open" });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync([base, layout, chat, prose, panels, dialogs].join("\n"));
  root.adoptedStyleSheets = [sheet];
  render(
    <UiContext.Provider value={ui}>
      <Shell host={host} />
    </UiContext.Provider>,
    root,
  );
}
