/** An opened widget: an agent and the app's interface, kept in step with the element. */
import { effect } from "@preact/signals";
import { abortable } from "../core/abort.ts";
import { onBlocked } from "../core/csp.ts";
import { type Agent, type AgentEvent, type Conversation, SkilltabError } from "../index.ts";
import { useUi } from "../ui/context.ts";
import { mount } from "../ui/mount.tsx";
import { IconButton } from "../ui/parts/buttons.tsx";
import type { Ui } from "../ui/state/ui.ts";
import { languageOf, STRINGS } from "../ui/strings/index.ts";
import css from "./chat.css?inline";
import { type Chrome, languagesOf } from "./chrome.ts";
import { type Config, configOf, isSame, themeOf } from "./config.ts";
import type { Files, SkillTab } from "./element.ts";
import { byPath, Outcome, readFiles } from "./results.ts";
import { startUi } from "./start.ts";
import type { SkillTabDetails, TurnResult } from "./types.ts";

const ATTACH_ONLY = { en: "It is attached to your message.", "zh-CN": "文件会成为消息的附件。" };

interface Host {
  element: SkillTab;
  chrome: Chrome;
  /** Aborts when the element leaves the page. */
  signal: AbortSignal;
  emit<Name extends keyof SkillTabDetails>(name: Name, detail: SkillTabDetails[Name]): void;
  /** Tells the page. */
  report(error: unknown): void;
  /** Tells the page, and shows it in place of the chat. */
  fail(error: unknown): void;
}

interface Running {
  ui: Ui;
  config: Config;
  end(): void;
}

function Actions({ element }: { element: SkillTab }) {
  const ui = useUi();
  // `wording` is set anew when an attribute changes, so reading `t` keeps `launcher` current too.
  const { newChat, close } = ui.t;
  return (
    <>
      {!ui.chat.value.empty.value && <IconButton icon="plus" label={newChat} onClick={() => ui.newChat()} />}
      {element.launcher && <IconButton icon="close" label={close} onClick={() => element.hide()} />}
    </>
  );
}

function whenIdle(ui: Ui): Promise<void> {
  const { promise, resolve } = Promise.withResolvers<void>();
  return promise.finally(effect(() => void (ui.busy || ui.models.loading.value || resolve())));
}

export class Session {
  readonly #host: Host;
  readonly #outcomes = new Map<Conversation, Outcome>();
  readonly #results = new WeakMap<Conversation, Promise<TurnResult>>();
  #running: Running | undefined;
  /** The latest attempt to match the element. */
  #settled: Promise<unknown> = Promise.resolve();
  #sent: Promise<unknown> = Promise.resolve();
  #failure: unknown;

  constructor(host: Host) {
    this.#host = host;
    host.signal.addEventListener("abort", () => this.#running?.end());
    this.update();
  }

  update(): void {
    this.#settled = this.#settled
      .then(() => this.#match())
      .then(
        () => {
          this.#failure = undefined;
          this.#host.chrome.showChat();
        },
        (error) => {
          if (String(error) !== String(this.#failure)) this.#host.fail(error);
          this.#failure = error;
        },
      );
  }

  focus(): void {
    // On a phone, the keyboard would cover the panel as it opens.
    if (!matchMedia("(pointer: coarse)").matches)
      this.#ui().then(
        (ui) => ui.focusRequests.value++,
        () => {},
      );
  }

  stop(): void {
    this.#running?.ui.chat.value.stop();
  }

  send(text: string, files: Files): Promise<TurnResult> {
    const sending = this.#sent.then(() => this.#send(text, files));
    this.#sent = sending.catch(() => {});
    return abortable(sending, this.#host.signal);
  }

  async attach(files: Files): Promise<void> {
    const refusal = (await this.#ui()).chat.value.attach(byPath(files));
    if (refusal) throw new SkilltabError("workspace-too-large", refusal);
  }

  async getFiles(): Promise<File[]> {
    const { conversation } = (await this.#ui()).chat.value;
    return readFiles(
      conversation,
      (await conversation.files.list()).map(({ path }) => path),
    );
  }

  async newConversation(): Promise<void> {
    await (await this.#ui()).newChat();
  }

  async getAgent(): Promise<Agent> {
    return (await this.#ui()).agent;
  }

  async #ui(): Promise<Ui> {
    // A host's tool may call in during a turn, which a pending change is waiting for.
    if (!this.#running?.ui.busy) await this.#settled;
    this.#host.signal.throwIfAborted();
    if (this.#failure || !this.#running) throw this.#failure;
    return this.#running.ui;
  }

  async #send(text: string, files: Files): Promise<TurnResult> {
    await whenIdle(await this.#ui());
    const ui = await this.#ui();
    if (ui.busy) return this.#send(text, files);
    await (ui.models.active.value ?? ui.models.discover());
    if (!ui.models.active.value) {
      throw new SkilltabError(
        "no-model",
        "There is no model yet. Set the widget's model, or let the visitor choose or download one.",
      );
    }
    const chat = ui.chat.value;
    this.#results.delete(chat.conversation);
    // What the visitor was writing stays theirs. `send` takes its message before it first waits.
    const { draft, attachments } = chat;
    const [written, attached] = [draft.value, attachments.value];
    const given = byPath(files);
    draft.value = text;
    attachments.value = new Map();
    const refusal = chat.attach(given);
    let sent: Promise<void> | undefined;
    if (!refusal) ui.withModel(() => (sent = chat.send()));
    [draft.value, attachments.value] = [written, attached];
    if (refusal) throw new SkilltabError("workspace-too-large", refusal);
    await sent;
    const result = this.#results.get(chat.conversation);
    if (result) return result;
    throw new SkilltabError("send-failed", ui.notices.list.value.at(-1)?.text ?? "The message was not sent.");
  }

  #onEvent(event: AgentEvent, conversation: Conversation): void {
    const { emit, report, signal } = this.#host;
    const outcome = this.#outcomes.get(conversation) ?? new Outcome();
    this.#outcomes.set(conversation, outcome);
    outcome.add(event);
    emit("skilltab-event", event);
    if (event.type !== "done") return;
    this.#outcomes.delete(conversation);
    const result = outcome.result(conversation, event.reason);
    this.#results.set(conversation, result);
    result.then(
      (detail) => emit("skilltab-result", detail),
      (error) => signal.aborted || report(error),
    );
  }

  async #match(): Promise<void> {
    const { element, signal } = this.#host;
    signal.throwIfAborted();
    if (!isSame(configOf(element), this.#running?.config)) await this.#restart();
    const { ui } = this.#running as Running;
    const language = languageOf(languagesOf(element));
    const { greeting, heading } = element;
    ui.theme.value = themeOf(element);
    ui.language.value = language;
    ui.heading.value = heading;
    const t = STRINGS[language];
    const welcome = greeting ? { welcome: greeting, welcomeLead: "" } : t;
    ui.wording.value = {
      welcome: welcome.welcome,
      firstWelcome: welcome.welcome,
      welcomeLead: welcome.welcomeLead,
      firstLead: welcome.welcomeLead,
      trySample: t.trySkill,
      ...(!ui.installs && { dropLead: ATTACH_ONLY[language] }),
    };
  }

  /** The conversation on screen, and what the visitor is writing, go on with the new agent. */
  async #restart(): Promise<void> {
    const { element, chrome, signal, emit, report } = this.#host;
    const before = this.#running;
    if (before) await whenIdle(before.ui);
    const config = configOf(element);
    const ui = await startUi(element, config, before?.ui, (event, conversation) =>
      this.#onEvent(event, conversation),
    );
    const life = new AbortController();
    const end = () => {
      life.abort();
      ui.dispose();
      ui.agent.dispose().catch(report);
    };
    try {
      // Under another store's name, it is another visitor's or another subject's.
      if (before && before.config.agent.storage === config.agent.storage) {
        await whenIdle(before.ui);
        const chat = before.ui.chat.value;
        const listed = (await before.ui.agent.conversations.list()).some(
          ({ id }) => id === chat.conversation.id,
        );
        if (!config.agent.storage) await ui.agent.storage.restore(await before.ui.agent.storage.backup());
        if (listed) await ui.openChat(chat.conversation.id);
        ui.chat.value.takeDraft(chat);
      }
      signal.throwIfAborted();
    } catch (error) {
      end();
      throw error;
    }
    const focused = chrome.stage.matches(":focus-within");
    before?.end();
    life.signal.addEventListener(
      "abort",
      mount(chrome.stage, ui, { sidebar: false, css, actions: <Actions element={element} /> }),
    );
    this.#running = { ui, config, end };
    if (focused) ui.focusRequests.value++;
    this.#reportProblems(ui, life.signal);
    emit("skilltab-ready", { agent: ui.agent });
  }

  /** What the page's author must mend is said at once, not at the visitor's first command. */
  #reportProblems({ agent, models, notices }: Ui, signal: AbortSignal): void {
    const tell = (error: { message: string }) => {
      if (signal.aborted) return;
      notices.show({ tone: "error", text: error.message });
      this.#host.report(error);
    };
    for (const { severity, code, message, path } of agent.diagnostics) {
      if (severity === "error") tell(new SkilltabError(code, path ? `${path}: ${message}` : message));
    }
    void agent.ready.then((problem) => problem && tell(problem));
    const model = models.active.value;
    if (model && "baseURL" in model) onBlocked("connect-src", model.baseURL, tell, signal);
  }
}
