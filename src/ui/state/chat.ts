import { batch, computed, signal } from "@preact/signals";
import type { AgentEvent, Conversation, FileInfo, SendOptions } from "../../index.ts";
import { saveFile } from "../transfer/save-file.ts";
import { type Folder, freeName } from "./folder.ts";
import type { Notices } from "./notices.ts";
import type { Settings } from "./settings.ts";
import { type ToolPart, Transcript, type Turn } from "./transcript.ts";
import type { Undone } from "./undone.ts";

/** Files by their path in the workspace. */
export type Attachments = ReadonlyMap<string, File>;

type Command = NonNullable<SendOptions["command"]>;

/** A longer draft would take the room of the other settings. */
const MOST_KEPT_CHARS = 200_000;

interface ChatHost {
  notices: Notices;
  settings: Settings;
  /** Why one message cannot have these attachments, if it cannot. */
  refusalOf(attachments: Attachments): string | undefined;
  undone: Undone;
  /** A turn began or ended, so the title or the order of conversations may have changed. */
  onActivity(): void;
  onEvent?(event: AgentEvent, conversation: Conversation): void;
}

/** One conversation on screen. Its turn goes on while another conversation is shown. */
export class Chat implements Folder {
  readonly conversation: Conversation;
  readonly transcript = new Transcript();
  readonly draft = signal("");
  readonly attachments = signal<Attachments>(new Map());
  /** How many attachments of the message that was sent are still being stored. */
  readonly storing = signal(0);
  readonly files = signal<FileInfo[]>([]);
  readonly sizes = computed(() => new Map(this.files.value.map(({ path, size }) => [path, size])));
  readonly #turn = signal<AbortController | undefined>();
  readonly running = computed(() => this.#turn.value !== undefined);
  readonly empty = computed(() => this.transcript.turns.value.length === 0);
  readonly #host: ChatHost;
  /** Counts the times that files may have changed. */
  readonly #revision = signal(0);
  readonly #changedAt = new Map<string, number>();
  #allChangedAt = 0;

  private constructor(conversation: Conversation, host: ChatHost) {
    this.conversation = conversation;
    this.#host = host;
    const key = `unsent:${conversation.id}` as const;
    this.draft.value = host.settings.get(key) ?? "";
    this.draft.subscribe((text) =>
      host.settings.set(key, (text.length <= MOST_KEPT_CHARS && text) || undefined),
    );
  }

  static async open(conversation: Conversation, host: ChatHost): Promise<Chat> {
    const chat = new Chat(conversation, host);
    await chat.reload();
    return chat;
  }

  /** Whether a reload would lose some of the message that is being written. */
  get isUnsaved(): boolean {
    return this.attachments.value.size > 0 || this.draft.value.length > MOST_KEPT_CHARS;
  }

  /** Shows what is stored, which another tab may have changed. */
  async reload(): Promise<void> {
    const before = this.transcript.turns.value;
    const [events] = await Promise.all([this.conversation.events(), this.#listFiles()]);
    if (!this.running.value && before === this.transcript.turns.value) this.transcript.replace(events);
  }

  has(path: string): boolean {
    return this.sizes.value.has(path);
  }

  read(path: string): Promise<Uint8Array<ArrayBuffer>> {
    return this.conversation.files.read(path);
  }

  version(path: string): string {
    return this.#revision.value > 0 ? `${this.#allChangedAt} ${this.#changedAt.get(path)}` : "";
  }

  /** A file whose name is taken by another attachment gets a number, so that neither is lost. Past a limit none is added, and it gives the reason. */
  attach(files: Iterable<readonly [path: string, file: File]>): string | undefined {
    const all = new Map(this.attachments.value);
    for (const [path, file] of files) {
      const differs = (other?: File) =>
        Boolean(other && (other.size !== file.size || other.lastModified !== file.lastModified));
      all.set(
        freeName(path, (name) => differs(all.get(name))),
        file,
      );
    }
    const refusal = this.#host.refusalOf(all);
    if (refusal) this.#host.notices.show({ tone: "error", text: refusal });
    else this.attachments.value = all;
    return refusal;
  }

  takeDraft({ draft, attachments }: Chat): void {
    this.draft.value = draft.value;
    this.attach(attachments.value);
  }

  detach(paths: string[]): void {
    const all = new Map(this.attachments.value);
    for (const path of paths) all.delete(path);
    this.attachments.value = all;
  }

  /** Sends the draft. Text or files that the conversation does not accept return to the composer. */
  async send(): Promise<void> {
    if (this.running.value) return;
    const text = this.draft.value;
    const attachments = this.attachments.value;
    this.draft.value = "";
    this.attachments.value = new Map();
    await this.#send(text, attachments);
  }

  /** Replaces the turn, and deletes those after it. Its attachments go along as they now are. */
  resend(turn: Turn, text = turn.user?.text ?? ""): Promise<void> {
    return this.#host.notices.guard(async () => {
      const paths = (turn.user?.files ?? []).map(({ path }) => path).filter((path) => this.has(path));
      const files = await Promise.all(
        paths.map(async (path) => [path, new File([await this.read(path)], path)] as const),
      );
      // The number must be the one in the store, where another tab may have added or removed turns.
      const asked = (await this.conversation.events()).filter((event) => event.type === "user");
      const index = asked.findLastIndex(
        ({ time, text }) => time === turn.user?.time && text === turn.user.text,
      );
      const at = this.transcript.turns.value.indexOf(turn);
      if (this.running.value || at < 0) return;
      await this.#send(text, new Map(files), undefined, async () => {
        await this.conversation.rewind(index);
        this.transcript.turns.value = this.transcript.turns.value.slice(0, at);
      });
    });
  }

  /** Runs a command as a turn of its own, with no model. */
  async runCommand(
    text: string,
    { line, skill }: Command,
    attachments: Attachments = new Map(),
  ): Promise<void> {
    if (!this.running.value) await this.#send(text, attachments, { line, skill });
  }

  async #send(
    text: string,
    attachments: Attachments,
    command?: Command,
    before?: () => Promise<void>,
  ): Promise<void> {
    const files = Object.fromEntries(attachments);
    const { conversation } = this;
    const known = new Set(this.transcript.turns.value);
    this.storing.value = attachments.size;
    await this.#run(async function* (signal) {
      await before?.();
      yield* conversation.send(text.trim(), { files, signal, command });
    }, false);
    const accepted = this.transcript.turns.value.find((turn) => !known.has(turn))?.user;
    if (!accepted && !command) this.draft.value = [text, this.draft.value].filter(Boolean).join("\n");
    if (!accepted?.files.length) this.attach(attachments);
  }

  isUndone({ result }: ToolPart): boolean {
    return this.#host.undone.has(result.value?.changeId ?? "");
  }

  /** Takes back the call's changes to the files, or makes them again. */
  toggleChange({ result }: ToolPart): Promise<void> {
    return this.#host.notices.guard(async () => {
      await this.#host.undone.toggle(result.value?.changeId ?? "", (id) => this.conversation.undo(id));
      await this.#listFiles();
    });
  }

  async resume(): Promise<void> {
    if (this.running.value) return;
    this.transcript.turns.value.at(-1)?.reopen();
    await this.#run((signal) => this.conversation.resume({ signal }), true);
  }

  stop(): void {
    this.#turn.value?.abort();
  }

  download(path: string): Promise<void> {
    return this.#host.notices.guard(async () => saveFile(path, await this.read(path)));
  }

  removeFile(path: string): Promise<void> {
    return this.#host.notices.guard(async () => {
      await this.conversation.files.remove(path);
      await this.#listFiles();
    });
  }

  /** Without `changed`, any file may have. */
  async #listFiles(changed?: string[]): Promise<void> {
    const files = await this.conversation.files.list();
    const revision = this.#revision.value + 1;
    for (const path of changed ?? []) this.#changedAt.set(path, revision);
    if (!changed) this.#allChangedAt = revision;
    batch(() => {
      this.files.value = files;
      this.#revision.value = revision;
    });
  }

  /** Until the message is `logged` there is no turn on screen to show an error in. */
  async #run(start: (signal: AbortSignal) => AsyncIterable<AgentEvent>, logged: boolean): Promise<void> {
    const { notices, onActivity } = this.#host;
    const controller = new AbortController();
    this.#turn.value = controller;
    const waiting: AgentEvent[] = [];
    const flush = () => this.transcript.add(waiting.splice(0));
    await notices.guard(async () => {
      for await (const event of start(controller.signal)) {
        this.#host.onEvent?.(event, this.conversation);
        logged ||= event.type === "user";
        if (!logged) {
          if (event.type === "error") notices.show({ tone: "error", text: event.message });
          continue;
        }
        waiting.push(event);
        // Deltas can come much faster than frames.
        if (event.type !== "text" && event.type !== "reasoning") flush();
        else if (waiting.length === 1) requestAnimationFrame(flush);
        if (event.type === "user") {
          this.storing.value = 0;
          onActivity();
          if (event.files.length > 0) void notices.guard(() => this.#listFiles([]));
        }
        if (event.type === "tool-result") void notices.guard(() => this.#listFiles(event.changed ?? []));
      }
    });
    batch(() => {
      const last = this.transcript.turns.value.at(-1);
      flush();
      if (last && !last.done.value) last.add({ type: "done", reason: "interrupted" });
      this.storing.value = 0;
      this.#turn.value = undefined;
    });
    onActivity();
  }
}
