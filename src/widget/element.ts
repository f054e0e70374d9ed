/** The part of the widget that every visitor downloads. All else is behind `import("./session.tsx")`. */
import { messageOf, SkilltabError } from "../core/errors.ts";
import type { Agent, FileData } from "../index.ts";
import { type Chrome, drawChrome } from "./chrome.ts";
import type { Session } from "./session.tsx";
import type { SkillTabAttributes, SkillTabDetails, SkillTabOptions, TurnResult } from "./types.ts";

const FLAGS = ["launcher", "open", "allowInstall"] as const;
const TEXTS = [
  "provider",
  "baseUrl",
  "instructions",
  "greeting",
  "heading",
  "theme",
  "storage",
  "approvals",
] as const;
const OPTIONS = [
  "skills",
  "model",
  "tools",
  "mcp",
  "fetch",
  "approve",
  "secrets",
  "limits",
  "sandbox",
] as const;

const attributeOf = (property: string) => property.replace(/[A-Z]/, (letter) => `-${letter.toLowerCase()}`);

/** The accessors are made from the lists above. On a server there is no element to extend. */
const Base = (globalThis.HTMLElement ?? Object) as new () => HTMLElement &
  SkillTabAttributes &
  SkillTabOptions;

export type Files = Iterable<File> | Record<string, FileData>;

/** `<skill-tab>`. See docs/widget.md. */
export class SkillTab extends Base {
  static readonly observedAttributes: string[] = [...FLAGS, ...TEXTS, "skills", "model", "lang"].map(
    attributeOf,
  );

  static {
    const define = (
      name: string,
      get: (element: SkillTab) => unknown,
      set: (element: SkillTab, value: unknown) => void,
    ) =>
      Object.defineProperty(SkillTab.prototype, name, {
        get() {
          return get(this);
        },
        set(value) {
          set(this, value);
        },
      });
    for (const name of FLAGS) {
      const attribute = attributeOf(name);
      // Frameworks pass a bare attribute as an empty string.
      define(
        name,
        (element) => element.hasAttribute(attribute),
        (element, value) => element.toggleAttribute(attribute, value === "" || Boolean(value)),
      );
    }
    for (const name of TEXTS) {
      const attribute = attributeOf(name);
      define(
        name,
        (element) => element.getAttribute(attribute),
        (element, value) =>
          value == null ? element.removeAttribute(attribute) : element.setAttribute(attribute, String(value)),
      );
    }
    for (const name of OPTIONS) {
      define(
        name,
        (element) => element.#options[name],
        (element, value) => element.#setOption(name, value),
      );
    }
  }

  readonly #options: Record<string, unknown> = {};
  readonly #chrome: Chrome = drawChrome(this, () => this.#wake());
  readonly #sight = new IntersectionObserver((entries) => {
    if (entries.some((entry) => entry.isIntersecting)) this.#wake();
  });
  #session: Promise<Session> | undefined;
  #life: AbortController | undefined;
  #updating = false;

  connectedCallback(): void {
    // What the page set before this class was defined hides the accessors.
    for (const name of [...FLAGS, ...TEXTS, ...OPTIONS]) {
      if (!Object.hasOwn(this, name)) continue;
      const value = this[name];
      Reflect.deleteProperty(this, name);
      Reflect.set(this, name, value);
    }
    this.#chrome.update();
    this.#sight.observe(this.#chrome.panel);
  }

  disconnectedCallback(): void {
    this.#sight.disconnect();
    // An element that is only being moved is back by then.
    queueMicrotask(() => {
      if (this.isConnected) return;
      this.#life?.abort(new SkilltabError("disposed", "This <skill-tab> was removed from the page."));
      this.#session = undefined;
    });
  }

  attributeChangedCallback(name: string, before: string | null, value: string | null): void {
    if (before === value) return;
    if (name === "skills" || name === "model") this.#options[name] = value ?? undefined;
    this.#chrome.update();
    if (name !== "open") this.#update();
    else if ((before === null) !== (value === null))
      this.#emit(this.open ? "skilltab-open" : "skilltab-close", null);
  }

  /** Opens the launcher's panel and puts the caret in it. */
  show(): void {
    this.open = true;
    this.#start().then(
      (session) => session.focus(),
      () => {},
    );
  }

  hide(): void {
    const focused = this.matches(":focus-within");
    this.open = false;
    if (focused) this.#chrome.launcher.focus();
  }

  /** Sends a message as the visitor, after any turn that is running. A failed turn resolves too, with its `error`. */
  async send(text: string, { files = [] }: { files?: Files } = {}): Promise<TurnResult> {
    return (await this.#start()).send(text, files);
  }

  /** Adds files to the message that the visitor is writing. */
  async attach(files: Files): Promise<void> {
    await (await this.#start()).attach(files);
  }

  /** The conversation's files. A file's `name` is its path in the workspace. */
  async getFiles(): Promise<File[]> {
    return (await this.#start()).getFiles();
  }

  async newConversation(): Promise<void> {
    await (await this.#start()).newConversation();
  }

  /** Stops the running turn. */
  stop(): void {
    this.#session?.then(
      (session) => session.stop(),
      () => {},
    );
  }

  /** The headless agent behind the widget. Each `skilltab-ready` event brings a new one. */
  async getAgent(): Promise<Agent> {
    return (await this.#start()).getAgent();
  }

  #setOption(name: string, value: unknown): void {
    this.#options[name] = value ?? undefined;
    this.#update();
  }

  /** Changes that are made together count as one. */
  #update(): void {
    if (this.#updating) return;
    this.#updating = true;
    queueMicrotask(() => {
      this.#updating = false;
      this.#session?.then(
        (session) => session.update(),
        () => {},
      );
    });
  }

  /** A failure is shown in the panel and sent as an event. */
  #wake(): void {
    this.#start().then(
      (session) => session.update(),
      () => {},
    );
  }

  async #start(): Promise<Session> {
    if (!this.isConnected)
      throw new SkilltabError("not-connected", "Add this <skill-tab> to the page first.");
    this.#session ??= this.#load();
    return this.#session;
  }

  async #load(): Promise<Session> {
    this.#life = new AbortController();
    const { signal } = this.#life;
    this.#chrome.wait();
    const fail = (error: unknown) => {
      if (signal.aborted) return;
      this.#chrome.fail(messageOf(error));
      this.#report(error);
    };
    try {
      const { Session } = await import("./session.tsx").catch((cause) => {
        const { origin } = new URL(import.meta.url);
        const message = `Skilltab could not load its code from ${origin}. Check the connection, and that this page's script-src allows it.`;
        throw new SkilltabError("load-failed", message, { cause });
      });
      return new Session({
        element: this,
        chrome: this.#chrome,
        signal,
        emit: (name, detail) => this.#emit(name, detail),
        report: (error) => this.#report(error),
        fail,
      });
    } catch (error) {
      if (!signal.aborted) this.#session = undefined;
      fail(error);
      throw error;
    }
  }

  #report(error: unknown): void {
    const { code = "failed" } = Object(error);
    const message = messageOf(error);
    console.error(`<skill-tab>: ${message}`);
    this.#emit("skilltab-error", { code, message });
  }

  #emit<Name extends keyof SkillTabDetails>(name: Name, detail: SkillTabDetails[Name]): void {
    this.dispatchEvent(new CustomEvent(name, { detail, bubbles: true, composed: true }));
  }
}
