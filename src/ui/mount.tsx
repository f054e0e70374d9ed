import { type ComponentChildren, render } from "preact";
import { MountContext } from "./context.ts";
import { Shell } from "./shell.tsx";
import type { Ui } from "./state/ui.ts";
import base from "./styles/base.css?inline";
import cards from "./styles/cards.css?inline";
import chat from "./styles/chat.css?inline";
import composer from "./styles/composer.css?inline";
import controls from "./styles/controls.css?inline";
import dialogs from "./styles/dialogs.css?inline";
import layout from "./styles/layout.css?inline";
import panels from "./styles/panels.css?inline";
import prose from "./styles/prose.css?inline";

export interface MountOptions {
  /** Whether to offer the list of conversations, and with it the main pages and Settings. */
  sidebar?: boolean;
  /** Comes after all other styles, also those that load later. */
  css?: string;
  /** More buttons for the end of the chat's header. */
  actions?: ComponentChildren;
}

/** Draws `ui` in the open shadow root of `host`, filling it. The returned function empties it again. */
export function mount(
  host: HTMLElement,
  ui: Ui,
  { sidebar = true, css = "", actions }: MountOptions = {},
): () => void {
  const root = host.shadowRoot ?? host.attachShadow({ mode: "open" });
  const sheetOf = (text: string) => {
    const sheet = new CSSStyleSheet();
    // `rem` is the page's, even in a shadow root. `--rem` lets a widget have its own.
    sheet.replaceSync(text.replace(/([\d.]+)rem\b/g, "calc($1 * var(--rem, 1rem))"));
    return sheet;
  };
  const last = sheetOf(css);
  const adopted = new Set<string>();
  const adopt = (text: string) => {
    if (adopted.has(text)) return;
    adopted.add(text);
    // CodeMirror adds a sheet of its own, which must stay.
    const earlier = root.adoptedStyleSheets.filter((sheet) => sheet !== last);
    root.adoptedStyleSheets = [...earlier, sheetOf(text), last];
  };
  adopt([base, controls, layout, chat, cards, composer, prose, panels, dialogs].join("\n"));
  render(
    <MountContext.Provider value={{ ui, adopt }}>
      <Shell host={host} sidebar={sidebar} actions={actions} />
    </MountContext.Provider>,
    root,
  );
  return () => {
    render(null, root);
    root.adoptedStyleSheets = [];
  };
}
