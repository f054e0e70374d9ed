import { Queue } from "../core/queue.ts";
import type { Store } from "../storage/store.ts";
import { type Ability, BODY_CHARS, buildShard, SHARD_VERSION, type Shard } from "./shard.ts";
import { hashOf } from "./words.ts";

/** A change to one ability indexes only those that share its shard again. */
const SHARDS = 16;
/** Less text than this is indexed sooner than a worker starts. */
const INLINE_CHARS = 20_000;
/** Starting a read takes the page a fraction of a millisecond, which adds up to a long task. */
const READS_AT_ONCE = 16;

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

async function withBodies(group: readonly Listed[]): Promise<Ability[]> {
  const abilities: Ability[] = [];
  while (abilities.length < group.length) {
    // The first read opens its pack, which reads side by side would each do for themselves.
    const batch = group.slice(
      abilities.length,
      abilities.length + (abilities.length > 0 ? READS_AT_ONCE : 1),
    );
    const reads = batch.map(async ({ name, description, body }) => ({
      name,
      description,
      body: (await body?.())?.slice(0, BODY_CHARS),
    }));
    abilities.push(...(await Promise.all(reads)));
  }
  return abilities;
}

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
    let builder: Promise<Builder> | undefined;
    let inlineChars = 0;
    const build = async (abilities: Ability[]) => {
      for (const { description, body = "" } of abilities) inlineChars += description.length + body.length;
      if (inlineChars <= INLINE_CHARS) return buildShard(abilities);
      builder ??= import("./index-worker.ts").then(({ startBuilder }) => startBuilder(signal));
      return (await builder).build(abilities);
    };
    // One group is read while the worker indexes the one before.
    const reading = new Queue();
    const make = async (group: Listed[]) =>
      build(
        await reading.run(() => {
          signal.throwIfAborted();
          return withBodies(group);
        }),
      );
    const shards = groups.flatMap((group, number) =>
      group.length > 0 ? this.#shardOf(number, group, make) : [],
    );
    await Promise.allSettled(shards);
    (await builder)?.stop();
    return Promise.all(shards);
  }

  async #shardOf(number: number, group: Listed[], make: (group: Listed[]) => Promise<Shard>): Promise<Shard> {
    const key = this.#prefix + number;
    const contents = JSON.stringify([SHARD_VERSION, group.map(({ name, version }) => [name, version])]);
    let kept = this.#kept.get(number) ?? (await this.#store.get<Kept>(key));
    if (kept?.contents !== contents) {
      kept = { contents, shard: await make(group) };
      // With storage full, ranking still works: the shard is made again after a reload.
      await Promise.allSettled([this.#store.write({ put: [{ key, value: kept }] })]);
    }
    this.#kept.set(number, kept);
    return kept.shard;
  }
}
