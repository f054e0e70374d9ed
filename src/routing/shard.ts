import { eachWord, hashOf } from "./words.ts";

/** Anything that can be ranked: a skill, a draft of one, a script or a tool. */
export interface Ability {
  name: string;
  /** The words of the name, if they are not `name` itself. */
  title?: string;
  description: string;
  body?: string;
}

/** Raise this whenever words or weights change, so that stored shards are made again. */
export const SHARD_VERSION = 3;
/** What a body says after this adds time, and nothing to the ranking. */
export const BODY_CHARS = 30_000;

export const IN_NAME = 1;
export const IN_DESCRIPTION = 2;
const IN_BODY = 4;

/** BM25's constants. The usual lengths are fixed, so that one shard never depends on another. */
const FIELDS = [
  { key: "title", flag: IN_NAME, weight: 0.7, saturation: 0.5, usualLength: 3, lengthEffect: 0.3 },
  { key: "description", flag: IN_DESCRIPTION, weight: 1, saturation: 1, usualLength: 35, lengthEffect: 0.4 },
  { key: "body", flag: IN_BODY, weight: 1, saturation: 3, usualLength: 1000, lengthEffect: 0.4 },
] as const;

/** An inverted index in flat arrays, which cross to a worker or into storage at the cost of a copy. */
export interface Shard {
  names: string[];
  /** The terms' hashes, sorted. The postings of `terms[i]` run from `starts[i]` to `starts[i + 1]`. */
  terms: Uint32Array;
  starts: Uint32Array;
  abilities: Uint32Array;
  weights: Float32Array;
  fields: Uint8Array;
}

interface Posting {
  ability: number;
  weight: number;
  fields: number;
}

export function buildShard(abilities: readonly Ability[]): Shard {
  const byTerm = new Map<number, Posting[]>();
  for (const [ability, { name, title = name, ...rest }] of abilities.entries()) {
    const texts = { title, ...rest };
    for (const { key, flag, weight, saturation, usualLength, lengthEffect } of FIELDS) {
      const counts = new Map<string, number>();
      let length = 0;
      eachWord((texts[key] ?? "").slice(0, BODY_CHARS), (term) => {
        counts.set(term, (counts.get(term) ?? 0) + 1);
        length++;
      });
      const damping = saturation * (1 - lengthEffect + (lengthEffect * length) / usualLength);
      for (const [term, count] of counts) {
        const hash = hashOf(term);
        const postings = byTerm.get(hash) ?? [];
        if (postings.length === 0) byTerm.set(hash, postings);
        if (postings.at(-1)?.ability !== ability) postings.push({ ability, weight: 0, fields: 0 });
        const posting = postings.at(-1) as Posting;
        posting.weight += (weight * count) / (count + damping);
        posting.fields |= flag;
      }
    }
  }
  const terms = Uint32Array.from(byTerm.keys()).sort();
  const starts = new Uint32Array(terms.length + 1);
  const all: Posting[] = [];
  for (const [index, term] of terms.entries()) {
    for (const posting of byTerm.get(term) ?? []) all.push(posting);
    starts[index + 1] = all.length;
  }
  return {
    names: abilities.map(({ name }) => name),
    terms,
    starts,
    abilities: Uint32Array.from(all, ({ ability }) => ability),
    weights: Float32Array.from(all, ({ weight }) => weight),
    fields: Uint8Array.from(all, ({ fields }) => fields),
  };
}

/** Where the postings of a term start and end. */
export function postingsOf({ terms, starts }: Shard, hash: number): [start: number, end: number] {
  let [low, high] = [0, terms.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((terms[middle] as number) < hash) low = middle + 1;
    else high = middle;
  }
  return terms[low] === hash ? [starts[low] as number, starts[low + 1] as number] : [0, 0];
}
