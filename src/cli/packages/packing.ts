import { NOT_RUN } from "../../authoring/imports.ts";
import type { Diagnostic } from "../../core/skill.ts";
import { joinPath } from "../../files/paths.ts";
import { normalText } from "../../skills/pack.ts";
import type { Work } from "../download.ts";
import type { Draft } from "../site/folder.ts";
import type { SiteSkills } from "../site/skills.ts";

/** What the packer of each language has. */
export interface Packing extends Work {
  skills: SiteSkills;
  draft: Draft;
  /** A folder that is removed afterwards. */
  scratch: string;
  diagnostics: Diagnostic[];
}

export interface Need {
  /** The file that has the need. There is none for a package named on the command line. */
  path?: string;
  /** The skill may do without it: it guards the import, or only its instructions name the package. */
  optional: boolean;
}

export interface PackedPackage {
  name: string;
  version: string;
}

const INSTRUCTIONS = /\.(md|sh)$/i;

export function textOf({ files }: SiteSkills, path: string): string {
  return normalText(new TextDecoder().decode(files.get(path)?.bytes));
}

/** The files that match, of those that a task may run or follow. */
export function sourceFiles({ index, files }: SiteSkills, pattern: RegExp): string[] {
  const paths = new Set<string>();
  const outside = new Set(files.keys());
  for (const skill of index.skills) {
    for (const name of skill.files) {
      outside.delete(joinPath(skill.path, name));
      if (pattern.test(name) && !NOT_RUN.test(name)) paths.add(joinPath(skill.path, name));
    }
  }
  // Skills share code, but a collection's README is for the people who set it up.
  return [
    ...paths,
    ...[...outside].filter((path) => pattern.test(path) && !NOT_RUN.test(path) && !INSTRUCTIONS.test(path)),
  ];
}

/** Keeps one need for each key, a required one if there is any, and puts the required first. */
export function distinct<T extends Need>(needs: T[], keyOf: (need: T) => string): T[] {
  const kept = new Map<string, T>();
  for (const need of needs.toSorted((a, b) => Number(a.optional) - Number(b.optional)))
    if (!kept.has(keyOf(need))) kept.set(keyOf(need), need);
  return [...kept.values()];
}

export function leftOut({ path, optional }: Need, name: string, reason: string): Diagnostic {
  const message = `${name} is not in the site. ${reason}`;
  return {
    severity: optional ? "warning" : "error",
    code: "package-left-out",
    message,
    ...(path && { path }),
  };
}
