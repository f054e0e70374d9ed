import { signal } from "@preact/signals";
import { messageOf } from "../../index.ts";

const SUCCESS_MS = 6000;

export interface Notice {
  tone: "success" | "error";
  text: string;
  action?: { label: string; run(): void };
  /** Keeps a success until it is dismissed. */
  stays?: boolean;
}

/** Short messages above the composer. Errors stay until they are dismissed. */
export class Notices {
  readonly list = signal<Notice[]>([]);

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
