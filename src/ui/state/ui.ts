import { type Signal, signal } from "@preact/signals";
import type { Agent, Conversation, ConversationInfo, LocalModels } from "../../index.ts";
import type { RenderedMarkdown } from "../markdown/render.tsx";
import type { Page } from "../pages/table.ts";
import { type Language, languageOf, STRINGS, type Strings } from "../strings/index.ts";
import type { Approvals } from "./approvals.ts";
import { Chat } from "./chat.ts";
import { Library } from "./library.ts";
import { Models } from "./models.ts";
import { Notices } from "./notices.ts";
import type { Settings, Theme } from "./settings.ts";

export interface UiOptions {
  agent: Agent;
  /** Its `ask` is the agent's `approve`. */
  approvals: Approvals;
  settings: Settings;
  /** `PAGES`, or some of them. */
  pages: readonly Page[];
  /** The local models to offer, in place of the usual list. */
  localModels?: () => Promise<LocalModels>;
  /** Why nothing is being saved, if the agent fell back to memory. */
  storageError?: { code: string; message: string };
}

/** All that one mounted interface knows. Two of them share nothing. */
export class Ui {
  readonly agent: Agent;
  readonly approvals: Approvals;
  readonly storageError: UiOptions["storageError"];
  readonly notices = new Notices();
  readonly library: Library;
  readonly models: Models;
  readonly language: Signal<Language>;
  readonly theme: Signal<Theme>;
  readonly conversations = signal<ConversationInfo[]>([]);
  /** The conversations that have been shown, by id. */
  readonly chats = signal<ReadonlyMap<string, Chat>>(new Map());
  readonly chat = signal<Chat>(undefined as never);
  readonly markdown = signal<typeof RenderedMarkdown | undefined>();
  readonly tab = signal("skills");
  /** What is shown in place of the chat. */
  readonly page = signal<Page | undefined>();
  /** The panel is a column where there is room, and elsewhere a drawer. */
  readonly columnOpen = signal(true);
  readonly drawerOpen = signal(false);
  readonly sidebarOpen = signal(false);
  readonly pickerOpen = signal(false);
  /** Counts requests to put the caret in the composer. */
  readonly focusRequests = signal(0);
  readonly settings: Settings;
  readonly #pages: readonly Page[];
  #wanted: Promise<Conversation> | undefined;

  private constructor({ agent, approvals, settings, pages, localModels, storageError }: UiOptions) {
    this.agent = agent;
    this.approvals = approvals;
    this.storageError = storageError;
    this.settings = settings;
    this.#pages = pages;
    this.language = signal(languageOf([settings.get("language") ?? "", ...navigator.languages]));
    this.theme = signal(settings.get("theme") ?? "auto");
    this.library = new Library(agent, this.notices);
    this.models = new Models(agent, settings, localModels);
  }

  static async start(options: UiOptions): Promise<Ui> {
    const ui = new Ui(options);
    await ui.#show(Promise.resolve(options.agent.conversations.current));
    void ui.models.discover();
    return ui;
  }

  /** Reading it makes a component follow the language. */
  get t(): Strings {
    return STRINGS[this.language.value];
  }

  /** Whether a turn is running in any conversation. */
  get busy(): boolean {
    return [...this.chats.value.values()].some((chat) => chat.running.value);
  }

  pagesAt(place: Page["place"]): Page[] {
    return this.#pages.filter((page) => page.place === place);
  }

  /** Shows a page or a tab of the panel. Any other id shows the chat. */
  show(id: string): void {
    const page = this.#pages.find((page) => page.id === id);
    const inPanel = page?.place === "panel";
    this.page.value = inPanel ? undefined : page;
    this.sidebarOpen.value = false;
    this.drawerOpen.value = inPanel;
    if (!inPanel) return;
    this.tab.value = id;
    this.columnOpen.value = true;
  }

  /** Closes whatever hides the conversation. */
  showChat(): void {
    this.show("");
  }

  /** Stops every turn, install and download that this interface started. The agent is its owner's to dispose. */
  dispose(): void {
    for (const chat of this.chats.value.values()) chat.stop();
    this.approvals.denyAll();
    this.models.loading.value?.cancel();
    this.library.dispose();
  }

  setLanguage(language: Language): void {
    this.language.value = language;
    this.settings.set("language", language);
  }

  setTheme(theme: Theme): void {
    this.theme.value = theme;
    this.settings.set("theme", theme);
  }

  /** Sends the draft, or retries the last turn. With no model it opens the picker, and the draft waits. */
  async run(action: "send" | "resume"): Promise<void> {
    const chat = this.chat.value;
    if (this.models.loading.value) return;
    void this.#loadMarkdown();
    if (this.models.active.value) await chat[action]();
    else this.pickerOpen.value = true;
  }

  /** Starts the draft with `/name`, in place of any other skill's. */
  useSkill(name: string, fallback = ""): void {
    const { draft } = this.chat.value;
    draft.value = `/${name} ${draft.value.replace(/^\/[^\s/]+(\s|$)/, "") || fallback}`;
    this.showChat();
    this.focusRequests.value++;
  }

  async newChat(): Promise<void> {
    this.showChat();
    const blank = [...this.chats.value.values()].find(
      (chat) => chat.empty.value && !chat.running.value && !chat.conversation.title,
    );
    const { conversations } = this.agent;
    await this.notices.guard(() =>
      this.#show(blank ? conversations.open(blank.conversation.id) : conversations.create()),
    );
    this.focusRequests.value++;
  }

  openChat(id: string): Promise<void> {
    this.showChat();
    return this.notices.guard(() => this.#show(this.agent.conversations.open(id)));
  }

  renameChat(id: string, title: string): Promise<void> {
    return this.notices.guard(async () => {
      const { conversations } = this.agent;
      const shown = this.chat.value.conversation.id;
      await (await conversations.open(id)).rename(title);
      await this.#show(conversations.open(shown));
    });
  }

  removeChat(id: string): Promise<void> {
    return this.notices.guard(async () => {
      await this.agent.conversations.remove(id);
      this.chats.value = new Map([...this.chats.value].filter(([other]) => other !== id));
      await this.#show(Promise.resolve(this.agent.conversations.current));
      this.focusRequests.value++;
    });
  }

  async #show(wanted: Promise<Conversation>): Promise<void> {
    this.#wanted = wanted;
    const conversation = await wanted;
    const host = { notices: this.notices, onActivity: () => this.#onActivity() };
    const opened = this.chats.value.get(conversation.id) ?? (await Chat.open(conversation, host));
    if (!opened.empty.value) await this.#loadMarkdown();
    // A later click wins over a slower, earlier one.
    if (this.#wanted !== wanted) return;
    this.chats.value = new Map(this.chats.value).set(conversation.id, opened);
    this.chat.value = opened;
    await this.#listConversations();
  }

  #onActivity(): void {
    if (!this.busy) this.approvals.denyAll();
    void this.#listConversations();
  }

  #listConversations(): Promise<void> {
    return this.notices.guard(async () => {
      const list = await this.agent.conversations.list();
      // The title is saved just after the first message is reported.
      const firstWords = (id: string) =>
        this.chats.value.get(id)?.transcript.turns.value[0]?.user?.text ?? "";
      this.conversations.value = list.map((info) => ({ ...info, title: info.title || firstWords(info.id) }));
    });
  }

  #loadMarkdown(): Promise<void> {
    return this.notices.guard(async () => {
      this.markdown.value ??= (await import("../markdown/render.tsx")).RenderedMarkdown;
    });
  }
}
