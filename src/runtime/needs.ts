import { findNeeds, type SkillNeeds, toolScripts } from "../authoring/needs.ts";
import type { Skill } from "../core/skill.ts";
import type { SkillLibrary } from "../skills/library.ts";

export async function readNeeds(skill: Skill, library: SkillLibrary): Promise<SkillNeeds> {
  const scripts = new Map<string, string>();
  for (const path of toolScripts(skill.files))
    scripts.set(path, (await (await library.read(skill.name, path))?.text()) ?? "");
  // A script may import a module of another skill in its pack.
  const siblings =
    scripts.size > 0 ? (await library.list()).filter(({ digest }) => digest === skill.digest) : [];
  return findNeeds(
    scripts,
    siblings.flatMap(({ files }) => files.filter((path) => path.endsWith(".py"))),
  );
}
