import type { Skill } from "../core/skill.ts";
import type { Rank } from "./rank.ts";
import { estimateTokens, headWithin } from "./tokens.ts";

/** Past this many, even a large model chooses better from a short list. */
const MOST_CATALOGUED = 200;
/** A description is never cut shorter than this; the list gets shorter instead. */
const LEAST_DESCRIPTION_TOKENS = 45;

function lineOf(skill: Skill, tokens: number): string {
  const about = `${skill.description} ${skill.whenToUse ?? ""}`.replace(/\s+/g, " ").trim();
  const shown = headWithin(about, { tokens, chars: about.length });
  return `- ${skill.name}: ${shown}${shown === about ? "" : "…"}`;
}

/** A line for each of the first skills, as many as fit. At least one. */
export function listSkills(skills: readonly Skill[], tokens: number): string[] {
  const linesWithin = (descriptionTokens: number) => {
    const lines: string[] = [];
    let used = 0;
    for (const skill of skills) {
      const line = lineOf(skill, descriptionTokens);
      used += estimateTokens(line) + 1;
      if (used > tokens && lines.length > 0) break;
      lines.push(line);
    }
    return lines;
  };
  const whole = linesWithin(tokens);
  if (whole.length === skills.length) return whole;
  const names = estimateTokens(skills.map(({ name }) => `- ${name}: …\n `).join(""));
  return linesWithin(Math.max((tokens - names) / skills.length - 2, LEAST_DESCRIPTION_TOKENS));
}

/** Those of `skills` that match `query`, best first. */
export async function matchSkills(skills: readonly Skill[], rank: Rank, query: string): Promise<Skill[]> {
  const byName = new Map(skills.map((skill) => [skill.name, skill]));
  return (await rank(query)).flatMap(({ name }) => byName.get(name) ?? []);
}

/** A line for every skill, or nothing if they do not all fit. */
export function catalogueOf(skills: readonly Skill[], tokens: number): string | undefined {
  const lines = skills.length <= MOST_CATALOGUED ? listSkills(skills, tokens) : [];
  return lines.length === skills.length ? lines.join("\n") : undefined;
}

export function shortList(skills: readonly Skill[], tokens: number): string {
  return `Skills that may suit this request (search_skills finds others):\n${listSkills(skills, tokens).join("\n")}`;
}
