import type { Entry } from "../core/files.ts";
import type { MountedSkill, Mounts, Skill } from "../core/skill.ts";
import { joinPath } from "../files/paths.ts";
import { suffixer } from "./names.ts";
import type { Pack, PackFiles, PackSkill } from "./pack.ts";

export interface Member {
  skill: Skill;
  pack: Pack;
  inPack: PackSkill;
}

/** The skills that can be used, by name and sorted. */
export type Catalogue = ReadonlyMap<string, Member>;

function toSkill(pack: Pack, inPack: PackSkill, name: string, disabled: boolean): Skill {
  const { path, pluginPath, mainFile, bodyStart, ownDigest, ...fields } = inPack;
  const { digest, origin, source } = pack;
  const off = disabled && { disabled, modelInvocable: false, userInvocable: false };
  return { ...fields, name, dir: `/skills/${name}`, digest, origin, ...(source && { source }), ...off };
}

/** An earlier pack wins over a later one, and any skill over a bundled one. */
export function buildCatalogue(packs: readonly Pack[], disabled: ReadonlySet<string>): Catalogue {
  const members = new Map<string, Member>();
  const ids = new Set<string>();
  const wanted = new Set(packs.flatMap(({ skills }) => skills.map(({ name }) => name)));
  const suffixed = suffixer((name) => wanted.has(name) || members.has(name));
  for (const pack of packs.toSorted(
    (a, b) => Number(a.origin === "bundled") - Number(b.origin === "bundled"),
  )) {
    for (const inPack of pack.skills) {
      const isTaken = members.has(inPack.name);
      if (ids.has(inPack.id) || (isTaken && pack.origin === "bundled")) continue;
      ids.add(inPack.id);
      // Installing gives out unique names, but two tabs can give out the same one at once.
      const name = isTaken ? suffixed(inPack.name) : inPack.name;
      members.set(name, { skill: toSkill(pack, inPack, name, disabled.has(inPack.id)), pack, inPack });
    }
  }
  return new Map([...members].sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** The absolute folder at which a pack's root lies. */
function rootOf(pack: Pack, members: Member[], catalogue: Catalogue): string {
  const [first] = members;
  if (pack.flat && first?.inPack.path === "") return first.skill.dir;
  // Side by side under /skills, `../sibling` must never reach the skill of another pack.
  const fits =
    pack.flat &&
    members.every(({ skill, inPack }) => skill.name === inPack.path) &&
    pack.folders.every((folder) => (catalogue.get(folder)?.pack ?? pack) === pack);
  return fits ? "/skills" : `/packs/${pack.id}`;
}

export interface Layout extends Omit<Mounts, "blobs"> {
  roots: ReadonlyMap<Pack, string>;
}

export function layOut(catalogue: Catalogue, files: ReadonlyMap<Pack, PackFiles>): Layout {
  const byPack = new Map<Pack, Member[]>();
  for (const member of catalogue.values()) {
    if (!byPack.get(member.pack)?.push(member)) byPack.set(member.pack, [member]);
  }
  const skills = new Map<string, MountedSkill>();
  const entries = new Map<string, Entry>();
  const roots = new Map<Pack, string>();
  const isHosts = ({ stored, origin }: Pack) => !stored && origin !== "url";
  const hostSkills = [...files.keys()].filter(isHosts).flatMap((pack) => pack.skills);
  const hostNames = new Set(hostSkills.flatMap(({ name, frontMatter }) => [name, frontMatter.name]));
  for (const [pack, members] of byPack) {
    const root = rootOf(pack, members, catalogue);
    roots.set(pack, root);
    for (const [path, entry] of files.get(pack)?.entries ?? []) {
      const isRemoved = root === "/skills" && !catalogue.has(path.split("/", 1)[0] as string);
      if (!isRemoved) entries.set(`${root}/${path}`, entry);
    }
    for (const { skill, inPack } of members) {
      const realDir = joinPath(root, inPack.path);
      const packDir = joinPath(root, inPack.pluginPath);
      const hidesHostSkill = !isHosts(pack) && hostNames.has(skill.name);
      skills.set(skill.name, { skill, realDir, packDir, ...(hidesHostSkill && { hidesHostSkill }) });
      if (realDir !== skill.dir) entries.set(skill.dir, { kind: "link", target: realDir });
    }
  }
  return { skills, entries, roots };
}
