import type { Diagnostic } from "../core/skill.ts";
import { joinPath } from "../files/paths.ts";
import type { Catalogue, Member } from "./catalogue.ts";
import { suffixer } from "./names.ts";
import { type Pack, type PackSkill, someOf, warning } from "./pack.ts";

export type Arrival = Omit<Pack, "id" | "folders">;

export interface Admission {
  /** The arriving skills with the ids and names that they have in the library. */
  skills: PackSkill[];
  /** True when the library holds all of them already, exactly so. */
  unchanged: boolean;
  notices: Diagnostic[];
  /** The packs that hold earlier versions. */
  outdated: ReadonlySet<Pack>;
}

/** Decides which arriving skills are new versions of present ones, and names the others. */
export function admit(arrival: Arrival, packs: readonly Pack[], catalogue: Catalogue): Admission {
  const isBundled = arrival.origin === "bundled";
  const isPeer = (pack: Pack) => (pack.origin === "bundled") === isBundled;
  // A shadowed skill is not in the catalogue, yet it keeps its name among the bundled ones.
  const peers: Pick<Member, "pack" | "inPack">[] = isBundled
    ? packs.filter(isPeer).flatMap((pack) => pack.skills.map((inPack) => ({ pack, inPack })))
    : [...catalogue.values()]
        .filter(({ pack }) => isPeer(pack))
        .map(({ pack, inPack, skill }) => ({ pack, inPack: { ...inPack, name: skill.name } }));
  const byId = new Map(peers.map((peer) => [peer.inPack.id, peer]));
  const contentKey = ({ path, description, frontMatter }: PackSkill, name: string) =>
    JSON.stringify([path, description, frontMatter.name ?? name]);
  const samePack = peers.filter(({ pack }) => pack.digest === arrival.digest);
  const byContent = new Map(samePack.map((peer) => [contentKey(peer.inPack, peer.inPack.name), peer]));
  const earlier = arrival.skills.map(
    (skill) => byId.get(skill.id) ?? byContent.get(contentKey(skill, skill.name)),
  );

  const replaced = new Set(earlier.map((peer) => peer?.inPack.id));
  const staying = peers.filter(({ inPack }) => !replaced.has(inPack.id));
  const taken = new Set(staying.map(({ inPack }) => inPack.name));
  // A new version keeps the name that the old one was given, suffix and all, unless its author renamed it.
  const keptNames = arrival.skills.map((skill, at) => {
    const old = earlier[at]?.inPack;
    return old && old.frontMatter.name === skill.frontMatter.name ? old.name : undefined;
  });
  for (const name of keptNames) if (name) taken.add(name);
  const wanted = new Set(arrival.skills.map(({ name }) => name));
  const suffixed = suffixer((name) => taken.has(name) || wanted.has(name) || catalogue.has(name));

  const notices: Diagnostic[] = [];
  const touched: string[] = [];
  const skills = arrival.skills.map((skill, at) => {
    const old = earlier[at];
    const path = joinPath(skill.path, skill.mainFile);
    const kept = keptNames[at];
    const name = kept ?? (taken.has(skill.name) ? suffixed(skill.name) : skill.name);
    taken.add(name);
    if (!kept && name !== skill.name) {
      const message = `A different skill is already called ${skill.name}, so this one is called ${name}. Both are kept.`;
      notices.push(warning("name-clash", message, path));
    }
    const rival = catalogue.get(name);
    if (rival && !isPeer(rival.pack)) {
      notices.push(
        warning(
          "skill-shadows",
          `Your ${name} is used in place of the bundled skill of that name. Remove it to get that one back.`,
          path,
        ),
      );
    }
    if (old && old.inPack.ownDigest !== skill.ownDigest) {
      notices.push(warning("skill-updated", `${old.inPack.name} was replaced by this version of it.`, path));
    } else if (old && old.pack.digest !== arrival.digest) touched.push(name);
    return { ...skill, id: old?.inPack.id ?? skill.id, name };
  });

  if (touched.length > 0) {
    notices.push(
      warning(
        "pack-updated",
        `Other files changed in the pack of ${someOf(touched)}, which now use this version of it.`,
      ),
    );
  }
  const outdated = new Set(
    earlier.flatMap((old) => (old && old.pack.digest !== arrival.digest ? [old.pack] : [])),
  );
  const left = staying.filter(({ pack }) => outdated.has(pack)).map(({ inPack }) => inPack.name);
  if (left.length > 0) {
    notices.push(
      warning(
        "skill-kept",
        `This version no longer has ${someOf(left)}. What you had is kept until you remove it.`,
      ),
    );
  }
  const unchanged = earlier.every(
    (old) =>
      old?.pack.digest === arrival.digest &&
      old.pack.stored === arrival.stored &&
      (old.pack.origin === arrival.origin || arrival.origin === "url"),
  );
  return { skills, unchanged, notices, outdated };
}
