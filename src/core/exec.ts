import type { LoadProgress } from "./model.ts";

/** A package that a command waits for. `download` fetches it and `load` prepares it; each runs from 0 to 1. */
export interface PackageProgress extends LoadProgress {
  /** Its name and version. */
  package: string;
}

export interface ExecOptions {
  /** The active skill: its scripts and samples resolve by relative path. */
  skill?: string;
  stdin?: string | Uint8Array;
  timeoutMs?: number;
  signal?: AbortSignal;
  onProgress?(progress: PackageProgress): void;
}

export interface ExecResult {
  stdout: string;
  stderr: string;
  /** 124 after a time-out, 127 for a missing program, 130 when aborted, 137 past a limit or after a crash. */
  exitCode: number;
  /** Workspace files that were created, changed or deleted, relative to /workspace, sorted. */
  changed: string[];
  /** Those of `changed` that were deleted. */
  removed: string[];
  /** Relative paths that were missing from the workspace and so read the active skill's own file. */
  readFromSkill: string[];
  /** For `conversation.undo`, if the workspace changed. */
  changeId?: string;
  /** The skill as which the command ran; absent when it ran as the conversation. */
  principal?: string;
}

/** Who acts: one version of a skill, or a conversation (code that the model or the user wrote). */
export type Principal =
  { kind: "skill"; id: string; digest: string; name: string } | { kind: "conversation"; id: string };

export interface ApprovalRequest {
  kind: "run" | "network" | "package" | "tool";
  principal: Principal;
  /** The skill's URL, an origin, a package's name or a tool's name. */
  target: string;
}

export type Approval = "once" | "always" | "deny";
export type Approve = (request: ApprovalRequest) => Approval | Promise<Approval>;

/** Joins words into a command line from which the shell reads the same words. */
export function quoteCommand(words: readonly string[]): string {
  return words
    .map((word) => (/^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`))
    .join(" ");
}
