import type { Entry, StoredFile } from "../core/files.ts";
import type { Limits } from "../core/limits.ts";
import type { Diagnostic } from "../core/skill.ts";
import type { Items } from "../files/archives/listing.ts";
import { Refusal, toDiagnostic } from "../files/archives/refusal.ts";
import { folderOf, realPath, type Tree, toTree } from "../files/archives/tree.ts";
import { bundleFiles, sha256 } from "../files/contents.ts";
import { joinPath, nameOf } from "../files/paths.ts";
import {
  type PackFiles,
  type PackReading,
  type PackSkill,
  type Provenance,
  someOf,
  warning,
} from "./pack.ts";
import { parseSkillMd } from "./skill-md.ts";
import { addTyped, declaredFiles, type Found } from "./typed.ts";

const SKILL_MD = /(^|\/)skill\.md$/i;
/** Nested skills and linked folders list a file more than once; this bounds how often on average. */
const LISTINGS_PER_ENTRY = 4;

function targetOf(items: Items, path: string): string {
  const real = items.get(path)?.kind === "link" && realPath(items, path);
  return typeof real === "object" ? real.path : path;
}

function findSkills(
  { items, wrapper }: Tree,
  stem: string | undefined,
  limits: Limits,
  diagnostics: Diagnostic[],
): Found[] {
  const found = new Map<string, Found>();
  for (const file of items.keys()) {
    if (!SKILL_MD.test(file) || /(^|\/)node_modules\//.test(file)) continue;
    const path = folderOf(file);
    const target = targetOf(items, file);
    const item = items.get(target);
    // Collections link each skill into the folders of several clients; the skill itself is found where it lies.
    const isAlias = target !== file && SKILL_MD.test(target);
    if (item?.kind !== "file" || isAlias || found.has(path)) continue;
    const place = { path: joinPath(wrapper, file), folder: nameOf(joinPath(wrapper, path)), stem };
    try {
      const { fields, warnings } = parseSkillMd(item.bytes, place, limits);
      found.set(path, {
        ...fields,
        path,
        mainFile: nameOf(file),
        ...(warnings.length > 0 && { diagnostics: warnings }),
      });
      diagnostics.push(...warnings);
    } catch (error) {
      diagnostics.push(toDiagnostic(error, place.path));
    }
  }
  // The first skill of a name keeps it: one in a visible folder, in a folder of that name, near the top.
  const rank = ({ path, name }: Found) =>
    Number(/(^|\/)\./.test(path)) * 2000 +
    Number(path !== "" && nameOf(path) !== name) * 1000 +
    path.split("/").length;
  return [...found.values()].sort((a, b) => rank(a) - rank(b));
}

function noSkills(items: Items): Refusal {
  const paths = [...items.keys()];
  const archives = paths.filter((path) => /\.(zip|skill|tgz|tar\.gz)$/i.test(path));
  const misnamed = paths.find((path) => /^skills?\b.*\.(md|txt)$/i.test(nameOf(path)));
  let advice = "A skill is a folder with a file of that name.";
  if (archives.length > 0) advice = `Archives inside are not opened: add ${someOf(archives)} by itself.`;
  else if (misnamed) advice = `If ${misnamed} is the skill, rename it.`;
  return new Refusal("no-skills", `No SKILL.md was found. ${advice}`);
}

async function bundle(items: Items): Promise<PackFiles> {
  const { files, blobs } = await bundleFiles(
    [...items].flatMap(([path, item]) => (item.kind === "file" ? [[path, item.bytes] as const] : [])),
  );
  const entries = new Map<string, Entry>();
  for (const [path, item] of items) {
    if (item.kind !== "file") entries.set(path, item);
    else
      entries.set(path, { ...(files.get(path) as StoredFile), ...(item.executable && { executable: true }) });
  }
  return { entries, blobs };
}

function digestOf(entries: Iterable<readonly [string, Entry | undefined]>): Promise<string> {
  const facts = Array.from(entries, ([path, entry]) =>
    entry?.kind === "file" ? [path, entry.hash, entry.executable === true] : [path, entry],
  );
  return sha256(JSON.stringify(facts));
}

/** Returns a function that lists a folder's files as [path from there, real path], through one level of links. */
function fileLister(items: Items, limits: Limits): (folder: string) => [string, string][] {
  const paths = [...items.keys()];
  let budget = limits.archiveEntries * LISTINGS_PER_ENTRY;
  const list = (folder: string, followFolders: boolean): [string, string][] => {
    const prefix = folder && `${folder}/`;
    let at = 0;
    for (let end = paths.length; at < end; ) {
      const middle = (at + end) >> 1;
      if ((paths[middle] as string) < prefix) at = middle + 1;
      else end = middle;
    }
    const files: [string, string][] = [];
    for (let path = paths[at]; path?.startsWith(prefix); path = paths[++at]) {
      if (--budget < 0)
        throw new Refusal("too-many-files", "Links and nested skills repeat the same files too many times.");
      const name = path.slice(prefix.length);
      const target = targetOf(items, path);
      if (items.get(target)?.kind === "file") files.push([name, target]);
      else if (target !== path && followFolders) {
        for (const [inner, real] of list(target, false)) files.push([`${name}/${inner}`, real]);
      }
    }
    return files;
  };
  return (folder) => list(folder, true).sort(([a], [b]) => (a < b ? -1 : 1));
}

async function idOf({ kind, key }: Provenance, path: string, skill: Found): Promise<string> {
  // The less the source says, the more of the skill itself has to match.
  const identity = {
    url: [key, path],
    file: [key, path, skill.name],
    nameless: [path, skill.name, skill.description],
  }[kind];
  return (await sha256(JSON.stringify([kind, identity]))).slice(0, 20);
}

function pluginOf(items: Items, path: string): string {
  let folder = path;
  while (folder && !items.has(`${folder}/.claude-plugin/plugin.json`)) folder = folderOf(folder);
  return folder;
}

function isFlat(items: Items, skills: PackSkill[]): boolean {
  const folders = new Set(skills.map(({ path }) => path));
  if (folders.has("")) return skills.length === 1;
  return (
    skills.every(({ path, name }) => path === name) &&
    [...items.keys()].every((path) => folders.has(path.split("/", 1)[0] as string))
  );
}

async function read(listed: Items, provenance: Provenance, limits: Limits): Promise<PackReading> {
  const tree = toTree(listed, limits);
  const { items, wrapper, dangling } = tree;
  const diagnostics: Diagnostic[] = [];
  if (dangling.length > 0) {
    diagnostics.push(
      warning("link-dangling", `Links that lead to nothing were left out: ${someOf(dangling)}.`, dangling[0]),
    );
  }
  const found = findSkills(tree, provenance.stem, limits, diagnostics);
  addTyped(tree, found, limits, diagnostics);
  if (found.length === 0) {
    if (!diagnostics.some(({ severity }) => severity === "error")) throw noSkills(items);
    return { diagnostics };
  }

  const { entries, blobs } = await bundle(items);
  const filesIn = fileLister(items, limits);
  const declared = declaredFiles(found);
  // Hosts put a version or a commit into the name of an archive's outermost folder.
  const stableWrapper = provenance.kind === "url" ? wrapper.replace(/^[^/]*\/?/, "") : wrapper;
  const described = await Promise.all(
    found.map(async (skill): Promise<PackSkill> => {
      const files =
        declared.get(skill)?.map((name) => [name, joinPath(skill.path, name)] as const) ??
        filesIn(skill.path);
      const place = SKILL_MD.test(skill.mainFile) ? skill.path : joinPath(skill.path, skill.mainFile);
      const [id, ownDigest] = await Promise.all([
        idOf(provenance, joinPath(stableWrapper, place), skill),
        digestOf(files.map(([name, real]) => [name, entries.get(real)])),
      ]);
      return {
        ...skill,
        id,
        ownDigest,
        files: files.map(([name]) => name),
        pluginPath: pluginOf(items, skill.path),
      };
    }),
  );

  const distinct = new Map<string, PackSkill>();
  const copies: string[] = [];
  for (const skill of described) {
    const key = `${skill.name} ${skill.ownDigest}`;
    if (distinct.has(key)) copies.push(joinPath(wrapper, skill.path));
    else distinct.set(key, skill);
  }
  if (copies.length > 0) {
    diagnostics.push(
      warning(
        "skill-copy",
        `Exact copies of other skills here are not listed twice: ${someOf(copies)}.`,
        copies[0],
      ),
    );
  }
  const skills = [...distinct.values()];
  const content = { entries, blobs, skills, digest: await digestOf(entries), flat: isFlat(items, skills) };
  return { content, diagnostics };
}

/** Finds, parses and hashes the skills among a source's files. Bad content gives diagnostics, never an exception. */
export async function readPack(
  listing: Promise<Items>,
  provenance: Provenance,
  limits: Limits,
): Promise<PackReading> {
  try {
    return await read(await listing, provenance, limits);
  } catch (error) {
    return { diagnostics: [toDiagnostic(error)] };
  }
}
