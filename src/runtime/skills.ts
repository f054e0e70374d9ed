import { abortable } from "../core/abort.ts";
import { SkilltabError } from "../core/errors.ts";
import type { EmbeddingsConfig } from "../core/model.ts";
import type { Skill } from "../core/skill.ts";
import { toBytes } from "../files/contents.ts";
import type { SkillRanker } from "../routing/skill-ranker.ts";
import type { SkillLibrary } from "../skills/library.ts";
import type { Store } from "../storage/store.ts";
import type { Skills } from "./api.ts";

export interface RankingSetup {
  store: Store;
  lifetime: AbortSignal;
  embeddings?: EmbeddingsConfig;
}

/** The index, the embedding model and their code load with the first query. */
function rankingOf(library: SkillLibrary, setup: RankingSetup): Pick<Skills, "rank" | "setEmbeddings"> {
  const { store, lifetime } = setup;
  let unstarted = setup.embeddings;
  let replaced = new AbortController();
  let ranker: SkillRanker | undefined;
  const loadRanker = async () => {
    const { SkillRanker } = await import("../routing/skill-ranker.ts");
    ranker ??= new SkillRanker(library, store, lifetime);
    return ranker;
  };
  const setEmbeddings: Skills["setEmbeddings"] = async (config, { signal: stop, onProgress } = {}) => {
    unstarted = undefined;
    replaced.abort();
    const own = new AbortController();
    replaced = own;
    if (!config) return;
    const signal = AbortSignal.any([lifetime, own.signal]);
    const start = async () => {
      const [{ ggufEmbedder }, loaded] = await Promise.all([
        import("../models/gguf/embedder.ts"),
        loadRanker(),
      ]);
      signal.throwIfAborted();
      await loaded.useEmbedder(ggufEmbedder(config, signal), signal, onProgress);
    };
    await abortable(start(), stop ?? signal).catch((error) => {
      own.abort();
      throw error;
    });
  };
  return {
    setEmbeddings,
    async rank(query) {
      // Until it is ready, or if it fails, ranking goes by words.
      if (unstarted) void Promise.allSettled([setEmbeddings(unstarted)]);
      return (await loadRanker()).rank(query);
    },
  };
}

export async function installedSkill(library: SkillLibrary, name: string): Promise<Skill> {
  const skill = await library.get(name);
  if (!skill) throw new SkilltabError("no-such-skill", `There is no skill called ${JSON.stringify(name)}.`);
  return skill;
}

/** Works something out once for each version of a skill. */
function perSkill<T>(
  library: SkillLibrary,
  read: (skill: Skill) => Promise<T>,
): (name: string) => Promise<T> {
  const known = new Map<string, T>();
  library.onChange(() => known.clear());
  return async (name) => {
    const skill = await installedSkill(library, name);
    const key = `${name} ${skill.digest}`;
    const value = known.get(key) ?? (await read(skill));
    known.set(key, value);
    return value;
  };
}

export function skillsOf(library: SkillLibrary, setup: RankingSetup): Omit<Skills, "fetchPackages"> {
  const scripts = perSkill(library, async (skill) =>
    (await import("../tools/scripts/index.ts")).readScripts(skill, library),
  );
  return {
    install: (source, options) => library.install(source, { ...options, persist: true }),
    list: () => library.list(),
    ...rankingOf(library, setup),
    scripts: async (name) => [...(await scripts(name))],
    needs: perSkill(library, async (skill) => (await import("./needs.ts")).readNeeds(skill, library)),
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
