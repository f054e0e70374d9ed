import type { SkillEvent } from "../core/events.ts";
import type { Skill } from "../core/skill.ts";
import type { Room } from "../core/tool.ts";
import { excerptsOf, sectionsOf } from "../routing/sections.ts";
import { fits, headWithin, scaleRoom } from "../routing/tokens.ts";
import { type SkillReader, someNames } from "./toolkit.ts";

/** What the list of a skill's files may take of the room for its instructions. */
const FILE_LIST_SHARE = 0.1;
const OUTLINE_SHARE = 0.15;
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

/** The parts of a long body that suit `query`, and how to get the others. */
async function abridged(skill: Skill, body: string, room: Room, query: string): Promise<string> {
  const sections = sectionsOf(body);
  const excerpts = await excerptsOf(sections, query, scaleRoom(room, 1 - OUTLINE_SHARE));
  const read = `read_skill_resource with skill_name "${skill.name}", resource_name "SKILL.md"`;
  const texts = excerpts.map(({ text, start, length }) =>
    text.length < length
      ? `${text.trimEnd()}\n[It goes on: ${read}, offset ${start + text.length}.]\n`
      : text,
  );
  const shown = new Set(excerpts.map(({ start }) => start));
  const others = sections.flatMap(({ heading, start }) => (shown.has(start) ? [] : heading)).join("; ");
  const outline = headWithin(others, scaleRoom(room, OUTLINE_SHARE / 2));
  const more = outline === others ? "" : "…";
  return `${texts.join("")}${others && `[Other sections: ${outline}${more}. Get one by ${read} and section.]`}`;
}

/** What the model reads when a skill is loaded for `query`. `args` is what followed `/skill-name`. */
export async function instructionsOf(
  skill: Skill,
  body: string,
  room: Room,
  { query, args }: { query: string; args?: string },
): Promise<string> {
  const bodyRoom = scaleRoom(room, 1 - FILE_LIST_SHARE);
  const text = fits(body, bodyRoom) ? body : await abridged(skill, body, bodyRoom, query);
  const resources = resourcesOf(skill);
  const mostFiles = Math.min(Math.ceil((room.tokens * FILE_LIST_SHARE) / TOKENS_PER_FILE), 100);
  const lines = [
    openingOf(skill),
    fillIn(text, skill, args).trim(),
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
  const instructions = await instructionsOf(skill, await library.body(skill.name), room, {
    query: args,
    args,
  });
  return { type: "skill", name: skill.name, instructions };
}

/** Forgives letter case, and `_` or a space for `-`. */
export function findByName(skills: readonly Skill[], name: string): Skill | undefined {
  const loose = (text: string) => text.trim().toLowerCase().replace(/[_ ]/g, "-");
  return (
    skills.find((skill) => skill.name === name) ?? skills.find((skill) => loose(skill.name) === loose(name))
  );
}
