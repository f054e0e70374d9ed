import { type Signal, signal } from "@preact/signals";
import type { Agent, InstallOptions, InstallResult, Skill, SkillSource } from "../../index.ts";
import type { Notices } from "./notices.ts";

type Progress = Parameters<NonNullable<InstallOptions["onProgress"]>>[0];

export interface Installing {
  name: string;
  progress: Signal<Progress | undefined>;
  cancel(): void;
}

export interface Report extends InstallResult {
  name: string;
}

/** The skill list, the installs under way and what the last ones had to say. */
export class Library {
  /** The user's own come first. */
  readonly skills = signal<Skill[]>([]);
  readonly installing = signal<Installing[]>([]);
  readonly reports = signal<Report[]>([]);
  readonly #agent: Agent;
  readonly #unsubscribe: () => void;

  constructor(agent: Agent, notices: Notices) {
    this.#agent = agent;
    const list = () =>
      notices.guard(async () => {
        const skills = await agent.skills.list();
        this.skills.value = skills.toSorted(
          (a, b) => Number(a.origin === "bundled") - Number(b.origin === "bundled"),
        );
      });
    this.#unsubscribe = agent.skills.onChange(list);
    void list();
    this.report({ name: "", installed: [], diagnostics: [...agent.diagnostics] });
  }

  /** Resolves to undefined if the user cancels. */
  async install(name: string, source: SkillSource): Promise<Report | undefined> {
    const controller = new AbortController();
    const job: Installing = { name, progress: signal(), cancel: () => controller.abort() };
    this.installing.value = [...this.installing.value, job];
    try {
      const result = await this.#agent.skills.install(source, {
        signal: controller.signal,
        onProgress: (progress) => (job.progress.value = progress),
      });
      return { name, ...result };
    } catch (error) {
      if (!controller.signal.aborted) throw error;
    } finally {
      this.installing.value = this.installing.value.filter((other) => other !== job);
    }
  }

  dispose(): void {
    this.#unsubscribe();
    for (const job of this.installing.value) job.cancel();
  }

  report(report: Report): void {
    const others = this.reports.value.filter(({ name }) => name !== report.name);
    this.reports.value = report.diagnostics.length > 0 ? [report, ...others] : others;
  }

  dismiss(report: Report): void {
    this.reports.value = this.reports.value.filter((other) => other !== report);
  }
}
