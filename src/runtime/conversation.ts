import { attach, entriesOf } from "../agent/attachments.ts";
import { afterEvent, EventLog, loadedSkills } from "../agent/event-log.ts";
import { streamEvents, Turn } from "../agent/turn.ts";
import { AbortableQueue, abortable, during } from "../core/abort.ts";
import { SkilltabError } from "../core/errors.ts";
import type { AgentEvent, UserEvent } from "../core/events.ts";
import type { ExecOptions, ExecResult } from "../core/exec.ts";
import type { FileInfo } from "../core/files.ts";
import { Queue } from "../core/queue.ts";
import { toBytes } from "../files/contents.ts";
import { Workspace } from "../files/workspace.ts";
import type { ConversationInfo } from "../storage/conversations.ts";
import type { Workbench } from "../tools/toolkit.ts";
import type { Conversation, Files, SendOptions } from "./api.ts";
import type { Services } from "./services.ts";

const TITLE_LENGTH = 60;

function titleOf(text: string): string {
  const characters = [
    ...text
      .trim()
      .slice(0, TITLE_LENGTH * 10)
      .replace(/\s+/g, " "),
  ];
  return characters.slice(0, TITLE_LENGTH).join("") + (characters.length > TITLE_LENGTH ? "…" : "");
}

async function neverRan(): Promise<ExecResult> {
  return { stdout: "", stderr: "", exitCode: 130, changed: [], removed: [], readFromSkill: [] };
}

/**
 * Turns wait for turns; commands and file calls wait for one another, a turn's own among them. With one queue
 * for both, a host tool that read a file would wait for the turn that waits for it.
 */
export class LiveConversation implements Conversation {
  readonly id: string;
  readonly #services: Services;
  readonly #workspace: Workspace;
  readonly #log: EventLog;
  readonly #turns = new AbortableQueue();
  readonly #calls = new AbortableQueue();
  readonly #infoChanges = new Queue();
  readonly #running = new Set<Promise<void>>();
  readonly #removed = new AbortController();
  readonly #lifetime: AbortSignal;
  readonly #bench: Workbench;
  #info: ConversationInfo;
  #loaded: readonly string[] = [];

  private constructor(services: Services, info: ConversationInfo, workspace: Workspace) {
    this.id = info.id;
    this.#services = services;
    this.#info = info;
    this.#workspace = workspace;
    this.#lifetime = AbortSignal.any([services.lifetime, this.#removed.signal]);
    this.#log = new EventLog(services.store, info.id, this.#lifetime);
    this.#bench = {
      limits: services.limits,
      exec: (commandLine, options) => this.exec(commandLine, options),
      withFiles: (job, signal) => this.#withFiles(job, signal),
      mask: (text) => services.sandbox.mask(text),
    };
  }

  static async open(services: Services, info: ConversationInfo): Promise<LiveConversation> {
    const workspace = await Workspace.open(services.store, info.id, services.limits);
    const conversation = new LiveConversation(services, info, workspace);
    conversation.#loaded = loadedSkills(await conversation.#log.read());
    return conversation;
  }

  get title(): string {
    return this.#info.title;
  }

  readonly files: Files = {
    write: (path, data) => this.#withFiles((workspace) => workspace.write([[path, data]])),
    read: (path) => this.#withFiles(async (workspace) => toBytes(workspace.read(path))),
    list: () => this.#withFiles(async (workspace) => workspace.list()),
    remove: (path) => this.#withFiles((workspace) => workspace.remove(path)),
    zip: async () => (await import("../files/archives/write-zip.ts")).writeZip(await this.#allFiles()),
  };

  async exec(commandLine: string, options: ExecOptions = {}): Promise<ExecResult> {
    this.#lifetime.throwIfAborted();
    const signal = during(this.#lifetime, options.signal);
    const run = () =>
      this.#services.sandbox.exec(
        commandLine,
        { workspace: this.#workspace, loaded: this.#loaded, tools: this.#services.registry },
        { ...options, signal },
      );
    return this.#calls.run(run, signal, neverRan);
  }

  send(text: string, { files, signal, command }: SendOptions = {}): AsyncIterable<AgentEvent> {
    const attachments = entriesOf(files);
    if (!text.trim() && attachments.length === 0) {
      return streamEvents(() =>
        Promise.reject(new SkilltabError("empty-message", "Write a message or attach a file.")),
      );
    }
    const open = async (turn: Turn) => {
      let attached: FileInfo[] = [];
      try {
        if (attachments.length > 0)
          attached = await this.#withFiles((workspace) => attach(workspace, attachments), turn.signal);
      } finally {
        // The text is kept even when its files are refused or the turn is stopped.
        turn.emit({ type: "user", text, files: attached, time: Date.now(), ...(command && { command }) });
        const title = titleOf(text) || titleOf(attachments[0]?.[0] ?? "");
        await this.#changeInfo((info) => ({ title: info.title || title, updatedAt: Date.now() }));
      }
    };
    return this.#turn(signal, open, command);
  }

  resume({ signal }: { signal?: AbortSignal } = {}): AsyncIterable<AgentEvent> {
    return this.#turn(signal, async ({ events }) => {
      if (events.some(({ type }) => type === "user")) return;
      throw new SkilltabError("empty-message", "There is nothing to go on with. Send a message first.");
    });
  }

  async events(): Promise<AgentEvent[]> {
    this.#lifetime.throwIfAborted();
    return structuredClone(await this.#log.read());
  }

  async rename(title: string): Promise<void> {
    this.#lifetime.throwIfAborted();
    await this.#changeInfo(() => ({ title: title.trim() }));
  }

  undo(changeId: string): Promise<string> {
    return this.#withFiles((workspace) => workspace.undo(changeId));
  }

  rewind(index: number): Promise<UserEvent> {
    const cut = async () => {
      const message = await this.#log.cutFrom(index);
      if (!message) throw new SkilltabError("no-such-message", `There is no message number ${index}.`);
      this.#loaded = loadedSkills(await this.#log.read());
      return message;
    };
    return this.#turns.run(cut, this.#lifetime, () => Promise.reject(this.#lifetime.reason));
  }

  async trace(): Promise<Blob> {
    const { maskedJson } = await import("./conversation-file.ts");
    return maskedJson({ title: this.title, events: await this.events() }, this.#bench.mask);
  }

  async export(): Promise<Blob> {
    const { writeConversation } = await import("./conversation-file.ts");
    return writeConversation(
      { title: this.title, events: await this.events(), files: await this.#allFiles() },
      this.#services.sandbox,
    );
  }

  #allFiles(): Promise<(readonly [string, Blob])[]> {
    return this.#withFiles(async (workspace) =>
      workspace.list().map(({ path }) => [path, workspace.read(path)] as const),
    );
  }

  /** Stops all work, and resolves when nothing more will be written. */
  async close(): Promise<void> {
    this.#removed.abort(new SkilltabError("no-such-conversation", "This conversation was deleted."));
    await Promise.allSettled([...this.#running, this.#calls.idle(), this.#infoChanges.run(async () => {})]);
    this.#workspace.tree.close();
  }

  #withFiles<T>(job: (workspace: Workspace) => Promise<T>, signal = this.#lifetime): Promise<T> {
    return this.#calls.run(
      () => this.#workspace.tree.refresh().then(() => job(this.#workspace)),
      signal,
      () => Promise.reject(signal.reason),
    );
  }

  #changeInfo(change: (info: ConversationInfo) => Partial<ConversationInfo>): Promise<void> {
    const { index } = this.#services;
    return this.#infoChanges.run(async () => {
      // Another tab may have renamed it.
      const stored = (await index.get(this.id)) ?? this.#info;
      const info = { ...stored, ...change(stored) };
      await index.save(info);
      this.#info = info;
    });
  }

  #turn(
    stop: AbortSignal | undefined,
    open: (turn: Turn) => Promise<void>,
    command?: SendOptions["command"],
  ): AsyncIterable<AgentEvent> {
    return streamEvents(async (deliver, left) => {
      this.#lifetime.throwIfAborted();
      const signal = during(this.#lifetime, stop, left);
      const track = (event: AgentEvent) => {
        this.#loaded = afterEvent(this.#loaded, event);
        deliver(event);
      };
      const run = () =>
        Turn.run(this.#log, { deliver: track, signal }, async (turn) => {
          // Another tab may have loaded skills since.
          if (!signal.aborted) this.#loaded = loadedSkills(turn.events);
          await open(turn);
          signal.throwIfAborted();
          if (command)
            return (await import("./command-turn.ts")).answerWithCommand(
              turn,
              this.#bench,
              command,
              this.#services.library,
            );
          const { answer } = await abortable(import("./answer.ts"), signal);
          return answer(turn, this.#services, this.#bench, this.id);
        });
      // A turn that is stopped in the queue runs at once: it only records its message.
      const running = this.#turns.run(run, signal, run);
      this.#running.add(running);
      await running.finally(() => this.#running.delete(running));
    });
  }
}
