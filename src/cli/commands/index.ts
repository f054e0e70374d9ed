import { stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { buildSkillsIndex } from "../../../build/skills-index.ts";
import { SkilltabError } from "../../core/errors.ts";
import { defineCommand, EXIT, usageError } from "../command.ts";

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
    const index = await buildSkillsIndex(folder);
    const { diagnostics } = index;
    const skills = index.skills.map(({ name }) => name);
    output.diagnostics(diagnostics);
    if (skills.length === 0) throw new SkilltabError("no-skills", `${folder} holds no usable SKILL.md.`);
    const file = join(folder, "index.json");
    await writeFile(file, JSON.stringify(index));
    output.result({ file, skills, diagnostics }, `Wrote ${file}: ${skills.join(", ")}`);
    return diagnostics.some(({ severity }) => severity === "error") ? EXIT.incomplete : EXIT.ok;
  },
});
