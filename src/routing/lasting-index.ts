import type { Store } from "../storage/store.ts";
import { type Ability, BODY_CHARS, buildShard, SHARD_VERSION, type Shard } from "./shard.ts";
import { hashOf } from "./words.ts";

/** A change to one ability indexes only those that share its shard again. */
const SHARDS = 16;
/** Less text than this is indexed sooner than a worker starts. */
const INLINE_CHARS = 20_000;

/** An ability whose body is read only when its `version` is new to the index. */
export interface Listed extends Omit<Ability, "body"> {
  version: string;
  body?(): Promise<string>;
}

interface Kept {
  contents: string;
  shard: Shard;
}

type Builder = Awaited<ReturnType<typeof import("./index-worker.ts").startBuilder>>;

/** The shards of a changing set of abilities, kept in the store. */
export class LastingIndex {
  readonly #store: Store;
  readonly #prefix: string;
  readonly #kept = new Map<number, Kept>();

  constructor(store: Store, prefix: string) {
    this.#store = store;
    this.#prefix = prefix;
  }

  async shardsOf(listed: readonly Listed[], signal: AbortSignal): Promise<Shard[]> {
    const groups = Array.from({ length: SHARDS }, (): Listed[] => []);
    for (const ability of listed) groups[hashOf(ability.name) % SHARDS]?.push(ability);
    let builder: Builder | undefined;
    let inlineChars = 0;
    const build = async (abilities: Ability[]) => {
      for (const { description, body = "" } of abilities) inlineChars += description.length + body.length;
      if (inlineChars <= INLINE_CHARS) return buildShard(abilities);
      builder ??= (await import("./index-worker.ts")).startBuilder(signal);
      return builder.build(abilities);
    };
    try {
      const shards: Shard[] = [];
      for (const [number, group] of groups.entries()) {
        signal.throwIfAborted();
        if (group.length > 0) shards.push(await this.#shardOf(number, group, build));
      }
      return shards;
    } finally {
      builder?.stop();
    }
  }

  async #shardOf(number: number, group: Listed[], build: Builder["build"]): Promise<Shard> {
    const key = this.#prefix + number;
    const contents = JSON.stringify([SHARD_VERSION, group.map(({ name, version }) => [name, version])]);
    let kept = this.#kept.get(number) ?? (await this.#store.get<Kept>(key));
    if (kept?.contents !== contents) {
      const read = async ({ name, description, body }: Listed): Promise<Ability> => ({
        name,
        description,
        body: (await body?.())?.slice(0, BODY_CHARS),
      });
      // The first read opens its pack, which reads side by side would each do for themselves.
      const first = await read(group[0] as Listed);
      kept = { contents, shard: await build([first, ...(await Promise.all(group.slice(1).map(read)))]) };
      // With storage full, ranking still works: the shard is made again after a reload.
      await Promise.allSettled([this.#store.write({ put: [{ key, value: kept }] })]);
    }
    this.#kept.set(number, kept);
    return kept.shard;
  }
}
