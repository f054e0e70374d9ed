import type { PathFile } from "./read-files.ts";

/** One dropped thing: a file, or a folder with all in it. */
export interface Item {
  name: string;
  files: PathFile[];
  /** An `archive` is a skill if it holds one, and otherwise an attachment. */
  kind: "skill" | "archive" | "model" | "attachment";
}

const SKILL_MD = /(^|\/)skill\.md$/i;
/** With the number that browsers add to a second download. */
const SKILL_FILE = /^skill( ?\(\d+\))?\.md$|\.skill$/i;
const YAML = /\.ya?ml$/i;
const ARCHIVE = /\.(zip|tar|tgz|tar( ?\(\d+\))?\.gz)$/i;

export function groupByTop(files: Iterable<PathFile>): { name: string; files: PathFile[] }[] {
  // Two loose files of one name are two things.
  const groups = Map.groupBy(files, ([path, file]) => (path.includes("/") ? path.split("/")[0] : file));
  return [...groups].map(([top, files]) => ({
    name: typeof top === "string" ? top : (files[0]?.[0] ?? ""),
    files,
  }));
}

export function isFolder({ name, files }: Pick<Item, "name" | "files">): boolean {
  return files[0]?.[0] !== name;
}

export function classify(files: PathFile[]): Item[] {
  const groups = groupByTop(files);
  // SKILL.md beside folders is the inside of a skill's folder; beside loose files, it comes with data.
  const root = groups.find(({ name }) => SKILL_MD.test(name));
  if (root && groups.some(isFolder)) return [{ name: root.name, files, kind: "skill" }];
  const typed = groups.some(isFolder) ? undefined : typedSkillIn(files);
  if (typed) return [{ name: typed, files, kind: "archive" }];
  return groups.map((group) => ({ ...group, kind: kindOf(group) }));
}

/** A YAML file beside a script of the same name may declare a typed skill. Only installing tells. */
function typedSkillIn(files: PathFile[]): string | undefined {
  const paths = new Set(files.map(([path]) => path));
  const isPaired = (path: string) =>
    ["py", "js", "mjs", "cjs", "ts"].some((ending) => paths.has(path.replace(YAML, `.${ending}`)));
  return [...paths].find((path) => YAML.test(path) && isPaired(path));
}

function kindOf(group: Pick<Item, "name" | "files">): Item["kind"] {
  if (isFolder(group)) {
    if (group.files.some(([path]) => SKILL_MD.test(path))) return "skill";
    return typedSkillIn(group.files) ? "archive" : "attachment";
  }
  if (SKILL_FILE.test(group.name)) return "skill";
  if (/\.gguf$/i.test(group.name)) return "model";
  return ARCHIVE.test(group.name) ? "archive" : "attachment";
}
