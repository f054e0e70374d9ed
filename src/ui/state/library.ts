import { computed, signal } from "@preact/signals";
import type { Agent, InstallResult, Skill, SkillSource, SkillUpdate } from "../../index.ts";
import type { Strings } from "../strings/index.ts";
import type { Notices } from "./notices.ts";

export interface Review {
  update: SkillUpdate;
  answer(accept: boolean): void;
}

export interface Report extends InstallResult {
  name: string;
}

/** The skill list, and what the last installs had to say. */
export class Library {
  /** The user's own come first. */
  readonly skills = signal<Skill[]>([]);
  /** Those that `/name` can load. */
  readonly usable = computed(() =>
    this.skills.value.filter((skill) => skill.userInvocable && !skill.disabled),
  );
  /** Updates that wait for the user. */
  readonly reviews = signal<Review[]>([]);
  readonly reports = signal<Report[]>([]);
  readonly #agent: Agent;
  readonly #notices: Notices;
  readonly #t: () => Strings;
  readonly #unsubscribe: () => void;

  constructor(agent: Agent, notices: Notices, t: () => Strings) {
    this.#agent = agent;
    this.#notices = notices;
    this.#t = t;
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
  install(name: string, source: SkillSource): Promise<Report | undefined> {
    return this.#notices.during(this.#t().installing(name), async (signal, { fraction }) => {
      let declined = false;
      const result = await this.#agent.skills.install(source, {
        signal,
        onProgress: ({ done, total }) => (fraction.value = total ? done / total : undefined),
        review: async (update) => {
          declined = !(await this.#review(update));
          return !declined;
        },
      });
      return declined && result.installed.length === 0 ? undefined : { name, ...result };
    });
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
  }

  report(report: Report): void {
    const others = this.reports.value.filter(({ name }) => name !== report.name);
    this.reports.value = report.diagnostics.length > 0 ? [report, ...others] : others;
  }

  dismiss(report: Report): void {
    this.reports.value = this.reports.value.filter((other) => other !== report);
  }
}
