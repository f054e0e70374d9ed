import type { FileData } from "../core/files.ts";

/** A skill written in code. */
export interface SkillDefinition {
  name: string;
  /** What it does and when to use it. */
  description: string;
  /** The body of its SKILL.md. */
  instructions: string;
  /** Scripts and resources, by path in the skill: `scripts/total.py`. */
  files?: Record<string, FileData>;
}

/** The skill's folder, as a source to install. It is checked then, like any other. */
export function defineSkill({
  name,
  description,
  instructions,
  files,
}: SkillDefinition): Record<string, FileData> {
  // A JSON string is a YAML string too, whatever it holds.
  const head = `name: ${JSON.stringify(name ?? "")}\ndescription: ${JSON.stringify(description ?? "")}`;
  return { ...files, "SKILL.md": `---\n${head}\n---\n\n${instructions}\n` };
}
