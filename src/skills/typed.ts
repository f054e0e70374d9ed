/** Finds a pack's typed scripts and workflows. */
import { messageOf } from "../core/errors.ts";
import type { Limits } from "../core/limits.ts";
import { signatureOf } from "../core/signature.ts";
import type { Diagnostic, TypedScript } from "../core/skill.ts";
import type { Items } from "../files/archives/listing.ts";
import { Refusal, toDiagnostic } from "../files/archives/refusal.ts";
import { folderOf, joinPath, type Tree } from "../files/archives/tree.ts";
import { nameOf } from "../files/paths.ts";
import { normalText, type PackSkill, warning } from "./pack.ts";
import { parseSkillMd, type SkillFields } from "./skill-md.ts";

export type Found = SkillFields & Pick<PackSkill, "path" | "mainFile">;

const YAML = /\.ya?ml$/i;
const ENDINGS = ["py", "js", "mjs", "cjs", "ts"];
const IGNORED = /(^|\/)(node_modules|\.github)\//;
const DEFINES_EXECUTE = /\b(def|function) +execute\b|\bexecute *[=:,}]|\basync +execute\b|[{,]\s*execute *\(/;
const SIGNATURE = /^(parameters|returns) *:/m;
const WORKFLOW = [/^name *:/m, /^steps *:/m, /[-{\s](skill|run|tool|prompt) *:/];

function textOf(items: Items, path: string): string | undefined {
  const item = items.get(path);
  return item?.kind === "file" ? normalText(new TextDecoder().decode(item.bytes)) : undefined;
}

const scriptsNamed = (items: Items, stem: string): string[] =>
  ENDINGS.map((ending) => `${stem}.${ending}`).filter((path) => items.get(path)?.kind === "file");

const definesExecute = (items: Items, path: string): boolean =>
  DEFINES_EXECUTE.test(textOf(items, path) ?? "");

/** `path` as it is reached from `folder`. */
function from(folder: string, path: string): string {
  if (folder === "") return path;
  return path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : `../${from(folderOf(folder), path)}`;
}

function typedScript({ name, description, frontMatter }: SkillFields, path: string): TypedScript {
  try {
    return { name, description, path, ...signatureOf(frontMatter) };
  } catch (error) {
    throw new Refusal("bad-signature", messageOf(error));
  }
}

/** The script of a SKILL.md that declares a signature. With none, the model does the skill. */
function mainScript(items: Items, { path, name, frontMatter }: Found): string | undefined {
  if (frontMatter.parameters === undefined && frontMatter.returns === undefined) return undefined;
  const named = joinPath(path, String(frontMatter.script).replace(/^\.\//, ""));
  const folders = [path, joinPath(path, "scripts")];
  const stems = [name, name.replaceAll("-", "_"), name.replaceAll("_", "-")];
  const likely = folders.flatMap((folder) =>
    stems.flatMap((stem) => scriptsNamed(items, joinPath(folder, stem))),
  );
  const isEntry = (file: string) => definesExecute(items, file);
  const others = () =>
    [...items.keys()].filter(
      (file) => folders.includes(folderOf(file)) && ENDINGS.some((ending) => file.endsWith(`.${ending}`)),
    );
  return [named, ...likely].find(isEntry) ?? others().find(isEntry);
}

function readDeclaration(text: string, path: string, limits: Limits) {
  const markdown = `---\n${text.replace(/^(---|\.\.\.)[^\S\n]*$/gm, "")}\n---\n`;
  const place = { path, folder: "", stem: nameOf(path).replace(YAML, "") };
  if (!/^description *:/m.test(text))
    throw new Refusal("description-missing", `${path} needs a description.`);
  return parseSkillMd(new TextEncoder().encode(markdown), place, limits);
}

/**
 * Adds to `skills` what the pack's YAML files declare. A declaration in a skill's folder is a typed script of that
 * skill; one anywhere else is a skill of its own.
 */
export function addTyped(
  { items, wrapper }: Tree,
  skills: Found[],
  limits: Limits,
  diagnostics: Diagnostic[],
): void {
  const byFolder = new Map(skills.map((skill) => [skill.path, skill]));
  const ownerOf = (path: string): Found | undefined =>
    path === "" ? undefined : (byFolder.get(folderOf(path)) ?? ownerOf(folderOf(path)));
  const add = (skill: Found, fields: SkillFields, script: string) => {
    const typed = typedScript(fields, from(skill.path, script));
    const isMain = typed.name.replaceAll("-", "_") === skill.name.replaceAll("-", "_");
    skill.typed = [...(skill.typed ?? []).filter(({ path }) => path !== typed.path), { ...typed, isMain }];
  };

  for (const skill of skills) {
    const script = mainScript(items, skill);
    try {
      if (script) add(skill, skill, script);
    } catch (error) {
      diagnostics.push(
        warning("bad-signature", messageOf(error), joinPath(wrapper, joinPath(skill.path, skill.mainFile))),
      );
    }
  }

  const workflows: [path: string, text: string][] = [];
  for (const [file, item] of items) {
    if (!YAML.test(file) || IGNORED.test(file) || item.kind !== "file") continue;
    if (item.bytes.length > limits.workflowBytes) continue;
    const text = textOf(items, file) ?? "";
    if (WORKFLOW.every((pattern) => pattern.test(text))) {
      workflows.push([file, text]);
      continue;
    }
    const [script] = scriptsNamed(items, file.replace(YAML, ""));
    const owner = ownerOf(file);
    const path = joinPath(wrapper, file);
    if (!script) continue;
    const signs = [/^name *:/m, /^description *:/m, SIGNATURE].filter((pattern) => pattern.test(text)).length;
    const isDefined = definesExecute(items, script);
    if (isDefined ? signs < 2 : signs < 3 || owner) continue;
    try {
      if (!isDefined) throw new Refusal("no-execute", `${nameOf(script)} must define execute(params).`);
      const { fields, warnings } = readDeclaration(text, path, limits);
      const skill = owner ?? { ...fields, bodyStart: 0, path: folderOf(file), mainFile: nameOf(file) };
      add(skill, fields, script);
      if (!owner) skills.push(skill);
      diagnostics.push(...warnings);
    } catch (error) {
      diagnostics.push({ ...toDiagnostic(error, path), ...(owner && { severity: "warning" }) });
    }
  }

  for (const [file, text] of workflows) {
    const skill = ownerOf(file) ?? skills[0];
    if (skill) skill.workflows = [...(skill.workflows ?? []), { path: from(skill.path, file), text }];
  }
}

/** Skills that YAML files declare may share a folder. Then each has its own two files, and else the whole folder. */
export function declaredFiles(skills: Found[]): Map<Found, string[]> {
  const shared = new Set<string>();
  const seen = new Set<string>();
  for (const { path } of skills) (seen.has(path) ? shared : seen).add(path);
  const filesOf = ({ mainFile, typed = [] }: Found) => [mainFile, ...typed.map(({ path }) => path)].sort();
  return new Map(skills.flatMap((skill) => (shared.has(skill.path) ? [[skill, filesOf(skill)]] : [])));
}
