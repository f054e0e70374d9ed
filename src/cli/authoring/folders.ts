/** Finds the skills to lint. Files are read when asked for, and at once: a thousand small waits cost more. */
import { type Dirent, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { MOST_READ_BYTES, type SkillFolder } from "../../authoring/lint/subject.ts";
import { SkilltabError } from "../../core/errors.ts";
import { isClutter } from "../../files/archives/listing.ts";
import { folderOf, joinPath } from "../../files/archives/tree.ts";
import { nameOf } from "../../files/paths.ts";
import { INSTALLED, listArchive, locate } from "../site/skills.ts";

/** `place` is where a reader finds it. */
export type Found = SkillFolder & { place: string };

const isMain = (name: string) => name.toLowerCase() === "skill.md";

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

function* inFolder(dir: string, isNamed: boolean): Generator<Found> {
  const children = childrenOf(dir);
  const mainFile = children.find((child) => isMain(child.name) && isFile(dir, child))?.name;
  if (mainFile) {
    yield {
      place: relative(".", dir) || ".",
      name: basename(dir),
      mainFile,
      main: readFileSync(join(dir, mainFile)),
      paths: () => filesIn(dir),
      read: async (path) =>
        statSync(join(dir, path)).size > MOST_READ_BYTES ? undefined : readFileSync(join(dir, path)),
    };
    if (isNamed) return;
  }
  for (const child of children) if (child.isDirectory()) yield* inFolder(join(dir, child.name), false);
}

async function inArchive(source: string, path: string, size: number): Promise<Found[]> {
  const items = await listArchive(path, size, (name) => !INSTALLED.test(name));
  return [...items].flatMap(([file, item]) => {
    if (item.kind !== "file" || !isMain(nameOf(file))) return [];
    const folder = folderOf(file);
    const prefix = folder && `${folder}/`;
    return {
      place: joinPath(source, folder),
      name: nameOf(folder) || undefined,
      mainFile: nameOf(file),
      main: item.bytes,
      paths: () =>
        [...items.keys()].flatMap((other) => (other.startsWith(prefix) ? other.slice(prefix.length) : [])),
      async read(inner: string) {
        const other = items.get(prefix + inner);
        return other?.kind === "file" && other.bytes.length <= MOST_READ_BYTES ? other.bytes : undefined;
      },
    };
  });
}

/** A folder with a SKILL.md is one skill; any other is searched. */
export async function* skillFolders(source: string): AsyncGenerator<Found> {
  const { path, size } = locate(source);
  let count = 0;
  for (const found of size === undefined ? inFolder(path, true) : await inArchive(source, path, size)) {
    count++;
    yield found;
  }
  if (count === 0) throw new SkilltabError("no-skills", `There is no SKILL.md in ${source}.`);
}
