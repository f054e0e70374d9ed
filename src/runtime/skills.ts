import { SkilltabError } from "../core/errors.ts";
import { toBytes } from "../files/contents.ts";
import type { Rank } from "../routing/catalogue.ts";
import type { SkillIndex } from "../routing/rank.ts";
import type { SkillLibrary } from "../skills/library.ts";
import type { Skills } from "./api.ts";

/** The index, and its code, load with the first query; a changed library gets a new one. */
function rankerOf(library: SkillLibrary): Rank {
  let index: Promise<SkillIndex> | undefined;
  library.onChange(() => (index = undefined));
  return async (query) => {
    const { SkillIndex } = await import("../routing/rank.ts");
    index ??= library.list().then((skills) => new SkillIndex(skills));
    return (await index).rank(query);
  };
}

export function skillsOf(library: SkillLibrary): Skills {
  return {
    install: (source, options) => library.install(source, { ...options, persist: true }),
    list: () => library.list(),
    rank: rankerOf(library),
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
