import type { Ranked } from "../core/events.ts";
import type { Embedder, PrepareOptions } from "../core/model.ts";
import { Queue } from "../core/queue.ts";
import type { Store } from "../storage/store.ts";
import { byScore } from "./rank.ts";
import type { Ability as Whole } from "./shard.ts";

type Ability = Pick<Whole, "name" | "description">;

/** Small embedding models were trained on about 128 tokens. */
const TEXT_CHARS = 480;
const SAVE_EVERY = 100;
/** Unrelated texts have about this cosine. */
const CHANCE_SIMILARITY = 0.1;
/** What a cosine of 1 is worth, in the units of the lexical score. */
const MEANING_WEIGHT = 25;

const textOf = ({ name, description }: Ability): string =>
  `${name.replace(/[-_]|(?<=[a-z])(?=[A-Z])/g, " ")}: ${description}`.trim().slice(0, TEXT_CHARS);

/** Adds closeness in meaning to a lexical ranking. */
export function blend(
  lexical: readonly Ranked[],
  vectors: ReadonlyMap<string, Float32Array>,
  query: Float32Array,
): Ranked[] {
  const byName = new Map(lexical.map((entry) => [entry.name, entry]));
  for (const [name, vector] of vectors) {
    let similarity = 0;
    for (let at = 0; at < query.length; at++) similarity += (query[at] as number) * (vector[at] as number);
    const entry = byName.get(name) ?? { name, score: 0, words: [], bodyWords: [] };
    const score = entry.score + MEANING_WEIGHT * Math.max(similarity - CHANCE_SIMILARITY, 0);
    if (score > 0) byName.set(name, { ...entry, score, similarity });
  }
  return [...byName.values()].sort(byScore);
}

/** The vectors of a changing set of abilities, kept in the store. */
export class MeaningIndex {
  readonly #embedder: Embedder;
  readonly #store: Store;
  readonly #key: string;
  readonly #updates = new Queue();

  constructor(embedder: Embedder, store: Store, key: string) {
    this.#embedder = embedder;
    this.#store = store;
    this.#key = key;
  }

  /** By name. Only descriptions that are new are embedded. */
  vectorsOf(abilities: readonly Ability[], options: PrepareOptions): Promise<Map<string, Float32Array>> {
    return this.#updates.run(async () => {
      const { id } = this.#embedder;
      await this.#embedder.load(options);
      const stored = await this.#store.get<{ id: string; byText: Map<string, Float32Array> }>(this.#key);
      const texts = new Set(abilities.map(textOf));
      const byText = new Map(
        [...(stored?.id === id ? stored.byText : [])].filter(([text]) => texts.has(text)),
      );
      const missing = [...texts].filter((text) => !byText.has(text));
      for (const [index, text] of missing.entries()) {
        options.signal?.throwIfAborted();
        byText.set(text, await this.#embedder.embed(text));
        const count = index + 1;
        options.onProgress?.({ phase: "load", fraction: count / missing.length });
        if (count % SAVE_EVERY > 0 && count < missing.length) continue;
        // With storage full, they are made again after a reload.
        await Promise.allSettled([this.#store.write({ put: [{ key: this.#key, value: { id, byText } }] })]);
      }
      return new Map(abilities.map((ability) => [ability.name, byText.get(textOf(ability)) as Float32Array]));
    });
  }

  embedQuery(query: string): Promise<Float32Array> {
    return this.#embedder.embed(query.slice(0, TEXT_CHARS));
  }
}
