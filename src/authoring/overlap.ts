import type { Skill } from "../core/skill.ts";
import { withoutExclusions } from "../routing/exclusions.ts";
import type { Rank } from "../routing/rank.ts";
import type { Overlap } from "./studio-types.ts";

const LEAST_SHARE = 0.2;
const LEAST_WORDS = 2;
const MOST_RIVALS = 5;
const MOST_EXCLUSION_WORDS = 14;

/** What a description's first clause says that the skill does. */
function purposeOf({ description }: Skill): string {
  const [clause = ""] = description.split(/[.;:!?](?:\s|$)|[。；：(\n]| [-—–] /);
  const words = clause.trim().split(/\s+/);
  return words.slice(0, MOST_EXCLUSION_WORDS).join(" ") + (words.length > MOST_EXCLUSION_WORDS ? "…" : "");
}

/** Takes the skill's description as a request, and sees who else answers to it. */
export async function findOverlap(skill: Skill, skills: readonly Skill[], rank: Rank): Promise<Overlap[]> {
  const ranked = await rank(withoutExclusions(`${skill.description} ${skill.whenToUse ?? ""}`));
  const own = (ranked.find(({ name }) => name === skill.name) ?? ranked[0])?.score ?? 1;
  const rivals = new Map(skills.map((other) => [other.name, other]));
  return ranked
    .flatMap(({ name, score, words }) => {
      const rival = rivals.get(name);
      const share = score / own;
      if (name === skill.name || !rival?.modelInvocable || share < LEAST_SHARE || words.length < LEAST_WORDS)
        return [];
      return { skill: name, share, words, exclusion: `Not for what ${name} does (${purposeOf(rival)}).` };
    })
    .slice(0, MOST_RIVALS);
}
