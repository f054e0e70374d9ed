import { abortable } from "../core/abort.ts";
import type { Ranked } from "../core/events.ts";
import type { Embedder, PrepareOptions } from "../core/model.ts";
import type { Skill } from "../core/skill.ts";
import type { Store } from "../storage/store.ts";
import { withoutExclusions } from "./exclusions.ts";
import { LastingIndex, type Listed } from "./lasting-index.ts";
import { blend, MeaningIndex } from "./meaning.ts";
import { rankShards } from "./rank.ts";
import type { Shard } from "./shard.ts";

/** Ranking waits this long for embeddings that are still being made, and then goes by words alone. */
const PATIENCE_MS = 3000;

interface Library {
  list(): Promise<Skill[]>;
  body(name: string): Promise<string>;
  onChange(listener: () => void): unknown;
}

function listed(skill: Skill, library: Library): Listed {
  const { name, id, digest, description, whenToUse = "", files, origin } = skill;
  const scripts = files.filter((path) => path.startsWith("scripts/")).join(" ");
  return {
    name,
    description: withoutExclusions(`${description} ${whenToUse}`),
    version: `${id} ${digest} ${origin}`,
    // A hosted skill's body is a download, which ranking must not cause.
    body: async () => (origin === "bundled" ? scripts : `${scripts}\n${await library.body(name)}`),
  };
}

/** Ranks a library's skills, and follows its changes. */
export class SkillRanker {
  readonly #library: Library;
  readonly #index: LastingIndex;
  readonly #signal: AbortSignal;
  readonly #store: Store;
  #shards: Promise<Shard[]> | undefined;
  #meaning:
    | { index: MeaningIndex; signal: AbortSignal; vectors?: Promise<Map<string, Float32Array>> }
    | undefined;

  constructor(library: Library, store: Store, signal: AbortSignal) {
    this.#library = library;
    this.#store = store;
    this.#index = new LastingIndex(store, "routing/skills/");
    this.#signal = signal;
    library.onChange(() => {
      this.#shards = undefined;
      if (this.#meaning) this.#meaning.vectors = undefined;
    });
  }

  /** Ranks by meaning too, until `signal` aborts. Resolves once every skill has its vector. */
  async useEmbedder(
    embedder: Embedder,
    signal: AbortSignal,
    onProgress?: PrepareOptions["onProgress"],
  ): Promise<void> {
    const index = new MeaningIndex(embedder, this.#store, "routing/vectors");
    const vectors = this.#listed().then((skills) => index.vectorsOf(skills, { signal, onProgress }));
    this.#meaning = { index, signal, vectors };
    await vectors;
  }

  async rank(query: string): Promise<Ranked[]> {
    const meaning = this.#meaning;
    if (!meaning || meaning.signal.aborted || !query.trim()) return this.#rankByWords(query);
    const { index, signal } = meaning;
    meaning.vectors ??= this.#listed().then((skills) => index.vectorsOf(skills, { signal }));
    const embedding = meaning.vectors.then(
      async (vectors) => [vectors, await index.embedQuery(query)] as const,
    );
    // A broken embedding model must not take the skills with it. `useEmbedder` is what reports the failure.
    const [lexical, embedded] = await Promise.all([
      this.#rankByWords(query),
      abortable(embedding, AbortSignal.timeout(PATIENCE_MS)).catch(() => undefined),
    ]);
    return embedded ? blend(lexical, ...embedded) : lexical;
  }

  async #listed(): Promise<Listed[]> {
    return (await this.#library.list())
      .filter(({ disabled }) => !disabled)
      .map((skill) => listed(skill, this.#library));
  }

  async #rankByWords(query: string): Promise<Ranked[]> {
    this.#shards ??= this.#listed().then((skills) => this.#index.shardsOf(skills, this.#signal));
    const asked = this.#shards;
    const [shards] = await Promise.allSettled([asked]);
    // The library changed meanwhile, which may also be why a body could not be read.
    if (this.#shards !== asked) return this.#rankByWords(query);
    if (shards.status === "fulfilled") return rankShards(shards.value, query);
    this.#shards = undefined;
    throw shards.reason;
  }
}
