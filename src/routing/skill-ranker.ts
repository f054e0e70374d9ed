import type { Ranked } from "../core/events.ts";
import type { Skill } from "../core/skill.ts";
import type { Store } from "../storage/store.ts";
import { LastingIndex, type Listed } from "./lasting-index.ts";
import { rankShards } from "./rank.ts";
import type { Shard } from "./shard.ts";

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
    description: `${description} ${whenToUse}`,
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
  #shards: Promise<Shard[]> | undefined;

  constructor(library: Library, store: Store, signal: AbortSignal) {
    this.#library = library;
    this.#index = new LastingIndex(store, "routing/skills/");
    this.#signal = signal;
    library.onChange(() => (this.#shards = undefined));
  }

  async rank(query: string): Promise<Ranked[]> {
    this.#shards ??= this.#library.list().then((skills) =>
      this.#index.shardsOf(
        skills.map((skill) => listed(skill, this.#library)),
        this.#signal,
      ),
    );
    const asked = this.#shards;
    const [shards] = await Promise.allSettled([asked]);
    // The library changed meanwhile, which may also be why a body could not be read.
    if (this.#shards !== asked) return this.rank(query);
    if (shards.status === "fulfilled") return rankShards(shards.value, query);
    this.#shards = undefined;
    throw shards.reason;
  }
}
