import type { FileData } from "../core/files.ts";
import type { Diagnostic } from "../core/skill.ts";
import type { FileUpdate } from "../skills/update.ts";

export interface Finding {
  /** An error stops the skill from loading or breaks the specification; a warning is advice. */
  severity: "error" | "warning";
  code: string;
  /** Relative to the skill's folder. */
  path: string;
  /** From 1. */
  line: number;
  message: string;
  /** What to do, as a sentence. */
  fix: string;
}

export interface LintOptions {
  /** Errors are exactly what the reference validator `skills-ref` refuses. */
  strict?: boolean;
  /** Whether to give warnings, which means reading every file. By default only without `strict`. */
  advice?: boolean;
}

export type Template = "prompt" | "python" | "js" | "typed" | "workflow";

export type DraftSource =
  | { template: Template; name: string }
  /** An installed skill's name. The draft is called `<fork>-copy` by default. */
  | { fork: string; name?: string }
  /** A conversation's id: its requests, and the code and commands that worked. No model is asked. */
  | { conversation: string; name: string };

export interface DraftInfo {
  id: string;
  /** As its SKILL.md says now. */
  name: string;
  updatedAt: number;
  /** The name under which its last usable version is installed: for `exec`, `/name` and the tests. */
  skill?: string;
  /** Its files differ from its latest version. */
  unsaved: boolean;
}

export interface DraftVersion {
  /** From 1. */
  number: number;
  savedAt: number;
  note?: string;
}

export interface Saved {
  /** The latest version again if nothing had changed. */
  version: DraftVersion;
  /** An error means that this version is kept but not installed. */
  diagnostics: Diagnostic[];
}

/** Paths are relative to the skill's folder. Every change is stored by the time it resolves. */
export interface Draft {
  readonly id: string;
  info(): Promise<DraftInfo>;
  /** Sorted by path. */
  list(): Promise<{ path: string; size: number }[]>;
  read(path: string): Promise<Uint8Array<ArrayBuffer>>;
  write(path: string, data: FileData): Promise<void>;
  /** A file, or a folder with all in it. SKILL.md cannot be removed. */
  remove(path: string): Promise<void>;
  /** A file or a folder. Rejects if `to` exists. */
  move(from: string, to: string): Promise<void>;
  /** Makes a version and installs it, so that chat, `exec` and the tests use it. */
  save(note?: string): Promise<Saved>;
  /** The newest first. */
  versions(): Promise<DraftVersion[]>;
  /** What changed from a version to another, or to the present files. */
  diff(from: number, to?: number): Promise<FileUpdate[]>;
  /** Saves that version's files as a new version. Unsaved work becomes a version first. */
  restore(version: number): Promise<Saved>;
  /** Checks the present files, saved or not, in a worker. */
  lint(options?: LintOptions): Promise<Finding[]>;
  /** The present files as `<name>.zip` or `<name>.skill`, under a folder of the skill's name. */
  export(format?: "zip" | "skill"): Promise<File>;
}

export interface Drafts {
  /** The draft is saved as version 1, and installed. Rejects if the name is invalid or taken. */
  create(source: DraftSource): Promise<Draft>;
  open(id: string): Promise<Draft>;
  /** The most recently changed first. */
  list(): Promise<DraftInfo[]>;
  /** Deletes it with its versions, and uninstalls it. */
  remove(id: string): Promise<void>;
  /** After any change to any draft, in this tab or another. Returns a function that stops it. */
  onChange(listener: () => void): () => void;
}

export interface Overlap {
  /** The installed skill that competes. */
  skill: string;
  /** Its score for the tested skill's own description, as a share of that skill's score. */
  share: number;
  words: string[];
  /** A sentence to add to the tested skill's description. */
  exclusion: string;
}

/** One entry of `evals/triggers.json`. */
export interface TriggerCase {
  query: string;
  should_trigger: boolean;
}

export interface TriggerResult extends TriggerCase {
  /** `error`: the model or the harness failed, which counts in neither rate. */
  outcome: "hit" | "miss" | "false-alarm" | "quiet" | "error";
  /** Why the skill was or was not chosen, or the error. */
  reason: string;
  /** The skills that were chosen. */
  chosen: string[];
  /** The query's words that the tested skill matched. */
  words: string[];
}

export interface TriggerReport {
  /** Every case is a `hit` or `quiet`. */
  passed: boolean;
  results: TriggerResult[];
  /** From 0 to 1; absent if no case of the kind has a result. */
  hitRate?: number;
  falseAlarmRate?: number;
  errors: number;
}

/** One entry of `evals/smoke.json`. */
export interface SmokeCase {
  name: string;
  command: string;
  /** Written to the empty workspace first. */
  files?: Record<string, string>;
  /** 0 by default. */
  exitCode?: number;
  stdoutIncludes?: string[];
  stderrIncludes?: string[];
  /** Files that the command must write, with texts that each must hold. */
  writes?: Record<string, string[]>;
}

export interface SmokeResult {
  name: string;
  command: string;
  passed: boolean;
  /** Each expectation that was not met. */
  failures: string[];
  exitCode: number;
  stdout: string;
  stderr: string;
  changed: string[];
  durationMs: number;
}

export interface SmokeReport {
  passed: boolean;
  results: SmokeResult[];
}

export interface EvalRun {
  /** Set when the model or the harness failed. Such a run has no grades and counts in no rate. */
  error?: string;
  answer: string;
  /** The workspace files that the turn wrote. */
  files: string[];
  /** Judged by the agent's own model. */
  grades: { assertion: string; passed: boolean; evidence: string }[];
  tokens: number;
  durationMs: number;
}

/** For one entry of `evals/evals.json`. */
export interface EvalResult {
  id: string;
  prompt: string;
  withSkill: EvalRun;
  withoutSkill: EvalRun;
}

export interface EvalReport {
  results: EvalResult[];
  /** The share of assertions that passed, over the evals in which both runs were graded. */
  passRate?: { withSkill: number; withoutSkill: number };
  errors: number;
}

export interface TestOptions<Result> {
  signal?: AbortSignal;
  onResult?(result: Result, index: number, total: number): void;
}

/**
 * `skill` is an installed skill's name, such as `DraftInfo.skill`. Tests leave no conversation behind. A skill without
 * the test file has no results; a malformed file rejects with `bad-tests`.
 */
export interface Studio {
  readonly drafts: Drafts;
  lint(skill: string, options?: LintOptions): Promise<Finding[]>;
  /** The strongest rival first. */
  overlap(skill: string): Promise<Overlap[]>;
  /** Against the ranker by default, and with the skill's `evals/triggers.json` unless `cases` are given. */
  triggers(
    skill: string,
    options?: TestOptions<TriggerResult> & { cases?: TriggerCase[]; against?: "ranker" | "model" },
  ): Promise<TriggerReport>;
  /** Needs no model. Run it after each save. */
  smoke(skill: string, options?: TestOptions<SmokeResult> & { cases?: SmokeCase[] }): Promise<SmokeReport>;
  evals(skill: string, options?: TestOptions<EvalResult>): Promise<EvalReport>;
  export(skill: string, format?: "zip" | "skill"): Promise<File>;
}
