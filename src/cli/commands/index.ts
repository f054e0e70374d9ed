import { readFile, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { buildSkillsIndex } from "../../../build/skills-index.ts";
import { SkilltabError } from "../../core/errors.ts";
import type { Diagnostic } from "../../core/skill.ts";
import { defineCommand, EXIT, usageError } from "../command.ts";
import { isPublic } from "../site/skills.ts";

/** True if there is no such file, or it is an earlier index. */
async function mayReplace(file: string): Promise<boolean> {
  try {
    const { digest, skills } = JSON.parse(await readFile(file, "utf8"));
    return typeof digest === "string" && Array.isArray(skills);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ENOENT";
  }
}

export default defineCommand({
  help: `Usage: skilltab index <folder>

Writes index.json into a folder of skills, so that a page can load them from any static host:
<skill-tab skills="./skills/">. Run it again after any change to the folder.

  --json   Print the result as JSON`,
  options: {},
  async run({ args: [folder, ...others], output }) {
    if (!folder || others.length > 0) throw usageError("Name one folder of skills.");
    if (!(await stat(folder).catch(() => undefined))?.isDirectory())
      throw new SkilltabError("not-found", `${folder} is not a folder.`);
    const file = join(folder, "index.json");
    if (!(await mayReplace(file)))
      throw new SkilltabError(
        "out-not-ours",
        `${file} is not an index that skilltab wrote. Move it away first.`,
      );
    const notes: Diagnostic[] = [];
    const index = await buildSkillsIndex(folder, (name) => isPublic(name, notes));
    const diagnostics = [...notes, ...index.diagnostics];
    const skills = index.skills.map(({ name }) => name);
    output.diagnostics(diagnostics);
    if (skills.length === 0) throw new SkilltabError("no-skills", `${folder} holds no usable SKILL.md.`);
    await writeFile(file, JSON.stringify(index));
    output.result({ file, skills, diagnostics }, `Wrote ${file}: ${skills.join(", ")}`);
    return diagnostics.some(({ severity }) => severity === "error") ? EXIT.incomplete : EXIT.ok;
  },
});
