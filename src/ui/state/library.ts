import { computed, type Signal, signal } from "@preact/signals";
import type { Agent, InstallOptions, InstallResult, Skill, SkillSource, SkillUpdate } from "../../index.ts";
import type { Notices } from "./notices.ts";

type Progress = Parameters<NonNullable<InstallOptions["onProgress"]>>[0];

export interface Installing {
  name: string;
  progress: Signal<Progress | undefined>;
  cancel(): void;
}

export interface Review {
  update: SkillUpdate;
  answer(accept: boolean): void;
}

export interface Report extends InstallResult {
  name: string;
}

/** The skill list, the installs under way and what the last ones had to say. */
export class Library {
  /** The user's own come first. */
  readonly skills = signal<Skill[]>([]);
  /** Those that `/name` can load. */
  readonly usable = computed(() =>
    this.skills.value.filter((skill) => skill.userInvocable && !skill.disabled),
  );
  readonly installing = signal<Installing[]>([]);
  /** Updates that wait for the user. */
  readonly reviews = signal<Review[]>([]);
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

  /** Resolves to undefined if the user cancels, or keeps the installed version. */
  async install(name: string, source: SkillSource): Promise<Report | undefined> {
    const controller = new AbortController();
    const job: Installing = { name, progress: signal(), cancel: () => controller.abort() };
    this.installing.value = [...this.installing.value, job];
    let declined = false;
    try {
      const result = await this.#agent.skills.install(source, {
        signal: controller.signal,
        onProgress: (progress) => (job.progress.value = progress),
        review: async (update) => {
          declined = !(await this.#review(update));
          return !declined;
        },
      });
      return declined && result.installed.length === 0 ? undefined : { name, ...result };
    } catch (error) {
      if (!controller.signal.aborted) throw error;
    } finally {
      this.installing.value = this.installing.value.filter((other) => other !== job);
    }
  }

  #review(update: SkillUpdate): Promise<boolean> {
    return new Promise((resolve) => {
      const answer = (accept: boolean) => {
        this.reviews.value = this.reviews.value.filter((other) => other.update !== update);
        resolve(accept);
      };
      this.reviews.value = [...this.reviews.value, { update, answer }];
    });
  }

  dispose(): void {
    for (const review of this.reviews.value) review.answer(false);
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
