import { ownModules } from "../authoring/imports.ts";
import { findNeeds, type SkillNeeds, toolScripts } from "../authoring/needs.ts";
import type { Skill } from "../core/skill.ts";
import type { SkillLibrary } from "../skills/library.ts";

/** Each skill of a pack has the pack's modules, which are collected once. */
const packModules = new WeakMap<Skill, ReadonlySet<string>>();

/** A script may import a module of another skill in its pack. */
async function modulesOf(skill: Skill, library: SkillLibrary): Promise<ReadonlySet<string>> {
  const skills = packModules.has(skill) ? [] : await library.list();
  const known = packModules.get(skill);
  if (known) return known;
  const siblings = skills.filter(({ digest }) => digest === skill.digest);
  const modules = ownModules(siblings.flatMap(({ files }) => files));
  for (const sibling of siblings) packModules.set(sibling, modules);
  return modules;
}

export async function readNeeds(skill: Skill, library: SkillLibrary): Promise<SkillNeeds> {
  const scripts = new Map<string, string>();
  for (const path of toolScripts(skill.files))
    scripts.set(path, (await (await library.read(skill.name, path))?.text()) ?? "");
  return findNeeds(scripts, scripts.size > 0 ? await modulesOf(skill, library) : new Set());
}
