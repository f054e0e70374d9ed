import { computed, type Signal, signal } from "@preact/signals";
import {
  type Agent,
  type AgentEvent,
  type Conversation,
  type ConversationInfo,
  DEFAULT_LIMITS,
  formatBytes,
  type Limits,
  type LocalModel,
  type LocalModels,
  type SandboxSettings,
} from "../../index.ts";
import type { Page } from "../pages/table.ts";
import { type Language, languageOf, STRINGS, type Strings } from "../strings/index.ts";
import type { Approvals } from "./approvals.ts";
import { type Attachments, Chat } from "./chat.ts";
import type { Folder, Place } from "./folder.ts";
import { Library } from "./library.ts";
import { rememberMcpKeys } from "./mcp-keys.ts";
import { Models } from "./models.ts";
import { Notices } from "./notices.ts";
import { Outlets } from "./outlets.ts";
import { Secrets } from "./secrets.ts";
import type { NetworkSettings, Settings, Theme } from "./settings.ts";
import type { Turn } from "./transcript.ts";
import { Undone } from "./undone.ts";

/** A command that shows what a bundled skill does, with no model. */
export interface Sample {
  skill: string;
  line: string;
  /** What it does, as a user would ask for it. */
  request: Record<Language, string>;
}

const ELSEWHERE_MS = 250;

export interface UiOptions {
  agent: Agent;
  /** Its `ask` is the agent's `approve`. */
  approvals: Approvals;
  settings: Settings;
  /** `PAGES`, or some of them. */
  pages: readonly Page[];
  /** The local models to offer, in place of the usual list. */
  localModels?: () => Promise<LocalModels>;
  /** What the agent was created with, which the user's mirrors and relay override. */
  sandbox?: SandboxSettings;
  /** What the agent was created with. */
  limits?: Partial<Limits>;
  samples?: readonly Sample[];
  /** `false` takes every dropped or pasted file as an attachment, never as a skill. */
  installs?: boolean;
  /** Sees each event of a turn that this interface runs. */
  onEvent?(event: AgentEvent, conversation: Conversation): void;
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
  readonly outlets: Outlets;
  readonly secrets: Secrets;
  readonly samples: readonly Sample[];
  readonly language: Signal<Language>;
  readonly theme: Signal<Theme>;
  readonly conversations = signal<ConversationInfo[]>([]);
  /** The conversations that have been shown, by id. */
  readonly chats = signal<ReadonlyMap<string, Chat>>(new Map());
  readonly chat = signal<Chat>(undefined as never);
  readonly tab = signal("skills");
  /** What is shown in place of the chat. */
  readonly page = signal<Page | undefined>();
  /** The panel is a column where there is room, and elsewhere a drawer. */
  readonly columnOpen = signal(true);
  readonly drawerOpen = signal(false);
  readonly sidebarOpen = signal(false);
  /** The model picker, and the side that it opens on. */
  readonly picker = signal<"any" | "onDevice" | "remote" | undefined>();
  readonly previewed = signal<Place | undefined>();
  /** The id of the skill whose details are open. */
  readonly inspected = signal<string | undefined>();
  /** The turn that the trace shows, if not the latest. */
  readonly traced = signal<Turn | undefined>();
  /** Counts requests to put the caret in the composer. */
  readonly focusRequests = signal(0);
  readonly settings: Settings;
  readonly installs: boolean;
  /** Shown in place of the conversation's title. */
  readonly heading = signal<string | null>(null);
  /** Replaces some of the strings. */
  readonly wording = signal<Partial<Strings>>({});
  readonly #strings = computed(() => ({ ...STRINGS[this.language.value], ...this.wording.value }));
  readonly #options: UiOptions;
  readonly #undone: Undone;
  readonly #stale = new Set<Chat>();
  readonly #life = new AbortController();
  #wanted: Promise<Conversation> | undefined;

  private constructor(options: UiOptions) {
    const { agent, approvals, settings, installs = true, samples = [], localModels, storageError } = options;
    this.#options = options;
    this.agent = agent;
    this.approvals = approvals;
    this.storageError = storageError;
    this.settings = settings;
    this.installs = installs;
    this.language = signal(languageOf([settings.get("language") ?? "", ...navigator.languages]));
    this.theme = signal(settings.get("theme") ?? "auto");
    this.library = new Library(agent, this.notices, () => this.t);
    this.models = new Models(agent, settings, localModels);
    this.outlets = new Outlets(agent, approvals, this.models);
    this.secrets = new Secrets(agent, this.library, settings);
    rememberMcpKeys(agent.mcp, settings, this.#life.signal);
    this.#undone = new Undone(settings);
    this.samples = samples;
    this.outlets.relay.value = options.sandbox?.relay;
    const network = settings.get("network");
    if (network) this.setNetwork(network);
  }

  static async start(options: UiOptions): Promise<Ui> {
    const ui = new Ui(options);
    await Promise.all([ui.#show(Promise.resolve(options.agent.conversations.current)), ui.#listGrants()]);
    ui.#followOtherTabs();
    void ui.models.discover();
    return ui;
  }

  /** Reading it makes a component follow the language. */
  get t(): Strings {
    return this.#strings.value;
  }

  /** Whether a turn is running in any conversation. */
  get busy(): boolean {
    return [...this.chats.value.values()].some((chat) => chat.running.value);
  }

  pagesAt(place: Page["place"]): Page[] {
    return this.#options.pages.filter((page) => page.place === place);
  }

  /** Shows a page or a tab of the panel. Any other id shows the chat. */
  show(id: string): void {
    const page = this.#options.pages.find((page) => page.id === id);
    const inPanel = page?.place === "panel";
    this.page.value = inPanel ? undefined : page;
    this.sidebarOpen.value = false;
    this.inspected.value = undefined;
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
    for (const job of this.notices.jobs.value) job.cancel();
    this.library.dispose();
    this.secrets.dispose();
    this.#life.abort();
  }

  setLanguage(language: Language): void {
    this.language.value = language;
    this.settings.set("language", language);
  }

  setTheme(theme: Theme): void {
    this.theme.value = theme;
    this.settings.set("theme", theme);
  }

  /** An empty field means the host's setting. */
  setNetwork(network: NetworkSettings): void {
    const given = Object.entries(network).map(([name, url]) => [
      name,
      url || this.#options.sandbox?.[name as keyof NetworkSettings],
    ]);
    const sandbox: SandboxSettings = Object.fromEntries(given);
    this.agent.configure({ sandbox });
    this.settings.set("network", network);
    this.outlets.relay.value = sandbox.relay;
  }

  /** After a failure the picker is open, with the reason. */
  async useLocalModel(model: LocalModel): Promise<boolean> {
    const ready = await this.models.useLocal(model);
    if (this.models.loadError.value) this.picker.value = "onDevice";
    if (ready) this.keepStorage();
    return ready;
  }

  /** Asks the browser, once there is something to lose, not to evict it. Firefox shows a prompt, so only once. */
  keepStorage(): void {
    if (this.storageError || this.settings.get("askedToPersist")) return;
    this.settings.set("askedToPersist", true);
    void this.notices.guard(() => this.agent.storage.persist());
  }

  preview(folder: Folder, path: string): void {
    this.previewed.value = { folder, path };
  }

  /** Starts a turn, and says whether it did. With no model it opens the picker instead. */
  withModel(start: (chat: Chat) => Promise<void>): boolean {
    if (this.models.loading.value) return false;
    const [chat, model] = [this.chat.value, this.models.active.value];
    if (model) this.outlets.during(chat.conversation.id, model, start(chat));
    else this.picker.value = "any";
    return Boolean(model);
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
    // The sidebar lists no blank conversation, so this is the way back to one that holds a draft.
    const blank = this.conversations.value.find(({ id, title }) => {
      const chat = this.chats.value.get(id);
      return !title && (chat ? chat.empty.value && !chat.running.value : this.settings.get(`unsent:${id}`));
    });
    const { conversations } = this.agent;
    await this.notices.guard(() => this.#show(blank ? conversations.open(blank.id) : conversations.create()));
    this.focusRequests.value++;
  }

  openChat(id: string): Promise<void> {
    this.showChat();
    return this.notices.guard(() => this.#show(this.agent.conversations.open(id)));
  }

  importChat(file: Blob): Promise<void> {
    this.showChat();
    return this.notices.guard(() => this.#show(this.agent.conversations.import(file)));
  }

  /** Uses a conversation that need not be the one on screen. */
  withConversation(id: string, use: (conversation: Conversation) => Promise<unknown>): Promise<void> {
    return this.notices.guard(async () => {
      const { conversations } = this.agent;
      await use(await conversations.open(id)).finally(() =>
        this.#show(conversations.open(this.chat.value.conversation.id)),
      );
    });
  }

  removeChat(id: string): Promise<void> {
    return this.notices.guard(async () => {
      await this.agent.conversations.remove(id);
      this.settings.set(`unsent:${id}`, undefined);
      this.chats.value = new Map([...this.chats.value].filter(([other]) => other !== id));
      await this.#show(Promise.resolve(this.agent.conversations.current));
      this.focusRequests.value++;
    });
  }

  async #show(wanted: Promise<Conversation>): Promise<void> {
    this.#wanted = wanted;
    const conversation = await wanted;
    const host = {
      notices: this.notices,
      undone: this.#undone,
      settings: this.settings,
      refusalOf: (attachments: Attachments) => this.#refusalOf(attachments),
      onEvent: this.#options.onEvent,
      onActivity: () => this.#onActivity(),
    };
    const opened = this.chats.value.get(conversation.id) ?? (await Chat.open(conversation, host));
    if (this.#stale.delete(opened)) await opened.reload();
    // A later click wins over a slower, earlier one.
    if (this.#wanted !== wanted) return;
    this.chats.value = new Map(this.chats.value).set(conversation.id, opened);
    this.chat.value = opened;
    await this.#listConversations();
  }

  #refusalOf(attachments: Attachments): string | undefined {
    const { workspaceFiles = DEFAULT_LIMITS.workspaceFiles, workspaceBytes = DEFAULT_LIMITS.workspaceBytes } =
      this.#options.limits ?? {};
    const bytes = [...attachments.values()].reduce((sum, { size }) => sum + size, 0);
    const { attachesTooMuch, fileCount } = this.t;
    if (attachments.size > workspaceFiles)
      return attachesTooMuch(fileCount(attachments.size), fileCount(workspaceFiles));
    return bytes > workspaceBytes
      ? attachesTooMuch(formatBytes(bytes), formatBytes(workspaceBytes))
      : undefined;
  }

  #onActivity(): void {
    if (!this.busy) this.approvals.denyAll();
    void this.#listConversations();
    void this.#listGrants();
    if (!this.chat.value.empty.value) this.keepStorage();
  }

  #listGrants(): Promise<void> {
    return this.notices.guard(() => this.outlets.refresh());
  }

  #followOtherTabs(): void {
    const { signal } = this.#life;
    let due = false;
    const catchUp = async () => {
      due = false;
      if (signal.aborted) return;
      await Promise.all([this.#listConversations(), this.#listGrants()]);
      const shown = this.chat.value;
      const listed = new Set(this.conversations.value.map(({ id }) => id));
      for (const chat of this.chats.value.values()) if (chat !== shown) this.#stale.add(chat);
      this.chats.value = new Map(
        [...this.chats.value].filter(([id, chat]) => listed.has(id) || chat.running.value),
      );
      if (shown.running.value) return;
      if (listed.has(shown.conversation.id)) {
        await shown.reload();
        return;
      }
      this.notices.show({ tone: "error", text: this.t.deletedElsewhere });
      await this.#show(this.agent.conversations.create());
      this.chat.value.takeDraft(shown);
      shown.draft.value = "";
    };
    const stop = this.agent.conversations.onChangeElsewhere(() => {
      if (!due) setTimeout(() => this.notices.guard(catchUp), ELSEWHERE_MS);
      due = true;
    });
    signal.addEventListener("abort", stop);
    addEventListener("focus", () => this.#listGrants(), { signal });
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
}
