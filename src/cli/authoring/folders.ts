/** Finds the skills to lint. Files are read when asked for, and at once: a thousand small waits cost more. */
import { type Dirent, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { type Folder, MOST_READ_BYTES, type SkillFolder } from "../../authoring/lint/subject.ts";
import { isClutter } from "../../files/archives/listing.ts";
import { folderOf } from "../../files/archives/tree.ts";
import { joinPath, nameOf } from "../../files/paths.ts";
import { INSTALLED, listArchive, locate } from "../site/skills.ts";

/** `place` is where a reader finds it. */
type Found = (SkillFolder | Folder) & { place: string };

const isMain = (name: string) => name.toLowerCase() === "skill.md";

/** The files that may make typed skills of a folder with no SKILL.md. Other folders in it are looked at by themselves. */
const isOfTyped = (path: string) => /^((workflows|evals)\/)?[^/]+$/.test(path);

/** True if a YAML file has a script of its name beside it. */
function mayDeclare(names: string[]): boolean {
  const stems = (ending: RegExp) =>
    names.flatMap((name) => (ending.test(name) ? name.replace(ending, "") : []));
  const scripts = new Set(stems(/\.(py|[cm]?js|ts)$/));
  return stems(/\.ya?ml$/i).some((stem) => scripts.has(stem));
}

function childrenOf(dir: string): Dirent[] {
  return readdirSync(dir, { withFileTypes: true })
    .filter(({ name }) => !isClutter(name) && !INSTALLED.test(name))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

function isFile(dir: string, child: Dirent): boolean {
  if (!child.isSymbolicLink()) return child.isFile();
  try {
    return statSync(join(dir, child.name)).isFile();
  } catch {
    return false;
  }
}

function filesIn(dir: string): string[] {
  return childrenOf(dir).flatMap((child) => {
    if (child.isDirectory()) return filesIn(join(dir, child.name)).map((path) => `${child.name}/${path}`);
    return isFile(dir, child) ? child.name : [];
  });
}

function* inFolder(dir: string, isNamed: boolean, isInSkill = false): Generator<Found> {
  const children = childrenOf(dir);
  const mainFile = children.find((child) => isMain(child.name) && isFile(dir, child))?.name;
  const place = relative(".", dir) || ".";
  const read = async (path: string) =>
    statSync(join(dir, path)).size > MOST_READ_BYTES ? undefined : readFileSync(join(dir, path));
  if (mainFile) {
    const main = readFileSync(join(dir, mainFile));
    yield { place, name: basename(dir), mainFile, main, paths: () => filesIn(dir), read };
    if (isNamed) return;
  } else if (!isInSkill && mayDeclare(children.map(({ name }) => name)))
    yield { place, paths: () => filesIn(dir).filter(isOfTyped), read };
  for (const child of children)
    if (child.isDirectory()) yield* inFolder(join(dir, child.name), false, isInSkill || Boolean(mainFile));
}

async function inArchive(source: string, path: string, size: number): Promise<Found[]> {
  const items = await listArchive(path, size, (name) => !INSTALLED.test(name));
  /** The files under each folder. A folder comes before those in it. */
  const folders = new Map<string, string[]>();
  for (const file of items.keys()) {
    const parts = file.split("/");
    for (const at of parts.keys()) {
      const [folder, inner] = [parts.slice(0, at).join("/"), parts.slice(at).join("/")];
      if (!folders.get(folder)?.push(inner)) folders.set(folder, [inner]);
    }
  }
  const inSkills = new Set<string>();
  return [...folders].flatMap(([folder, paths]): Found | [] => {
    const bytesOf = (inner: string, most = Number.POSITIVE_INFINITY) => {
      const item = items.get(joinPath(folder, inner));
      return item?.kind === "file" && item.bytes.length <= most ? item.bytes : undefined;
    };
    const place = joinPath(source, folder);
    const read = async (inner: string) => bytesOf(inner, MOST_READ_BYTES);
    const mainFile = paths.find(isMain);
    const main = mainFile && bytesOf(mainFile);
    if (main || inSkills.has(folderOf(folder))) inSkills.add(folder);
    if (main) return { place, name: nameOf(folder) || undefined, mainFile, main, paths: () => paths, read };
    const isTyped = !inSkills.has(folder) && mayDeclare(paths.filter((inner) => !inner.includes("/")));
    return isTyped ? { place, paths: () => paths.filter(isOfTyped), read } : [];
  });
}

/** A folder with a SKILL.md is one skill; any other is searched, also for what may be typed skills. */
export async function skillFolders(source: string): Promise<Iterable<Found>> {
  const { path, size } = locate(source);
  return size === undefined ? inFolder(path, true) : inArchive(source, path, size);
}
