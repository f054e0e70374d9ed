import MiniSearch from "minisearch";
import type { Skill } from "../core/skill.ts";

export interface Ranked {
  name: string;
  score: number;
}

const UNSPACED = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}\p{scx=Thai}`;
const LETTER = String.raw`[\p{L}\p{N}\p{M}]`;
const RUNS = new RegExp(`((?:(?=${LETTER})[${UNSPACED}])+)|(?:(?![${UNSPACED}])${LETTER})+`, "gu");

const STOP_WORDS = new Set(
  `a an and are as at be by can do for from has have how i if in into is it me my of on or please that the this to
  use used using want was we what when with you your`.split(/\s+/),
);

/** Words, and overlapping pairs of characters for scripts that put no space between words. */
function tokenize(text: string): string[] {
  return [...text.normalize("NFKC").toLowerCase().matchAll(RUNS)].flatMap(([run, unspaced]) => {
    if (!unspaced) return STOP_WORDS.has(run) ? [] : run.replace(/(?<=.{2}[^s])s$/, "");
    const characters = [...run];
    return characters.length === 1 ? run : characters.slice(1).map((next, index) => characters[index] + next);
  });
}

/** Ranks a fixed set of skills by name and description. */
export class SkillIndex {
  readonly #search = new MiniSearch<Skill>({
    fields: ["name", "description", "whenToUse"],
    idField: "name",
    tokenize,
    processTerm: (term) => term,
    searchOptions: { boost: { name: 2 }, prefix: (term) => term.length > 3 },
  });

  constructor(skills: readonly Skill[]) {
    this.#search.addAll(skills);
  }

  /** Only the skills that match, best first. */
  rank(query: string): Ranked[] {
    // A pasted document repeats its words, and each repeat would be a search of its own.
    const words = [...new Set(tokenize(query))];
    const results = this.#search.search(query, { tokenize: () => words });
    return results.map(({ id, score }) => ({ name: id, score }));
  }
}
