import type { Ranked } from "../core/events.ts";
import { gistOf } from "./rank.ts";
import { termsOf, weightOf } from "./words.ts";

/** A winner is clear when it scores this many times the next. */
const CLEAR_LEAD = 1.3;
const MOST_CONTENDERS = 3;
/** A request that shares this many words with a description is about it, however long it is. */
const MANY_WORDS = 5;
const LEAST_SHARE = 0.25;
const CLOSE_MEANING = 0.6;

/** One word in common is chance, as "capital" is in "the capital of France", unless it is the whole name. */
function isAbout(
  { name, words, bodyWords, similarity = 0 }: Ranked,
  queryTerms: Map<string, string>,
): boolean {
  if (similarity >= CLOSE_MEANING) return true;
  const nameTerms = [...termsOf(name).keys()];
  const isNamed = nameTerms.length > 0 && nameTerms.every((term) => queryTerms.has(term));
  const matched = words.filter((word) => !/^\d+$/.test(word)).length + Number(isNamed);
  const share =
    (matched + bodyWords.length / 2) /
    [...queryTerms.keys()].reduce((total, term) => total + weightOf(term), 0);
  const isBackedByBody = matched >= 1 && bodyWords.length >= 1 && share >= 2 * LEAST_SHARE;
  return isBackedByBody || matched >= MANY_WORDS || (matched >= 2 && share >= LEAST_SHARE);
}

/** The abilities that a request is about: none, a clear winner, or a few that only a model can tell apart. */
export function contendersOf(ranked: readonly Ranked[], query: string): string[] {
  const [best] = ranked;
  if (!best) return [];
  const close = ranked.slice(0, MOST_CONTENDERS).filter(({ score }) => score * CLEAR_LEAD > best.score);
  const terms = termsOf(gistOf(query));
  return close.some((entry) => isAbout(entry, terms)) ? close.map(({ name }) => name) : [];
}
