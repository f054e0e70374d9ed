import { SkilltabError } from "../core/errors.ts";
import type { Script } from "../core/script.ts";
import { toBytes } from "../files/contents.ts";
import type { Rank } from "../routing/rank.ts";
import type { SkillRanker } from "../routing/skill-ranker.ts";
import type { SkillLibrary } from "../skills/library.ts";
import type { Store } from "../storage/store.ts";
import type { Skills } from "./api.ts";

export interface RankingSetup {
  store: Store;
  lifetime: AbortSignal;
}

/** The index, and its code, load with the first query. */
function rankerOf(library: SkillLibrary, { store, lifetime }: RankingSetup): Rank {
  let ranker: SkillRanker | undefined;
  return async (query) => {
    const { SkillRanker } = await import("../routing/skill-ranker.ts");
    ranker ??= new SkillRanker(library, store, lifetime);
    return ranker.rank(query);
  };
}

function scriptsOf(library: SkillLibrary): Skills["scripts"] {
  const known = new Map<string, Script[]>();
  library.onChange(() => known.clear());
  return async (name) => {
    const skill = await library.get(name);
    if (!skill) throw new SkilltabError("no-such-skill", `There is no skill called ${JSON.stringify(name)}.`);
    const key = `${name} ${skill.digest}`;
    const scripts =
      known.get(key) ?? (await (await import("../tools/scripts/index.ts")).readScripts(skill, library));
    known.set(key, scripts);
    return [...scripts];
  };
}

export function skillsOf(library: SkillLibrary, setup: RankingSetup): Skills {
  return {
    install: (source, options) => library.install(source, { ...options, persist: true }),
    list: () => library.list(),
    rank: rankerOf(library, setup),
    scripts: scriptsOf(library),
    async read(name, path) {
      const blob = await library.read(name, path);
      if (!blob)
        throw new SkilltabError("no-such-file", `There is no file ${path} in a skill named ${name}.`);
      return toBytes(blob);
    },
    remove: (name) => library.remove(name),
    setEnabled: (name, enabled) => library.setEnabled(name, enabled),
    onChange: (listener) => library.onChange(listener),
  };
}
