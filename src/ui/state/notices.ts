import { type Signal, signal } from "@preact/signals";
import { messageOf } from "../../index.ts";

const SUCCESS_MS = 6000;

export interface Notice {
  tone: "success" | "error";
  text: string;
  action?: { label: string; run(): void };
  /** Keeps a success until it is dismissed. */
  stays?: boolean;
}

export interface Job {
  label: string;
  /** From 0 to 1, where it is known. */
  fraction: Signal<number | undefined>;
  cancel(): void;
}

/** Work under way, and short messages, above the composer. Errors stay until they are dismissed. */
export class Notices {
  readonly list = signal<Notice[]>([]);
  readonly jobs = signal<Job[]>([]);

  /** Shows `work` while it runs. Resolves to undefined if the user cancels it. */
  async during<T>(
    label: string,
    work: (signal: AbortSignal, job: Job) => Promise<T>,
  ): Promise<T | undefined> {
    const controller = new AbortController();
    const job: Job = { label, fraction: signal(), cancel: () => controller.abort() };
    this.jobs.value = [...this.jobs.value, job];
    try {
      return await work(controller.signal, job);
    } catch (error) {
      if (!controller.signal.aborted) throw error;
    } finally {
      this.jobs.value = this.jobs.value.filter((other) => other !== job);
    }
  }

  show(notice: Notice): void {
    this.list.value = [...this.list.value.filter(({ text }) => text !== notice.text).slice(-2), notice];
    if (notice.tone === "success" && !notice.stays) setTimeout(() => this.dismiss(notice), SUCCESS_MS);
  }

  dismiss(notice: Notice): void {
    this.list.value = this.list.value.filter((other) => other !== notice);
  }

  /** Runs what the user asked for, and tells them if it fails. Never rejects. */
  async guard(job: () => Promise<unknown>): Promise<void> {
    try {
      await job();
    } catch (error) {
      this.show({ tone: "error", text: messageOf(error) });
    }
  }
}
