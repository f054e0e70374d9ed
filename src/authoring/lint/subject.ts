import { lineCounter } from "../lines.ts";
import type { Finding } from "../studio-types.ts";

/** A larger file is data or a bundle, and gets no advice. */
export const MOST_READ_BYTES = 1024 * 1024;

/** A folder, wherever it lies. */
export interface Folder {
  paths(): string[];
  /** Nothing for a file above `MOST_READ_BYTES`. */
  read(path: string): Promise<Uint8Array | undefined>;
}

export interface SkillFolder extends Folder {
  /** Absent for a skill that has no folder of its own yet. */
  name?: string;
  /** SKILL.md, as this skill spells it. */
  mainFile: string;
  main: Uint8Array;
}

export type Report = (code: string, line: number, message: string, fix: string, path?: string) => void;

export function reporter(findings: Finding[], severity: Finding["severity"], mainFile: string): Report {
  return (code, line, message, fix, path = mainFile) =>
    void findings.push({ severity, code, path, line, message, fix });
}

/** The line of a top-level key in SKILL.md, else the first. */
export function lineOfKey(text: string, key: string): number {
  return lineCounter(text)(text.indexOf(`\n${key}:`) + 1);
}

/** The importer gives the line of an error in its message. */
export function lineNamedIn(message: string): number {
  return Number(/\(line (\d+)\)/.exec(message)?.[1] ?? 1);
}
