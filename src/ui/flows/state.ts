import { effect, type Signal, signal } from "@preact/signals";
import type { Conversation, StepResult, WorkflowInfo, WorkflowResult } from "../../index.ts";
import type { Ui } from "../state/ui.ts";

/** A long `for_each` reports faster than is worth drawing. */
const DRAW_MS = 50;

type Trigger = Record<string, unknown>;

/** One workflow as it is being edited and run. It goes on while another page is shown. */
export class Flow {
  readonly text: Signal<string>;
  /** What is in the library; nothing for a draft. */
  readonly stored: Signal<WorkflowInfo | undefined>;
  readonly typed = signal<ReadonlyMap<string, string>>(new Map());
  readonly steps = signal<StepResult[]>([]);
  readonly result = signal<WorkflowResult | undefined>();
  readonly running = signal<AbortController | undefined>();
  readonly minutes = signal(0);
  readonly nextRun = signal<Date | undefined>();
  readonly #ui: Ui;
  #last: { trigger: Trigger; chat: Ui["chat"]["value"] } | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(ui: Ui, text: string, stored?: WorkflowInfo) {
    this.#ui = ui;
    this.text = signal(text);
    this.stored = signal(stored);
  }

  get isEdited(): boolean {
    return this.text.value !== this.stored.value?.text;
  }

  start(trigger: Trigger): Promise<void> {
    this.#last = { trigger, chat: this.#ui.chat.value };
    return this.#run(this.text.value);
  }

  resume(): Promise<void> {
    return this.#run(this.text.value, this.result.value);
  }

  /** Cancels the run, and any to come. */
  stop(): void {
    this.repeatEvery(0);
    this.running.value?.abort();
  }

  /** The pause counts from the end of a run, so runs never overlap. 0 is never. */
  repeatEvery(minutes: number): void {
    clearTimeout(this.#timer);
    this.minutes.value = minutes;
    const ran = this.result.value;
    const isDue = minutes > 0 && ran && ran.steps.length > 0 && !this.running.value;
    this.nextRun.value = isDue ? new Date(Date.now() + minutes * 60_000) : undefined;
    // The text that last ran, not an edit that is half done.
    if (isDue) this.#timer = setTimeout(() => this.#run(ran.text, undefined, true), minutes * 60_000);
  }

  async #run(text: string, resume?: WorkflowResult, isUnattended = false): Promise<void> {
    if (this.running.value || !this.#last) return;
    const { agent, notices } = this.#ui;
    const { trigger, chat } = this.#last;
    const stop = new AbortController();
    const steps: StepResult[] = [];
    let isDue = false;
    const draw = () => {
      isDue = false;
      this.steps.value = [...steps];
    };
    const onStep = (step: StepResult) => {
      if (steps[step.index]?.status === "running") this.#relayNotification(step);
      steps[step.index] = step;
      if (!isDue) setTimeout(draw, DRAW_MS);
      isDue = true;
    };
    this.running.value = stop;
    this.result.value = undefined;
    this.repeatEvery(this.minutes.value);
    await notices.guard(async () => {
      const options = {
        skill: this.stored.value?.skill,
        conversation: chat.conversation,
        signal: stop.signal,
      };
      const result = await agent.workflows.run(text, trigger, { ...options, resume, onStep });
      this.result.value = result;
      if (isUnattended && result.error && !result.cancelled)
        notices.show({ tone: "error", text: result.error });
      await chat.reload();
    });
    draw();
    this.running.value = undefined;
    this.repeatEvery(this.minutes.value);
  }

  /** The browser's own notification needs a permission that the user may have refused. */
  #relayNotification(step: StepResult): void {
    if (step.kind !== "tool" || step.status !== "ok") return;
    for (const { input, output } of step.items ?? [step]) {
      const { title, text } = Object(input);
      if (Object(output).shown !== false) continue;
      this.#ui.notices.show({ tone: "success", text: [title, text].filter(Boolean).join(": "), stays: true });
    }
  }
}

class Flows {
  readonly all = signal<Flow[]>([]);
  readonly shown = signal<Flow | undefined>();
  readonly #ui: Ui;

  constructor(ui: Ui) {
    this.#ui = ui;
    const { settings } = ui;
    this.all.value = (settings.get("unsavedFlows") ?? []).map(
      ({ text, stored }) => new Flow(ui, text, stored),
    );
    effect(() => {
      const edited = this.all.value.filter((flow) => flow.isEdited);
      settings.set(
        "unsavedFlows",
        edited.map(({ text, stored }) => ({ text: text.value, stored: stored.value })),
      );
    });
  }

  of({ name, skill }: WorkflowInfo): Flow | undefined {
    return this.all.value.find(({ stored }) => stored.value?.name === name && stored.value.skill === skill);
  }

  open(info: WorkflowInfo): void {
    const flow = this.of(info) ?? this.draft(info.text, info);
    // The skill was updated, or another tab saved it.
    if (!flow.isEdited) flow.text.value = info.text;
    flow.stored.value = info;
    this.shown.value = flow;
  }

  draft(text: string, stored?: WorkflowInfo): Flow {
    const flow = new Flow(this.#ui, text, stored);
    this.all.value = [...this.all.value, flow];
    this.shown.value = flow;
    return flow;
  }

  /** Shows a draft that repeats the conversation's successful calls. */
  async record(conversation: Conversation): Promise<void> {
    this.draft(await this.#ui.agent.workflows.record(conversation));
    this.#ui.show("workflows");
  }

  forget(flow: Flow | undefined): void {
    flow?.stop();
    this.all.value = this.all.value.filter((other) => other !== flow);
  }
}

const ofUi = new WeakMap<Ui, Flows>();

export function flowsOf(ui: Ui): Flows {
  const flows = ofUi.get(ui) ?? new Flows(ui);
  ofUi.set(ui, flows);
  return flows;
}
