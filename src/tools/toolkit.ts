import type { JSONSchema7 } from "@ai-sdk/provider";
import type { ExecOptions, ExecResult } from "../core/exec.ts";
import type { Limits } from "../core/limits.ts";
import type { Skill } from "../core/skill.ts";
import type { Room } from "../core/tool.ts";
import type { Workspace } from "../files/workspace.ts";
import { headWithin, scaleRoom } from "../routing/tokens.ts";

const MOST_NAMES = 20;

/** The library, as the tools need it. */
export interface SkillReader {
  list(): Promise<Skill[]>;
  body(name: string): Promise<string>;
  /** `path` may lead to any file of the skill's pack. */
  read(name: string, path: string): Promise<Blob | undefined>;
}

/** What the tools of one conversation work with. */
export interface Workbench {
  limits: Limits;
  exec(commandLine: string, options: ExecOptions): Promise<ExecResult>;
  /** Runs `job` when it is its turn among the conversation's commands and file calls. */
  withFiles<T>(job: (workspace: Workspace) => Promise<T>, signal: AbortSignal): Promise<T>;
  /** Hides the skills' secrets. */
  mask(text: string): string;
}

export const STRING: JSONSchema7 = { type: "string" };
export const STRINGS: JSONSchema7 = { type: "array", items: STRING };
export const OFFSET: JSONSchema7 = { type: "integer", minimum: 0 };

export function objectOf(
  required: Record<string, JSONSchema7>,
  optional: Record<string, JSONSchema7> = {},
): JSONSchema7 {
  const names = Object.keys(required);
  return {
    type: "object",
    properties: { ...required, ...optional },
    ...(names.length > 0 && { required: names }),
    additionalProperties: false,
  };
}

export function someNames(names: readonly string[], most = MOST_NAMES): string {
  const shown = names.slice(0, most).join(", ") || "none";
  return names.length > most ? `${shown} and ${names.length - most} more` : shown;
}

/** As much of `text` from the character `offset` as fits, and where to read on. */
export function pageOf(text: string, offset: number, room: Room, how = "call again with"): string {
  if (offset > text.length) throw new Error(`The offset is past the end, which is at ${text.length}.`);
  const rest = text.slice(offset);
  const page = headWithin(rest, scaleRoom(room, 0.9));
  if (page.length === rest.length) return page;
  return `${page}\n[${rest.length - page.length} more characters: ${how} offset ${offset + page.length}.]`;
}
