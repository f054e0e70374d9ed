/** Runs the steps of a workflow that has passed its check. */
import { wait } from "../core/abort.ts";
import { messageOf, SkilltabError } from "../core/errors.ts";
import type { Action } from "./actions.ts";
import { holds } from "./condition.ts";
import type { Step, Work, Workflow } from "./parse.ts";
import { fill, follow, type Resolve } from "./template.ts";
import type { Attempt, CallResult, StepResult, WorkflowResult } from "./types.ts";

/** Trying again would only ask, or fail, again. */
const FINAL = ["bad-arguments", "tool-denied", "not-approved", "no-model"];
/** A refused origin or package reaches us only as the error of the script that asked for it. */
const REFUSED = /(Network access to|Installing the package) \S+ was not allowed/;

export interface Setting {
  actions: ReadonlyMap<Work, Action>;
  /** `trigger` and the other built-in names. */
  values: Record<string, unknown>;
  mostItems: number;
  /** The first steps, as an earlier run left them. The last may be unfinished. */
  earlier: StepResult[];
  signal: AbortSignal;
  onStep?(step: StepResult): void;
}

export const isFinished = ({ status, continued }: StepResult): boolean =>
  status === "ok" || status === "skipped" || continued === true;

export class Run {
  readonly #workflow: Workflow;
  readonly #setting: Setting;
  readonly #outputs = new Map<string, unknown>();
  /** Output names that a failed step left without a value. */
  readonly #lost = new Map<string, StepResult>();

  constructor(workflow: Workflow, setting: Setting) {
    this.#workflow = workflow;
    this.#setting = setting;
  }

  async all(): Promise<Omit<WorkflowResult, "diagnostics" | "text">> {
    const { source, steps: planned } = this.#workflow;
    const { earlier } = this.#setting;
    const steps = planned.map(({ name, kind, path }, index): StepResult => {
      const before = earlier[index];
      const fresh = { status: "pending" as const, attempts: [], durationMs: 0 };
      return {
        ...(before && isFinished(before) ? before : fresh),
        index,
        name,
        kind,
        line: source.lineOf(path),
      };
    });
    for (const result of steps) this.#announce(result);
    for (const result of steps) {
      const step = planned[result.index] as Step;
      if (!isFinished(result)) await this.#step(step, result);
      if (!isFinished(result)) break;
      if (step.output && result.output !== undefined) this.#outputs.set(step.output, result.output);
      else if (step.output && result.status === "failed") this.#lost.set(step.output, result);
    }
    const outputs = Object.fromEntries(this.#outputs);
    const stop = steps.find((result) => !isFinished(result));
    if (!stop) return { status: "ok", outputs, steps };
    const label = `Step ${stop.index + 1} (${stop.name}, line ${stop.line})`;
    return stop.status === "cancelled"
      ? { status: "failed", outputs, steps, cancelled: true, error: `${label} was cancelled.` }
      : { status: "failed", outputs, steps, error: `${label} failed: ${stop.error}` };
  }

  /** The copy shares `items`, or each item would cost as much as the list. */
  #announce(result: StepResult): void {
    this.#setting.onStep?.({ ...result, attempts: [...result.attempts] });
  }

  /** A condition may ask whether a failed step left a value; anything else must not go on without it. */
  #resolver(locals: Record<string, unknown>, isTolerant = false): Resolve {
    return ({ root, keys, written }) => {
      const scope = [locals, this.#setting.values].find((names) => Object.hasOwn(names, root));
      const start = scope ? scope[root] : this.#outputs.get(root);
      const failed = start === undefined && !isTolerant && this.#lost.get(root);
      if (failed)
        throw new SkilltabError(
          "no-value",
          `${written} has no value, because step ${failed.index + 1} failed.`,
        );
      return follow(start, keys);
    };
  }

  async #step(step: Step, result: StepResult): Promise<void> {
    const { signal } = this.#setting;
    const start = performance.now();
    const changed = () => this.#announce(result);
    try {
      signal.throwIfAborted();
      if (step.condition && !holds(step.condition, this.#resolver({}, true))) result.status = "skipped";
      else if (step.forEach === undefined) await this.#call(step, {}, result, changed);
      else await this.#loop(step, result, changed);
    } catch (error) {
      Object.assign(
        result,
        signal.aborted ? { status: "cancelled" } : { status: "failed", error: messageOf(error) },
      );
    }
    if (result.status === "failed" && step.continues) result.continued = true;
    result.durationMs = Math.round(performance.now() - start);
    changed();
  }

  async #loop(step: Step, result: StepResult, changed: () => void): Promise<void> {
    const { mostItems, earlier } = this.#setting;
    const list = fill(step.forEach, this.#resolver({}));
    if (!Array.isArray(list)) throw new Error(`"for_each" needs a list, and ${step.forEach} is not one.`);
    if (list.length > mostItems)
      throw new Error(`"for_each" has ${list.length} items. The limit is ${mostItems}.`);
    const items = earlier[result.index]?.items?.filter(({ status }) => status === "ok") ?? [];
    // Only an unbroken start can stand.
    if (step.continues) items.length = 0;
    Object.assign(result, { status: "running", itemCount: list.length, items });
    for (let index = items.length; index < list.length; index++) {
      const call: CallResult = { status: "pending", attempts: [] };
      items.push(call);
      await this.#call(step, { index, [step.itemName]: list[index] }, call, changed);
      if (call.status === "cancelled") throw this.#setting.signal.reason;
      if (call.status === "failed" && !step.continues)
        throw new Error(`Item ${index + 1} of ${list.length}: ${call.error}`);
    }
    result.output = items.map(({ output }) => output ?? null);
    const failed = items.filter(({ status }) => status === "failed");
    if (failed[0])
      throw new Error(`${failed.length} of ${list.length} items failed. The first: ${failed[0].error}`);
    result.status = "ok";
  }

  async #call(
    step: Step,
    locals: Record<string, unknown>,
    call: CallResult,
    changed: () => void,
  ): Promise<void> {
    const { signal } = this.#setting;
    call.status = "running";
    try {
      call.output = await this.#try(step, locals, call, changed).catch((error) => {
        if (!step.fallback || signal.aborted) throw error;
        return this.#try(step.fallback, { ...locals, error: messageOf(error) }, call, changed, true);
      });
      call.status = "ok";
    } catch (error) {
      Object.assign(
        call,
        signal.aborted ? { status: "cancelled" } : { status: "failed", error: messageOf(error) },
      );
    }
  }

  async #try(
    work: Work,
    locals: Record<string, unknown>,
    call: CallResult,
    changed: () => void,
    isFallback = false,
  ): Promise<unknown> {
    const { signal, actions } = this.#setting;
    let prepared: ReturnType<Action["prepare"]> | undefined;
    for (let number = 1; ; number++) {
      signal.throwIfAborted();
      const start = performance.now();
      const attempt: Attempt = { ...(isFallback && { isFallback }), durationMs: 0 };
      try {
        prepared ??= (actions.get(work) as Action).prepare(this.#resolver(locals));
        if (!isFallback) call.input = prepared.input;
        changed();
        return await prepared.perform({ signal, onLog: (log) => log && Object.assign(attempt, { log }) });
      } catch (error) {
        attempt.error = messageOf(error);
        const isFinal =
          !prepared ||
          (error instanceof SkilltabError && FINAL.includes(error.code)) ||
          REFUSED.test(attempt.error + attempt.log);
        if (isFinal || number >= work.maxAttempts) throw error;
      } finally {
        call.attempts.push(Object.assign(attempt, { durationMs: Math.round(performance.now() - start) }));
      }
      changed();
      await wait(work.delayMs, signal);
    }
  }
}
