/** Decides, before a command starts, which skill is active and whether the command runs as a skill. */
import type { Entry } from "../core/files.ts";
import type { MountedSkill, Mounts } from "../core/skill.ts";
import { isWithin, nameOf, resolvePath, WORKSPACE } from "../files/paths.ts";
import { parseSimpleCommand, rebuild, type SimpleCommand } from "./command-line.ts";
import {
  areaOf,
  HOME,
  interpreterByEnding,
  interpreterByName,
  PACKS,
  SKILLS,
  skillSuffixes,
  TYPED_RUNNER,
} from "./layout.ts";
import type { Job } from "./protocol.ts";

export interface Plan extends Pick<Job, "command" | "entry"> {
  active?: MountedSkill;
  /** True when the command does nothing but run one of the active skill's scripts. */
  asSkill: boolean;
  variables: Map<string, string>;
  hereDocument?: string;
}

export interface PlanContext {
  mounts: Mounts;
  /** The skill named in the call. */
  named?: MountedSkill;
  loaded: readonly string[];
  /** The conversation's files. */
  files: ReadonlyMap<string, Entry>;
}

/** `{baseDir}/`, `<skill-dir>/` and their kin, unless they are a Python f-string's or a shell variable's. */
const PLACEHOLDER =
  /(?<![\w$]|\bf['"])(?:\{\{?(?:base|skill)[-_]?(?:dir|path|root)\}\}?|<(?:path[-_]to[-_])?(?:this[-_])?skill(?:[-_ ]?(?:dir|directory|path|root|folder))?>)(?=\/)/gi;
const PATH_LIKE = /[\w.@+~/-]*[./][\w.@+~/-]+/g;
/** Options that make a program run nothing but its script. Each has its own: `node -e` and `bash -s` take code. */
const HARMLESS_OPTIONS = {
  python: /^-[uBEIOsqx]+$/,
  // Not -x: its trace would show what a script makes of its secret, which masking cannot find.
  bash: /^-[eu]+$/,
  node: /^--(?:no-warnings|experimental-strip-types)$/,
  uv: /^-(?:[qs]+|-quiet|-script|-no-project)$/,
};

function variablesFor(active: MountedSkill | undefined): Map<string, string> {
  const variables = new Map([
    ["HOME", HOME],
    ["PWD", WORKSPACE],
  ]);
  if (!active) return variables;
  for (const name of ["SKILL_DIR", "CLAUDE_SKILL_DIR", "SKILL_ROOT"]) variables.set(name, active.realDir);
  return variables.set("CLAUDE_PLUGIN_ROOT", active.packDir);
}

/** The real path of a file of the skill's pack, given relative to the skill or absolute. */
function heldBy(skill: MountedSkill, typed: string, mounts: Mounts): string | undefined {
  const own = typed.startsWith(`${skill.skill.dir}/`) ? typed.slice(skill.skill.dir.length + 1) : typed;
  const path = resolvePath(skill.realDir, own);
  // Packs that lie side by side in /skills are not one another's.
  const root = isWithin(PACKS, skill.packDir) ? skill.packDir : skill.realDir;
  const kind = mounts.entries.get(path)?.kind;
  return isWithin(root, path) && (kind === "file" || kind === "link") ? path : undefined;
}

/** Finds the skill whose file `typed` is: among the `candidates`, else by a skill's name in the path. */
function locate(typed: string, candidates: MountedSkill[], { mounts, files }: PlanContext) {
  const byName = () => {
    if (
      files.has(resolvePath(WORKSPACE, typed)) &&
      !candidates.some(({ skill }) => typed.startsWith(`${skill.name}/`))
    )
      return undefined;
    for (const [name, rest] of skillSuffixes(typed)) {
      const skill = candidates.find(({ realDir }) => nameOf(realDir) === name) ?? mounts.skills.get(name);
      const path = skill && heldBy(skill, rest, mounts);
      if (path) return { skill, path };
    }
    return undefined;
  };
  // A path that leaves a skill for its sibling is the sibling's script.
  if (isWithin(SKILLS, typed) || typed.includes("../")) {
    const found = byName();
    if (found) return found;
  }
  for (const skill of candidates) {
    const path = heldBy(skill, typed, mounts);
    if (path) return { skill, path };
  }
  return byName();
}

/** The script that a command runs, if it is an interpreter with a script, or a script alone. */
function scriptOf({ words }: SimpleCommand): { typed: string; isModule?: boolean } | undefined {
  const texts = words.map(({ text }) => text);
  const skipOptions = (program: keyof typeof HARMLESS_OPTIONS) => {
    while (HARMLESS_OPTIONS[program].test(texts[0] ?? "")) texts.shift();
  };
  if (texts[0] === TYPED_RUNNER) return texts[1] && !words[1]?.pattern ? { typed: texts[1] } : undefined;
  if (texts[0] === "uv" && texts[1] === "run") {
    texts.splice(0, 2);
    skipOptions("uv");
    // After --script, even `python` is the name of a file.
    const options = words.slice(2, words.length - texts.length);
    if (
      options.some(({ text }) => /^-(\w*s|-script)/.test(text)) &&
      interpreterByEnding(texts[0] ?? "") !== "python"
    )
      return undefined;
  }
  if (texts[0] === "npx") {
    texts.splice(0, /^(-y|--yes)$/.test(texts[1] ?? "") ? 2 : 1);
    if (interpreterByName(texts[0] ?? "") !== "node") return undefined;
  }
  const interpreter = interpreterByName(texts[0] ?? "");
  if (interpreter) {
    if (nameOf(texts.shift() ?? "") === "bun" && texts[0] === "run") texts.shift();
    skipOptions(interpreter);
    if (interpreter === "python" && texts[0] === "-m") {
      // With -I the standard library comes first, and its `profile` or `trace` runs any file.
      const isIsolated = words.slice(0, -texts.length).some(({ text }) => /^-\w*I/.test(text));
      return /^[\w.]+$/.test(texts[1] ?? "") && !isIsolated
        ? { typed: `${texts[1]?.replaceAll(".", "/")}.py`, isModule: true }
        : undefined;
    }
  }
  const typed = texts[0];
  if (!typed || typed.startsWith("-") || words[words.length - texts.length]?.pattern) return undefined;
  const expected = interpreterByEnding(typed);
  const bare = !nameOf(typed).includes(".");
  if (interpreter ? expected === interpreter || bare : expected || (bare && typed.includes("/")))
    return { typed };
  return undefined;
}

/** A redirect into a skill's own folders would let the caller plant files there. */
function redirectsAreSafe({ redirects }: SimpleCommand): boolean {
  return redirects.every(({ target }) => {
    if (target === undefined || target === "/dev/null") return true;
    return !target.includes("..") && areaOf(resolvePath(WORKSPACE, target))?.owner === "conversation";
  });
}

export function planCommand(commandLine: string, context: PlanContext): Plan {
  const { mounts, named, loaded } = context;
  const candidates = named ? [named] : loaded.toReversed().flatMap((name) => mounts.skills.get(name) ?? []);
  const read = (active: MountedSkill | undefined) => {
    const variables = variablesFor(active);
    const line = active ? commandLine.replace(PLACEHOLDER, () => active.realDir) : commandLine;
    return { variables, line, simple: parseSimpleCommand(line, variables) };
  };

  for (const candidate of candidates.length > 0 ? candidates : [undefined]) {
    const { simple } = read(candidate);
    const script = simple && scriptOf(simple);
    const found = script && locate(script.typed, candidate ? [candidate] : [], context);
    if (!simple || !script || !found) continue;
    if (script.isModule && found.path !== resolvePath(found.skill.realDir, script.typed)) continue;
    return {
      command: rebuild(simple),
      entry: script.isModule ? undefined : { typed: script.typed, path: found.path },
      active: found.skill,
      asSkill: redirectsAreSafe(simple),
      variables: variablesFor(found.skill),
      hereDocument: simple.hereDocument,
    };
  }

  let active = named;
  for (const [word] of named ? [] : commandLine.matchAll(PATH_LIKE)) {
    active = interpreterByEnding(word) && locate(word, candidates, context)?.skill;
    if (active) break;
  }
  active ??= candidates[0];
  const { variables, line, simple } = read(active);
  return {
    command: simple ? rebuild(simple) : line,
    active,
    asSkill: false,
    variables,
    hereDocument: simple?.hereDocument,
  };
}
