import { signal } from "@preact/signals";
import {
  type Draft,
  type DraftInfo,
  type Finding,
  messageOf,
  type SmokeReport,
  type Studio,
} from "../../index.ts";

const LINT_DELAY_MS = 350;
const MOST_EDITABLE_BYTES = 2 * 1024 * 1024;
const MAIN_FILE = "SKILL.md";

/** A new object means that the editor must start over. Without `text` the file cannot be edited. */
export interface OpenFile {
  path: string;
  text?: string;
  line?: number;
}

function editableText(bytes: Uint8Array): string | undefined {
  if (bytes.length > MOST_EDITABLE_BYTES || bytes.includes(0)) return undefined;
  const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  // Saving what is not UTF-8 would damage it.
  return new TextEncoder().encode(text).length === bytes.length ? text : undefined;
}

/** The draft on screen. Every keystroke is stored; `save` makes a version and installs it. */
export class OpenDraft {
  readonly studio: Studio;
  readonly draft: Draft;
  readonly info = signal<DraftInfo | undefined>();
  readonly paths = signal<string[]>([]);
  readonly file = signal<OpenFile | undefined>();
  readonly findings = signal<Finding[] | undefined>();
  readonly smoke = signal<SmokeReport | "running" | undefined>();
  readonly problem = signal<string | undefined>();
  /** Rises with each save, so that what was worked out from the installed skill is worked out again. */
  readonly saves = signal(0);
  readonly #unwritten = new Map<string, string>();
  #writing: Promise<unknown> = Promise.resolve();
  #lintTimer: ReturnType<typeof setTimeout> | undefined;
  #smoking = new AbortController();

  constructor(studio: Studio, draft: Draft) {
    this.studio = studio;
    this.draft = draft;
    void this.change(async () => {}, MAIN_FILE);
  }

  edit(path: string, text: string): void {
    this.#unwritten.set(path, text);
    void this.guard(() => this.flush());
    clearTimeout(this.#lintTimer);
    this.#lintTimer = setTimeout(() => this.guard(() => this.#refresh()), LINT_DELAY_MS);
  }

  /** Text that could not be stored is tried again next time. */
  flush(): Promise<unknown> {
    const write = async () => {
      for (const [path, text] of [...this.#unwritten]) {
        await this.draft.write(path, text);
        if (this.#unwritten.get(path) === text) this.#unwritten.delete(path);
      }
    };
    this.#writing = this.#writing.then(write, write);
    return this.#writing;
  }

  show(path: string, line?: number): Promise<void> {
    return this.guard(() => this.#load(path, line));
  }

  /** Changes the files, then shows `path`. */
  change(job: () => Promise<unknown>, path = this.file.value?.path ?? MAIN_FILE): Promise<void> {
    return this.guard(async () => {
      await this.flush();
      await job();
      const paths = (await this.draft.list()).map((file) => file.path);
      await this.#load(
        paths.includes(path) ? path : (paths.find((other) => /^skill\.md$/i.test(other)) ?? MAIN_FILE),
      );
      await this.#refresh();
    });
  }

  /** Gives the name under which the draft is now installed. Rejects if this version cannot be. */
  async save(): Promise<string> {
    await this.flush();
    const { diagnostics } = await this.draft.save();
    await this.#refresh();
    const skill = this.info.value?.skill;
    const errors = diagnostics.filter(({ severity }) => severity === "error");
    if (errors.length > 0 || !skill) throw new Error(errors.map(({ message }) => message).join(" "));
    this.saves.value++;
    void this.guard(() => this.#runSmokeTests(skill));
    return skill;
  }

  /** The installed skill, which is first brought up to date with the files. */
  async installed(): Promise<string> {
    await this.flush();
    const { skill, unsaved } = await this.draft.info();
    return skill && !unsaved ? skill : this.save();
  }

  async guard(job: () => Promise<unknown>): Promise<void> {
    this.problem.value = undefined;
    try {
      await job();
    } catch (error) {
      this.problem.value = messageOf(error);
    }
  }

  close(): void {
    clearTimeout(this.#lintTimer);
    this.#smoking.abort();
  }

  async #load(path: string, line?: number): Promise<void> {
    await this.flush();
    this.file.value = { path, line, text: editableText(await this.draft.read(path)) };
  }

  async #refresh(): Promise<void> {
    await this.flush();
    const [info, files] = await Promise.all([this.draft.info(), this.draft.list()]);
    this.info.value = info;
    this.paths.value = files.map(({ path }) => path);
    this.findings.value = await this.draft.lint();
  }

  async #runSmokeTests(skill: string): Promise<void> {
    this.#smoking.abort();
    this.#smoking = new AbortController();
    const { signal } = this.#smoking;
    this.smoke.value = "running";
    try {
      const report = await this.studio.smoke(skill, { signal });
      if (!signal.aborted) this.smoke.value = report;
    } catch (error) {
      if (signal.aborted) return;
      this.smoke.value = undefined;
      throw error;
    }
  }
}
