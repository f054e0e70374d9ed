import { formatBytes, type Limits } from "../core/limits.ts";
import type { Diagnostic } from "../core/skill.ts";
import { Refusal } from "../files/archives/refusal.ts";
import { type Fields, readFrontMatter } from "./front-matter.ts";
import { safeName } from "./names.ts";
import { normalText, type PackSkill, warning } from "./pack.ts";

const MAX_DESCRIPTION_LENGTH = 1024;
const YES = /^(true|yes|on|1)$/i;
const NO = /^(false|no|off|0)$/i;

export type SkillFields = Omit<PackSkill, "id" | "files" | "path" | "pluginPath" | "mainFile" | "ownDigest">;

interface Place {
  /** The file, for diagnostics. */
  path: string;
  /** The name of its folder; empty if it has none. */
  folder: string;
  stem?: string;
}

interface Described {
  fields: SkillFields;
  warnings: Diagnostic[];
}

export function decodeSkillMd(bytes: Uint8Array, limits: Limits): string {
  if (bytes.length > limits.skillMdBytes) {
    const message = `SKILL.md is larger than the limit of ${formatBytes(limits.skillMdBytes)}. Move the details to other files.`;
    throw new Refusal("too-large", message);
  }
  const notText = () =>
    new Refusal("not-utf8", "SKILL.md is not UTF-8 text. Save it again with the UTF-8 encoding.");
  if (bytes.subarray(0, 16).includes(0)) throw notText();
  try {
    return normalText(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch {
    throw notText();
  }
}

function firstHeading(body: string): string {
  return /^#+ (.*)/m.exec(body)?.[1]?.trim() ?? "";
}

function firstParagraph(body: string): string {
  const prose = body.replace(/^(#+ .*|[-=]{3,} *)$/gm, "").trim();
  const [paragraph = ""] = prose.slice(0, MAX_DESCRIPTION_LENGTH).split(/\n *\n/);
  return paragraph.replace(/\s+/g, " ") || firstHeading(body).slice(0, MAX_DESCRIPTION_LENGTH);
}

/** Reads a SKILL.md leniently. Throws a `Refusal` only when no usable skill is in it. */
export function parseSkillMd(bytes: Uint8Array, place: Place, limits: Limits): Described {
  const text = decodeSkillMd(bytes, limits);
  const front = readFrontMatter(text, limits.frontMatterBytes);
  if (!front && /^---[^\S\n]*\n(name|description):/m.test(text.slice(0, 1000))) {
    throw new Refusal(
      "front-matter-invalid",
      'There is text above the front matter. The file must start with its "---" line.',
    );
  }
  const bodyStart = front?.bodyStart ?? 0;
  const { fields, warnings } = describeSkill(front, text.slice(bodyStart), place);
  return { fields: { ...fields, bodyStart }, warnings };
}

/** Takes from the body or the place what the front matter leaves out. */
export function describeSkill(
  front: Fields | undefined,
  body: string,
  { path, folder, stem = "" }: Place,
): Described {
  const field = (key: string) => front?.texts.get(key) ?? "";
  const warnings: Diagnostic[] = [];
  const warn = (code: string, message: string) => warnings.push(warning(code, message, path));

  if (front?.repaired.length) {
    warn(
      "front-matter-repaired",
      `The value of ${front.repaired.join(", ")} is not valid YAML and was read as plain text. Put it in quotes.`,
    );
  }

  const description = field("description") || firstParagraph(body);
  if (!description)
    throw new Refusal("skill-empty", "SKILL.md has neither a description nor any instructions.");
  if (!field("description")) {
    warn("description-missing", "The front matter has no description, so the first paragraph is used.");
  } else if (description.length > MAX_DESCRIPTION_LENGTH) {
    warn(
      "description-long",
      `The description has ${description.length} characters. It is kept whole, but other clients allow only ${MAX_DESCRIPTION_LENGTH}.`,
    );
  }

  const declared = field("name");
  // Such a skill is a function too, and is named like one.
  const isTyped = /\.ya?ml$/i.test(path) || Boolean(field("parameters") || field("returns"));
  const name =
    safeName(declared) || safeName(folder) || safeName(stem) || safeName(firstHeading(body)) || "skill";
  if (!declared) warn("name-missing", `The front matter has no name, so the skill is called ${name}.`);
  else if (declared !== name || (name.includes("_") && !isTyped)) {
    warn(
      "name-invalid",
      `The name ${JSON.stringify(declared)} is not 1 to 64 lower-case letters, digits and single hyphens. The skill is called ${name}.`,
    );
  } else if (folder && ![name, `${name}-main`, `${name}-master`].includes(folder)) {
    warn("name-mismatch", `The skill is called ${name}, but its folder is ${folder}.`);
  }

  const [whenToUse, argumentHint] = [field("when-to-use"), field("argument-hint")];
  const fields: SkillFields = {
    name,
    description,
    ...(whenToUse && { whenToUse }),
    ...(argumentHint && { argumentHint }),
    modelInvocable: !YES.test(field("disable-model-invocation")),
    userInvocable: !NO.test(field("user-invocable")),
    frontMatter: front?.data ?? {},
    bodyStart: 0,
  };
  return { fields, warnings };
}
