import type { Entry } from "../core/files.ts";
import type { Diagnostic, Skill } from "../core/skill.ts";

/** A skill as its pack describes it. `name` is the one it asks for, or in a library the one it was given. */
export interface PackSkill extends Omit<Skill, "dir" | "digest" | "origin" | "source"> {
  /** Its folder in the pack; empty at the root. */
  path: string;
  /** The folder of the plugin that it belongs to; empty for the pack's root. */
  pluginPath: string;
  /** `SKILL.md`, as this skill spells it. */
  mainFile: string;
  /** Where the body starts in `normalText` of that file, in UTF-16 units, so that reading it needs no parser. */
  bodyStart: number;
  /** Covers only the files in its folder. */
  ownDigest: string;
}

export interface PackFiles {
  /** By path in the pack. */
  entries: Map<string, Entry>;
  blobs: Map<string, Blob>;
}

/** What one source holds. */
export interface PackContent extends PackFiles {
  digest: string;
  skills: PackSkill[];
  /** True when the pack is one skill, or skills side by side with nothing else. */
  flat: boolean;
}

/** There is no `content` when nothing can be installed. */
export interface PackReading {
  content?: PackContent;
  diagnostics: Diagnostic[];
}

/** A pack in the library. Its files are kept apart, so that listing skills never loads them. */
export interface Pack extends Omit<PackContent, keyof PackFiles> {
  id: string;
  origin: Skill["origin"];
  source?: string;
  stored: boolean;
  /** Every skill's folder, those of removed skills too. */
  folders: string[];
}

/** Where a pack came from, which decides what counts as a new version of one of its skills. */
export interface Provenance {
  /** A URL names its content for certain, a file's name less so, and bare bytes not at all. */
  kind: "url" | "file" | "nameless";
  key: string;
  /** The name for a skill that has neither one of its own nor a folder. */
  stem?: string;
}

export function normalText(text: string): string {
  return text.replace(/\r\n?/g, "\n").replace(/^\uFEFF+/, "");
}

export function warning(code: string, message: string, path?: string): Diagnostic {
  return { severity: "warning", code, message, ...(path && { path }) };
}

/** One warning for many paths or names. */
export function someOf(names: readonly string[]): string {
  const more = names.length - 3;
  return names.slice(0, 3).join(", ") + (more > 0 ? ` and ${more} more` : "");
}
