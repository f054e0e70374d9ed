/** Finds a pack's typed scripts and workflows. */
import { messageOf } from "../core/errors.ts";
import type { Limits } from "../core/limits.ts";
import { signatureOf } from "../core/signature.ts";
import type { Diagnostic, TypedScript } from "../core/skill.ts";
import { unfenced } from "../core/yaml.ts";
import type { Items } from "../files/archives/listing.ts";
import { Refusal, toDiagnostic } from "../files/archives/refusal.ts";
import { folderOf, type Tree } from "../files/archives/tree.ts";
import { joinPath, nameOf } from "../files/paths.ts";
import { readFields } from "./front-matter.ts";
import { normalText, type PackSkill, warning } from "./pack.ts";
import { describeSkill, type SkillFields } from "./skill-md.ts";

export type Found = SkillFields & Pick<PackSkill, "path" | "mainFile">;

const YAML = /\.ya?ml$/i;
const ENDINGS = ["py", "js", "mjs", "cjs", "ts"];
const IGNORED = /(^|\/)(node_modules|\.github)\//;
const DEFINES_EXECUTE = /\b(def|function) +execute\b|\bexecute *[=:,}]|\basync +execute\b|[{,]\s*execute *\(/;
const topKey = (key: string) => new RegExp(`^["']?(${key})["']? *:`, "im");
const DECLARATION = ["name", "description", "parameters|returns"].map(topKey);
const WORKFLOW = [topKey("name"), topKey("steps"), /[-{\s]["']?(skill|run|tool|prompt)["']? *:/i];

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

const inLowerCase = (data: Record<string, unknown>) =>
  Object.fromEntries(Object.entries(data).map(([key, value]) => [key.toLowerCase(), value]));

function typedScript({ name, description, frontMatter }: SkillFields, path: string): TypedScript {
  try {
    return { name, description, path, ...signatureOf(inLowerCase(frontMatter)) };
  } catch (error) {
    throw new Refusal("bad-signature", messageOf(error));
  }
}

/** The script of a SKILL.md that declares a signature. With none, the model does the skill. */
function mainScript(items: Items, skill: Found, scriptsIn: (folder: string) => string[]): string | undefined {
  const { path, name } = skill;
  const { parameters, returns, script } = inLowerCase(skill.frontMatter);
  if (parameters === undefined && returns === undefined) return undefined;
  const named = joinPath(path, String(script).replace(/^\.\//, ""));
  const folders = [path, joinPath(path, "scripts")];
  const stems = [name, name.replaceAll("-", "_"), name.replaceAll("_", "-")];
  const likely = folders.flatMap((folder) =>
    stems.flatMap((stem) => scriptsNamed(items, joinPath(folder, stem))),
  );
  return [named, ...likely, ...folders.flatMap(scriptsIn).sort()].find((file) => definesExecute(items, file));
}

function scriptsByFolder(items: Items): Map<string, string[]> {
  const scripts = new Map<string, string[]>();
  for (const path of items.keys()) {
    if (!ENDINGS.some((ending) => path.endsWith(`.${ending}`))) continue;
    if (!scripts.get(folderOf(path))?.push(path)) scripts.set(folderOf(path), [path]);
  }
  return scripts;
}

function readDeclaration(text: string, path: string, limits: Limits) {
  const yaml = `${unfenced(text).replace(/^(---|\.\.\.)[^\S\n]*$/gm, "")}\n`;
  const fields = readFields(yaml, 1, limits.frontMatterBytes);
  if (!fields.texts.get("description"))
    throw new Refusal("description-missing", `${path} needs a description.`);
  return describeSkill(fields, "", { path, folder: "", stem: nameOf(path).replace(YAML, "") });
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

  const scripts = scriptsByFolder(items);
  for (const skill of skills) {
    const script = mainScript(items, skill, (folder) => scripts.get(folder) ?? []);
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
    const signs = DECLARATION.filter((pattern) => pattern.test(text)).length;
    const isDefined = definesExecute(items, script);
    if (isDefined ? signs < 2 : signs < 3 || owner) continue;
    try {
      if (!isDefined) throw new Refusal("no-execute", `${nameOf(script)} must define execute(params).`);
      const { fields, warnings } = readDeclaration(text, path, limits);
      const skill = owner ?? { ...fields, path: folderOf(file), mainFile: nameOf(file) };
      add(skill, fields, script);
      if (!owner) skills.push(skill);
      diagnostics.push(...warnings);
    } catch (error) {
      diagnostics.push({ ...toDiagnostic(error, path), ...(owner && { severity: "warning" }) });
    }
  }

  for (const [file, text] of workflows) {
    const skill = ownerOf(file) ?? skills[0];
    if (!skill) return;
    skill.workflows ??= [];
    skill.workflows.push({ path: from(skill.path, file), text });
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
