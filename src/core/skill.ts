import type { Entry } from "./files.ts";
import type { Signature } from "./signature.ts";

export interface Diagnostic {
  severity: "error" | "warning";
  code: string;
  message: string;
  path?: string;
}

/** A script that defines `execute(params)`, with the `parameters` and `returns` that were declared for it. */
export interface TypedScript extends Signature {
  name: string;
  description: string;
  /** Relative to the skill. */
  path: string;
  /** It is the skill itself, not one of its parts. */
  isMain?: boolean;
}

export interface Skill {
  /** Stable across updates: the skill's source and its path there. */
  id: string;
  /** Unique in the library, and safe as a folder name. */
  name: string;
  description: string;
  /** `/skills/<name>` */
  dir: string;
  /** Relative to `dir`, sorted. */
  files: string[];
  /** Changes whenever any file of the skill's pack does. */
  digest: string;
  origin: "bundled" | "installed" | "url";
  /** The URL (without its query), file or folder that it came from, if that had a name. */
  source?: string;
  whenToUse?: string;
  argumentHint?: string;
  /** False with `disable-model-invocation`: only `/name` loads it. */
  modelInvocable: boolean;
  userInvocable: boolean;
  /** Switched off by the user: neither the model nor `/name` loads it. */
  disabled?: boolean;
  frontMatter: Record<string, unknown>;
  typed?: TypedScript[];
  /** The workflows that came with it. */
  workflows?: { path: string; text: string }[];
  /** The warnings about its SKILL.md, if there were any. */
  diagnostics?: Diagnostic[];
}

export interface MountedSkill {
  skill: Skill;
  /** Where the files really lie: `skill.dir`, or a folder under `/packs` to which `skill.dir` links. */
  realDir: string;
  /** The root of the skill's pack, for `${CLAUDE_PLUGIN_ROOT}`. */
  packDir: string;
  /** It has the name that one of the host's own skills asked for. */
  hidesHostSkill?: boolean;
}

/** The library as commands see it. Immutable: a changed library has new mounts. */
export interface Mounts {
  /** By name. */
  skills: ReadonlyMap<string, MountedSkill>;
  /** By absolute path, under `/skills` and `/packs`. */
  entries: ReadonlyMap<string, Entry>;
  /** The blobs that `entries` name. Those of a hosted skill are missing until it is downloaded. */
  blobs: ReadonlyMap<string, Blob>;
}

export interface MountSource {
  /** Resolves to the same object, at no cost, until the library changes. */
  mounts(): Promise<Mounts>;
  /** Fetches the hosted skill (or shared file) at or around the absolute `path`; nothing to do if it is here. */
  download(path: string, signal?: AbortSignal): Promise<void>;
}
