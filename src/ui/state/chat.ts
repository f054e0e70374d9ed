import { batch, computed, signal } from "@preact/signals";
import type { AgentEvent, Conversation, FileInfo } from "../../index.ts";
import { saveFile } from "../transfer/save-file.ts";
import type { Notices } from "./notices.ts";
import { Transcript } from "./transcript.ts";

/** Files by their path in the workspace. */
export type Attachments = ReadonlyMap<string, File>;

interface ChatHost {
  notices: Notices;
  /** A turn began or ended, so the title or the order of conversations may have changed. */
  onActivity(): void;
}

/** One conversation on screen. Its turn goes on while another conversation is shown. */
export class Chat {
  readonly conversation: Conversation;
  readonly transcript = new Transcript();
  readonly draft = signal("");
  readonly attachments = signal<Attachments>(new Map());
  readonly files = signal<FileInfo[]>([]);
  readonly sizes = computed(() => new Map(this.files.value.map(({ path, size }) => [path, size])));
  readonly #turn = signal<AbortController | undefined>();
  readonly running = computed(() => this.#turn.value !== undefined);
  readonly empty = computed(() => this.transcript.turns.value.length === 0);
  readonly #host: ChatHost;

  private constructor(conversation: Conversation, host: ChatHost) {
    this.conversation = conversation;
    this.#host = host;
  }

  static async open(conversation: Conversation, host: ChatHost): Promise<Chat> {
    const chat = new Chat(conversation, host);
    const [events] = await Promise.all([conversation.events(), chat.#listFiles()]);
    chat.transcript.add(events);
    return chat;
  }

  /** A file whose name is taken by another attachment gets a number, so that neither is lost. */
  attach(files: Iterable<readonly [path: string, file: File]>): void {
    const all = new Map(this.attachments.value);
    for (const [path, file] of files) {
      const differs = (other?: File) =>
        other && (other.size !== file.size || other.lastModified !== file.lastModified);
      let name = path;
      for (let n = 2; differs(all.get(name)); n++) name = path.replace(/(\.[^./]+)?$/, `-${n}$1`);
      all.set(name, file);
    }
    this.attachments.value = all;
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
    const files = Object.fromEntries(attachments);
    const before = this.transcript.turns.value.length;
    await this.#run((signal) => this.conversation.send(text.trim(), { files, signal }), false);
    const accepted = this.transcript.turns.value[before]?.user;
    if (!accepted) this.draft.value = [text, this.draft.value].filter(Boolean).join("\n");
    if (!accepted?.files.length) this.attach(attachments);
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
    return this.#host.notices.guard(async () => saveFile(path, await this.conversation.files.read(path)));
  }

  removeFile(path: string): Promise<void> {
    return this.#host.notices.guard(async () => {
      await this.conversation.files.remove(path);
      await this.#listFiles();
    });
  }

  async #listFiles(): Promise<void> {
    this.files.value = await this.conversation.files.list();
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
        logged ||= event.type === "user";
        if (!logged) {
          if (event.type === "error") notices.show({ tone: "error", text: event.message });
          continue;
        }
        waiting.push(event);
        // Deltas can come much faster than frames.
        if (event.type !== "text" && event.type !== "reasoning") flush();
        else if (waiting.length === 1) requestAnimationFrame(flush);
        if (event.type === "user") onActivity();
        if (event.type === "user" || event.type === "tool-result")
          void notices.guard(() => this.#listFiles());
      }
    });
    batch(() => {
      const last = this.transcript.turns.value.at(-1);
      flush();
      if (last && !last.done.value) last.add({ type: "done", reason: "interrupted" });
      this.#turn.value = undefined;
    });
    onActivity();
  }
}
