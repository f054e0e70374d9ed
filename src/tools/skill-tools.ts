import { quoteCommand } from "../core/exec.ts";
import type { Skill } from "../core/skill.ts";
import type { Tool, ToolContext } from "../core/tool.ts";
import { nameOf, resolvePath } from "../files/paths.ts";
import { listSkills, matchSkills } from "../routing/catalogue.ts";
import type { Rank } from "../routing/rank.ts";
import { scoreSections, sectionsOf } from "../routing/sections.ts";
import { runCommand } from "./command-tools.ts";
import { showFile } from "./file-tools.ts";
import { findByName, instructionsOf, isSkillMd, openingOf, resourcesOf } from "./skill-instructions.ts";
import {
  OFFSET,
  objectOf,
  pageOf,
  type SkillReader,
  STRING,
  STRINGS,
  someNames,
  type Workbench,
} from "./toolkit.ts";

const MOST_RESULTS = 10;

/** The skill's file that `given` names: by path, with or without the skill's folder, or by a name that only one has. */
function findFile(skill: Skill, given: string): string | undefined {
  const wanted = given.replaceAll("\\", "/");
  const paths = [resolvePath(skill.dir, wanted), resolvePath("/skills", wanted)];
  for (const path of paths) {
    const exact = skill.files.find((file) => `${skill.dir}/${file}` === path);
    if (exact) return exact;
  }
  const named = skill.files.filter((file) =>
    [nameOf(file), nameOf(file).replace(/\.\w+$/, "")].includes(wanted),
  );
  return named.length === 1 ? named[0] : undefined;
}

function noSuchFile(skill: Skill, given: string): Error {
  return new Error(
    `The skill ${skill.name} has no file "${given}". It has: ${someNames(resourcesOf(skill))}.`,
  );
}

async function sectionStart(text: string, wanted: string): Promise<number> {
  const sections = sectionsOf(text);
  const heading = wanted.replace(/^#+/, "").trim().toLowerCase();
  const exact = sections.find((section) => section.heading.toLowerCase() === heading);
  if (exact) return exact.start;
  const scores = await scoreSections(sections, wanted);
  const best = scores.reduce((most, score) => Math.max(most, score), 0);
  const found = best > 0 && sections[scores.indexOf(best)];
  if (found) return found.start;
  throw new Error(
    `No section matches "${wanted}". There are: ${someNames(sections.map((it) => it.heading))}.`,
  );
}

export function skillTools(bench: Workbench, library: SkillReader, rank: Rank): Tool[] {
  const invocable = async () => (await library.list()).filter((skill) => skill.modelInvocable);

  const skillNamed = async (name: string, { loaded }: ToolContext): Promise<Skill> => {
    const skill = findByName(await library.list(), name);
    if (skill?.disabled) throw new Error(`The user has switched the skill ${skill.name} off.`);
    if (skill && (skill.modelInvocable || loaded.includes(skill.name))) return skill;
    if (skill) throw new Error(`Only the user can start this skill, by typing /${skill.name}.`);
    const skills = await invocable();
    const nearestFirst = new Set([...(await matchSkills(skills, rank, name)), ...skills]);
    const names = Array.from(nearestFirst, (other) => other.name);
    throw new Error(`There is no skill "${name}". The skills are: ${someNames(names, MOST_RESULTS)}.`);
  };

  const load: Tool<{ skill_name: string }> = {
    name: "load_skill",
    description: "Get a skill's instructions.",
    inputSchema: objectOf({ skill_name: STRING }),
    async run({ skill_name }, context) {
      const skill = await skillNamed(skill_name, context);
      if (context.sees(openingOf(skill))) {
        const output = `${skill.name} is already loaded. Follow its instructions above.`;
        return { output, loadedSkill: skill.name, alreadyLoaded: true };
      }
      const output = await instructionsOf(skill, await library.body(skill.name), context.budget.skill, {
        query: context.request,
      });
      return { output, loadedSkill: skill.name, paged: true };
    },
  };
  const read: Tool<{ skill_name: string; resource_name: string; section?: string; offset?: number }> = {
    name: "read_skill_resource",
    description: "Read a skill's file, or from one section of it (a heading, or keywords).",
    inputSchema: objectOf({ skill_name: STRING, resource_name: STRING }, { section: STRING, offset: OFFSET }),
    async run({ skill_name, resource_name, section, offset }, context) {
      const skill = await skillNamed(skill_name, context);
      const path = findFile(skill, resource_name) ?? resource_name;
      // Offsets into the instructions count from the end of the front matter.
      const blob = isSkillMd(path)
        ? new Blob([await library.body(skill.name)])
        : await library.read(skill.name, path);
      if (!blob) throw noSuchFile(skill, resource_name);
      const start = section && !offset ? await sectionStart(bench.mask(await blob.text()), section) : offset;
      return showFile(bench, { path, blob, offset: start }, context);
    },
  };
  const run: Tool<{ skill_name: string; script_name: string; args?: string[] }> = {
    name: "run_skill_script",
    description: "Run a skill's script with command-line args.",
    inputSchema: objectOf({ skill_name: STRING, script_name: STRING }, { args: STRINGS }),
    async run({ skill_name, script_name, args = [] }, context) {
      const skill = await skillNamed(skill_name, context);
      const script = findFile(skill, script_name);
      if (!script) throw noSuchFile(skill, script_name);
      return runCommand(bench, quoteCommand([`${skill.dir}/${script}`, ...args]), context, skill.name);
    },
  };
  const search: Tool<{ query: string; offset?: number }> = {
    name: "search_skills",
    description: "Find skills by keywords.",
    inputSchema: objectOf({ query: STRING }, { offset: OFFSET }),
    async run({ query, offset = 0 }, { budget }) {
      const skills = await invocable();
      const found = (await matchSkills(skills, rank, query)).slice(0, MOST_RESULTS);
      if (found.length > 0) return { output: listSkills(found, budget.output.tokens * 0.9).join("\n") };
      const names = skills.map(({ name }) => name).join("\n");
      return {
        output: `No skill matches. All skills:\n${pageOf(names, offset, budget.output)}`,
        paged: true,
      };
    },
  };
  return [load, read, run, search];
}
