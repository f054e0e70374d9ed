import type { Limits } from "../../core/limits.ts";
import { toDiagnostic } from "../../files/archives/refusal.ts";
import { normalText } from "../../skills/pack.ts";
import { decodeSkillMd, parseSkillMd, type SkillFields } from "../../skills/skill-md.ts";
import type { Found } from "../../skills/typed.ts";
import type { Finding, LintOptions } from "../studio-types.ts";
import { checkFields, checkKeys } from "./spec.ts";
import { readStrictly } from "./strict-yaml.ts";
import {
  type Folder,
  lineNamedIn,
  lineOfKey,
  MOST_READ_BYTES,
  type Report,
  reporter,
  type SkillFolder,
} from "./subject.ts";

const BINARY = /\.(png|jpe?g|gif|webp|ico|pdf|zip|gz|ttf|otf|woff2?|mp[34]|wav|docx|xlsx|pptx|xsd)$/i;

/** Reports a refusal as a finding. The importer's messages end with the fix, where they know one. */
function unlessRefused<T>(report: Report, read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    const { code, message } = toDiagnostic(error);
    const [cause = "", fix = "Mend SKILL.md: the skill cannot be loaded."] =
      message.split(/(?<=\.) (?=[A-Z])/);
    return void report(code, lineNamedIn(message), cause, fix);
  }
}

function checkStrictly({ name, main, mainFile }: SkillFolder, limits: Limits, error: Report): void {
  if (!["SKILL.md", "skill.md"].includes(mainFile))
    error("skill-md-missing", 1, `The file is called ${mainFile}.`, "Rename it to SKILL.md.");
  const hasBom = main[0] === 0xef && main[1] === 0xbb;
  const text = (hasBom ? "\uFEFF" : "") + decodeSkillMd(main, limits);
  const data = readStrictly(text, error);
  if (!data) return;
  checkKeys(data, text, error);
  checkFields(data, text, name, error);
}

async function textsOf(folder: Folder, paths: string[]): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  for (const path of paths) {
    const bytes = BINARY.test(path) ? undefined : await folder.read(path);
    if (bytes && !bytes.includes(0)) texts.set(path, normalText(new TextDecoder().decode(bytes)));
  }
  return texts;
}

/** Errors first, then by file and line. */
function inOrder(findings: Finding[]): Finding[] {
  return findings.sort(
    (a, b) =>
      a.severity.localeCompare(b.severity) ||
      Number(a.path > b.path) - Number(a.path < b.path) ||
      a.line - b.line,
  );
}

function mainMissing({ strict }: LintOptions): Finding {
  const [message, fix] = ["Other clients do not load a skill without a SKILL.md.", "Add one."];
  const severity = strict ? "error" : "warning";
  return { severity, code: "skill-md-missing", path: "SKILL.md", line: 1, message, fix };
}

async function advise(
  folder: SkillFolder,
  text: string,
  fields: SkillFields,
  warn: Report,
  limits: Limits,
): Promise<void> {
  const [{ checkInstructions }, { checkContents }, { checkDeclarations, checkTests }] = await Promise.all([
    import("./instructions.ts"),
    import("./contents.ts"),
    import("./declarations.ts"),
  ]);
  const paths = folder.paths();
  const texts = (await textsOf(folder, paths)).set(folder.mainFile, text);
  checkInstructions(text, fields, paths, warn);
  await checkContents(folder.mainFile, texts, paths, warn);
  checkTests(texts, warn);
  const skill = { ...fields, path: "", mainFile: folder.mainFile };
  checkDeclarations([skill], texts, limits, { error: warn, warning: warn });
}

export async function lintSkill(
  folder: SkillFolder,
  { strict = false, advice = !strict }: LintOptions,
  limits: Limits,
): Promise<Finding[]> {
  const findings: Finding[] = [];
  const { name, main, mainFile } = folder;
  const error = reporter(findings, "error", mainFile);
  const warn = reporter(findings, "warning", mainFile);
  if (strict) unlessRefused(error, () => checkStrictly(folder, limits, error));
  const parse = () => parseSkillMd(main, { path: mainFile, folder: name ?? "" }, limits);
  const parsed = strict ? advice && unlessRefused(() => {}, parse) : unlessRefused(error, parse);
  if (parsed) {
    const { fields, warnings } = parsed;
    const text = decodeSkillMd(main, limits);
    if (!strict) {
      const key = /^The value of ([\w-]+)/.exec(warnings[0]?.message ?? "")?.[1];
      if (key) {
        const message = `The value of ${key} is not valid YAML. It loads here, but other clients refuse it.`;
        error("front-matter-invalid", lineOfKey(text, key), message, "Put it in quotes.");
      }
      checkFields(asText(fields.frontMatter), text, name, error);
      if (advice) checkKeys(fields.frontMatter, text, warn);
    }
    if (advice) await advise(folder, text, fields, warn, limits);
  }
  return inOrder(findings);
}

/** For a folder with no SKILL.md. Gives nothing if no YAML file in it declares a skill. */
export async function lintTyped(
  folder: Folder,
  options: LintOptions,
  limits: Limits,
): Promise<Finding[] | undefined> {
  const [{ checkContents }, { checkDeclarations, checkTests }] = await Promise.all([
    import("./contents.ts"),
    import("./declarations.ts"),
  ]);
  const findings: Finding[] = [];
  const [error, warning] = [reporter(findings, "error", ""), reporter(findings, "warning", "")];
  const paths = folder.paths();
  const texts = await textsOf(folder, paths);
  const skills: Found[] = [];
  checkDeclarations(skills, texts, limits, { error, warning });
  if (skills.length + findings.length === 0) return undefined;
  findings.push(mainMissing(options));
  if (!(options.advice ?? !options.strict))
    return inOrder(findings.filter(({ severity }) => severity === "error"));
  await checkContents(skills[0]?.mainFile ?? "", texts, paths, warning);
  checkTests(texts, warning);
  return inOrder(findings);
}

/** To the specification, `name: 2048` is a name. */
function asText(data: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(data).map(([key, value]) => [key, typeof value === "object" ? value : String(value)]),
  );
}

/** For files that are at hand. */
export async function lintFiles(
  files: ReadonlyMap<string, Blob>,
  name: string | undefined,
  options: LintOptions,
  limits: Limits,
): Promise<Finding[]> {
  const paths = [...files.keys()].sort();
  const mainFile = paths.find((path) => path.toLowerCase() === "skill.md");
  const read = async (path: string, most = MOST_READ_BYTES) => {
    const blob = files.get(path);
    return blob && blob.size <= most ? new Uint8Array(await blob.arrayBuffer()) : undefined;
  };
  if (!mainFile)
    return (await lintTyped({ paths: () => paths, read }, options, limits)) ?? [mainMissing(options)];
  const main = (await read(mainFile, Number.POSITIVE_INFINITY)) ?? new Uint8Array();
  return lintSkill({ name, mainFile, main, paths: () => paths, read }, options, limits);
}
