import type { SkillEvent } from "../core/events.ts";
import type { Skill } from "../core/skill.ts";
import type { Room } from "../core/tool.ts";
import { headWithin, scaleRoom } from "../routing/tokens.ts";
import { type SkillReader, someNames } from "./toolkit.ts";

/** What the list of a skill's files may take of the room for its instructions. */
const FILE_LIST_SHARE = 0.1;
const TOKENS_PER_FILE = 10;

export const isSkillMd = (path: string): boolean => path.toLowerCase() === "skill.md";

/** Scripts first: they are what a short list must not lose. */
export function resourcesOf({ files }: Skill): string[] {
  const isScript = (path: string) => Number(path.startsWith("scripts/"));
  return files.filter((path) => !isSkillMd(path)).sort((a, b) => isScript(b) - isScript(a));
}

/** In one pass, so that an argument which looks like a placeholder stays as it was typed. */
function fillIn(text: string, skill: Skill, args: string | undefined): string {
  const words = Array.from(
    args?.matchAll(/"([^"]*)"|'([^']*)'|\S+/g) ?? [],
    (word) => word[1] ?? word[2] ?? word[0],
  );
  const placeholders =
    /\$\{CLAUDE_SKILL_DIR\}|\{baseDir\}|\$ARGUMENTS\[(\d+)\]|\$ARGUMENTS\b|\$(\d)(?![.,]?\d)/g;
  return text.replace(placeholders, (found, long?: string, short?: string) => {
    const index = long ?? short;
    // With no such argument, `$1` is more likely a price or a line of shell.
    if (index !== undefined) return words[Number(index)] ?? found;
    return found === "$ARGUMENTS" ? (args ?? "<from the user's request>") : skill.dir;
  });
}

/** The version lets a skill that has changed be loaded again. */
export function openingOf({ name, digest }: Skill): string {
  return `<skill_content name="${name}" version="${digest.slice(-6)}">`;
}

/** What the model reads when a skill is loaded. `args` is what followed `/skill-name`. */
export function instructionsOf(skill: Skill, body: string, room: Room, args?: string): string {
  const head = headWithin(body, scaleRoom(room, 1 - FILE_LIST_SHARE));
  const resources = resourcesOf(skill);
  const mostFiles = Math.min(Math.ceil((room.tokens * FILE_LIST_SHARE) / TOKENS_PER_FILE), 100);
  const lines = [
    openingOf(skill),
    fillIn(head, skill, args).trim(),
    head.length < body.length &&
      `[The instructions go on: read_skill_resource with resource_name "SKILL.md", offset ${head.length}.]`,
    resources.length > 0 && `\nFiles of this skill, in ${skill.dir}: ${someNames(resources, mostFiles)}`,
    "</skill_content>",
  ];
  return lines.filter(Boolean).join("\n");
}

/** The event for a message that starts with `/skill-name`. Any other, such as one that starts with a path, has none. */
export async function invokedSkill(
  text: string,
  library: SkillReader,
  room: Room,
): Promise<SkillEvent | undefined> {
  const [command, name] = /^\s*\/(\S+)/.exec(text) ?? [];
  if (!command) return undefined;
  const skill = findByName(await library.list(), name ?? "");
  if (!skill?.userInvocable) return undefined;
  const args = text.slice(command.length).trim();
  const instructions = instructionsOf(skill, await library.body(skill.name), room, args);
  return { type: "skill", name: skill.name, instructions };
}

/** Forgives letter case, and `_` or a space for `-`. */
export function findByName(skills: readonly Skill[], name: string): Skill | undefined {
  const loose = (text: string) => text.trim().toLowerCase().replace(/[_ ]/g, "-");
  return (
    skills.find((skill) => skill.name === name) ?? skills.find((skill) => loose(skill.name) === loose(name))
  );
}
