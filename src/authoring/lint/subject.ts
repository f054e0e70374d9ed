import type { Finding } from "../studio-types.ts";

/** A larger file is data or a bundle, and gets no advice. */
export const MOST_READ_BYTES = 1024 * 1024;

/** A skill's folder, wherever it lies. */
export interface SkillFolder {
  /** Absent for a skill that has no folder of its own yet. */
  name?: string;
  /** SKILL.md, as this skill spells it. */
  mainFile: string;
  main: Uint8Array;
  paths(): string[];
  /** Nothing for a file above `MOST_READ_BYTES`. */
  read(path: string): Promise<Uint8Array | undefined>;
}

export type Report = (code: string, line: number, message: string, fix: string, path?: string) => void;

export function reporter(findings: Finding[], severity: Finding["severity"], mainFile: string): Report {
  return (code, line, message, fix, path = mainFile) =>
    void findings.push({ severity, code, path, line, message, fix });
}

/** Gives the line of each offset. Asked in rising order, it reads the text once. */
export function lineCounter(text: string): (offset: number) => number {
  let [line, start] = [1, 0];
  return (offset) => {
    if (offset < start) [line, start] = [1, 0];
    for (let end = text.indexOf("\n", start); end >= 0 && end < offset; end = text.indexOf("\n", start))
      [line, start] = [line + 1, end + 1];
    return line;
  };
}

/** The line of a top-level key in SKILL.md, else the first. */
export function lineOfKey(text: string, key: string): number {
  return lineCounter(text)(text.indexOf(`\n${key}:`) + 1);
}
