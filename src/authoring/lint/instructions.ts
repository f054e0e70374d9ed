/** Advice on SKILL.md itself. */
import { termsOf, weightOf } from "../../routing/words.ts";
import type { SkillFields } from "../../skills/skill-md.ts";
import { lineCounter } from "../lines.ts";
import { lineOfKey, type Report } from "./subject.ts";

/** The specification's advice. */
const MOST_BODY_LINES = 500;
const LEAST_SUBJECT_WORDS = 4;
const FILLER = termsOf(
  "help helper skill tool assistant various general stuff things tasks useful handles todo",
);
const SAYS_WHEN =
  /\b(when(ever)?|if|before|use[ds]? (\w+ ){0,3}(for|to|in|on|before|after|during|while|as)|trigger\w*|invoke\w*|activat\w+|asks?|requests?|mentions?|(ideal|perfect|useful|best|suitable) for)\b/i;
const ENGLISH = /\b(the|and|with|for|of|from)\b/i;
const NOT_LATIN = /(?!\p{scx=Latin})\p{L}/u;

const FENCED = /^[ \t]*(`{3,}(?!`)|~{3,}(?!~))[^\n]*\n(?:[\s\S]*?^[ \t]*\1|[\s\S]*)/gm;
const LINK = /\]\((?![a-z][\w+.-]*:|[#/~])([^\s()#?<>{}$*[\]]{1,300}\.[a-z]{1,5})(?:#[^\s)]{0,200})?\)/gi;
/** A script that is run, or placed in the skill's folder. A bare mention is mostly an example. */
const SCRIPT =
  /(\b(?:python3?|node|bash|sh|run|bun|tsx) `?|(?<![\w./])\.\/|(?:(?:\b|CLAUDE_)SKILL_DIR\}?|\{baseDir\})\/)(scripts\/[\w./-]{1,200}\.(?:py|sh|[cm]?js|ts))\b/gi;

function checkDescription(fields: SkillFields, line: number, report: Report): void {
  const { description, whenToUse, modelInvocable } = fields;
  if (/[<>]/.test(description)) {
    const message = "The description has < or >, and claude.ai refuses those.";
    report("description-markup", line, message, "Say it in words.");
  }
  if (!modelInvocable || whenToUse) return;
  const subject = [...termsOf(description).keys()].filter((term) => !FILLER.has(term));
  if (subject.reduce((total, term) => total + weightOf(term), 0) < LEAST_SUBJECT_WORDS) {
    const message = "The description says too little for a request to be matched to it.";
    report(
      "description-vague",
      line,
      message,
      "Name the tasks, the kinds of file and the words that users say.",
    );
  } else if (ENGLISH.test(description) && !NOT_LATIN.test(description) && !SAYS_WHEN.test(description)) {
    const message = "The description never says when to use the skill.";
    report("description-no-trigger", line, message, 'Add a sentence that starts with "Use when".');
  }
}

function checkReferences(text: string, paths: readonly string[], report: Report): void {
  const known = new Set(paths);
  const hasScripts = paths.some((path) => path.startsWith("scripts/"));
  const lineAt = lineCounter(text);
  const missing = (code: string, written: string, offset: number) => {
    const path = written.replace(/^\.\//, "").replaceAll("%20", " ");
    if (known.has(path) || path.startsWith("../")) return;
    known.add(path);
    const name = `/${path.split("/").at(-1)}`.toLowerCase();
    const near = paths.find((other) => `/${other}`.toLowerCase().endsWith(name));
    report(
      code,
      lineAt(offset),
      `${path} is not in the skill.`,
      near ? `Write ${near}.` : "Add it, or take this out.",
    );
  };
  const blank = (code: string) => code.replace(/[^\n]/g, " ");
  const prose = text.replace(FENCED, blank).replace(/`[^`\n]*`/g, blank);
  for (const link of prose.matchAll(LINK)) missing("link-missing", link[1] as string, link.index);
  for (const { 1: lead = "", 2: path = "", index } of text.matchAll(SCRIPT)) {
    // A skill with no scripts of its own speaks of those in the user's project.
    if (hasScripts || /dir/i.test(lead)) missing("script-missing", path, index);
  }
}

export function checkInstructions(
  text: string,
  fields: SkillFields,
  paths: readonly string[],
  report: Report,
): void {
  if (fields.frontMatter.description) checkDescription(fields, lineOfKey(text, "description"), report);
  const lineAt = lineCounter(text);
  const first = lineAt(fields.bodyStart);
  const lines = lineAt(text.trimEnd().length) - first;
  if (lines > MOST_BODY_LINES) {
    report(
      "body-long",
      first + MOST_BODY_LINES + 1,
      `The instructions have ${lines} lines, and all of them cost context whenever the skill is used.`,
      `Keep them under ${MOST_BODY_LINES}: move details to files in references/, and link to those.`,
    );
  }
  checkReferences(text, paths, report);
}
