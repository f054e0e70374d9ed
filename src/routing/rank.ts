import type { Ranked } from "../core/events.ts";
import { type Ability, buildShard, IN_DESCRIPTION, IN_NAME, postingsOf, type Shard } from "./shard.ts";
import { hashOf, termsOf, weightOf } from "./words.ts";

export type Rank = (query: string) => Promise<Ranked[]>;

/** A request says what it wants at its start or its end; a pasted document lies between. */
const QUERY_END_CHARS = 2000;
/** Rarity is judged as if there were this many more abilities, so that a library of two still has rare words. */
const UNSEEN_ABILITIES = 10;
/** How much a word in a body counts towards that word being common. */
const BODY_COMMONNESS = 0.3;
/** `WebSocket` is one word of the request, not three. */
const PART_WEIGHT = 0.1;
const IN_HEAD = IN_NAME | IN_DESCRIPTION;

export function gistOf(query: string): string {
  if (query.length <= 2 * QUERY_END_CHARS) return query;
  return `${query.slice(0, QUERY_END_CHARS)} ${query.slice(-QUERY_END_CHARS)}`;
}

/** BM25 over name, description and body. Only the abilities that match, best first. */
export function rankShards(shards: readonly Shard[], query: string): Ranked[] {
  const count = shards.reduce((total, { names }) => total + names.length, UNSEEN_ABILITIES);
  const found = shards.map(({ names }) => new Array<Ranked | undefined>(names.length));
  const ranked: Ranked[] = [];
  const seen = new Set<string>();
  const wholeTerms = termsOf(gistOf(query).toLowerCase());
  for (const [term, word] of termsOf(gistOf(query))) {
    const isRepeat = seen.has(word);
    seen.add(word);
    const hash = hashOf(term);
    const ranges = shards.map((shard) => postingsOf(shard, hash));
    let holders = 0;
    for (const [index, [start, end]] of ranges.entries()) {
      const { fields } = shards[index] as Shard;
      for (let at = start; at < end; at++) holders += (fields[at] as number) & IN_HEAD ? 1 : BODY_COMMONNESS;
    }
    const weight = weightOf(term) * (wholeTerms.has(term) ? 1 : PART_WEIGHT);
    const rarity = weight * Math.log(count / Math.max(holders, 1));
    for (const [index, [start, end]] of ranges.entries()) {
      const { names, abilities, weights, fields } = shards[index] as Shard;
      const entries = found[index] as (Ranked | undefined)[];
      for (let at = start; at < end; at++) {
        const ability = abilities[at] as number;
        let entry = entries[ability];
        if (!entry) {
          entry = { name: names[ability] as string, score: 0, words: [], bodyWords: [] };
          entries[ability] = entry;
          ranked.push(entry);
        }
        entry.score += rarity * (weights[at] as number);
        const words = (fields[at] as number) & IN_HEAD ? entry.words : entry.bodyWords;
        // A Chinese word can match both as itself and by its English.
        if (isRepeat && entry.words.includes(word)) continue;
        words.push(word);
      }
    }
  }
  return ranked.sort(byScore);
}

export const byScore = (a: Ranked, b: Ranked): number => b.score - a.score || (a.name < b.name ? -1 : 1);

/** For a handful of abilities, which need no index that lasts. */
export function rankAbilities(abilities: readonly Ability[], query: string): Ranked[] {
  return rankShards([buildShard(abilities)], query);
}
