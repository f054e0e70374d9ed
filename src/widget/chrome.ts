/** The launcher and the box around the chat. No markup is parsed, so no policy of the page stands in the way. */
import css from "./chrome.css?inline";
import type { SkillTab } from "./element.ts";

const PARTS = "header, greeting, suggestions, messages, question, answer, composer";
const WORDS = {
  en: { assistant: "Assistant", loading: "Loading…", retry: "Try again" },
  zh: { assistant: "助手", loading: "正在加载…", retry: "重试" },
};
const BUBBLE = "M5 4h14a2 2 0 0 1 2 2v9a2 2 0 0 1-2 2h-7l-5 4v-4H5a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2z";
const CHEVRON = "m6 9 6 6 6-6";

export interface Chrome {
  panel: HTMLElement;
  launcher: HTMLElement;
  /** Where the chat is mounted. */
  stage: HTMLElement;
  /** Follows the element's attributes. */
  update(): void;
  wait(): void;
  fail(message: string): void;
  showChat(): void;
}

/** The nearest `lang`, else the browser's languages. */
export function languagesOf(element: Element): readonly string[] {
  const lang = element.closest("[lang]")?.getAttribute("lang") || document.documentElement.lang;
  return lang ? [lang, ...navigator.languages] : navigator.languages;
}

function make(tag: string, attributes: Record<string, string>, ...children: Node[]): HTMLElement {
  const isSvg = tag === "svg" || tag === "path";
  const node = isSvg
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node as HTMLElement;
}

export function drawChrome(element: SkillTab, onRetry: () => void): Chrome {
  const root = element.attachShadow({ mode: "open" });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  root.adoptedStyleSheets = [sheet];

  const path = make("path", {});
  const icon = make("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, path);
  const launcher = make(
    "button",
    { type: "button", part: "launcher", "aria-controls": "panel" },
    make("slot", { name: "launcher" }, icon),
  );
  const message = make("p", { role: "status" });
  const retry = make("button", { type: "button" });
  const status = make("div", { class: "status" }, message, retry);
  const stage = make("div", { class: "stage", exportparts: PARTS });
  const panel = make("section", { id: "panel", part: "panel" }, stage, status);
  root.append(make("div", { class: "reset" }, launcher, panel));

  launcher.onclick = () => (element.open ? element.hide() : element.show());
  retry.onclick = onRetry;
  // The page sees no text field here, so its shortcuts would fire as the visitor types.
  for (const type of ["keydown", "keypress", "keyup"])
    panel.addEventListener(type, (event) => event.stopPropagation());
  // Before the chat sees the key: there, Escape first stops a turn or closes a dialog or a list.
  panel.addEventListener(
    "keydown",
    (event) => {
      if (event.key !== "Escape" || event.isComposing || !element.launcher) return;
      const layer = "dialog[open], :popover-open, .completion, .composer.editing, .send .icon-stop";
      if (!stage.shadowRoot?.querySelector(layer)) element.hide();
    },
    { capture: true },
  );

  const words = () =>
    /^zh/i.test(languagesOf(element).find((tag) => /^(en|zh)\b/i.test(tag)) ?? "") ? WORDS.zh : WORDS.en;
  const say = (text: string, failed: boolean) => {
    status.hidden = false;
    retry.hidden = !failed;
    retry.textContent = words().retry;
    message.textContent = text;
  };
  retry.hidden = true;
  return {
    panel,
    launcher,
    stage,
    update() {
      const open = element.hasAttribute("open");
      launcher.ariaLabel = panel.ariaLabel = element.getAttribute("heading") || words().assistant;
      launcher.ariaExpanded = String(open);
      path.setAttribute("d", open ? CHEVRON : BUBBLE);
    },
    wait: () => say(words().loading, false),
    fail: (text) => say(text, true),
    showChat: () => (status.hidden = true),
  };
}
