/** `/.well-known/agent-skills/`, version 0.2.0 of https://github.com/cloudflare/agent-skills-discovery-rfc */
import { gzipSync } from "node:zlib";
import type { Diagnostic } from "../../core/skill.ts";
import { joinPath } from "../../files/paths.ts";
import { warning } from "../../skills/pack.ts";
import type { Draft } from "./folder.ts";
import { hashOf } from "./seal.ts";
import { type SiteSkills, type SkillFile, tarOf } from "./skills.ts";

const FOLDER = ".well-known/agent-skills";
const SCHEMA = "https://schemas.agentskills.io/discovery/0.2.0/schema.json";
const NAME = /^[a-z0-9]+(-[a-z0-9]+)*$/;
const MAX_DESCRIPTION_LENGTH = 1024;

/** Returns a warning for each skill that the index cannot name. */
export async function writeDiscovery({ index, files }: SiteSkills, draft: Draft): Promise<Diagnostic[]> {
  const skills = new Map<string, object>();
  const warnings: Diagnostic[] = [];
  for (const { name, description, path, mainFile, files: names } of index.skills) {
    if (!NAME.test(name) || skills.has(name)) {
      const cause = skills.has(name)
        ? "another skill has its name"
        : "a name there has only a-z, 0-9 and hyphens";
      warnings.push(
        warning("not-discoverable", `${name} is in the app but not in ${FOLDER}: ${cause}.`, path),
      );
      continue;
    }
    const own = names.map((file): [string, SkillFile] => [
      file === mainFile ? "SKILL.md" : file,
      files.get(joinPath(path, file)) as SkillFile,
    ]);
    const lone = own.length === 1 ? own[0]?.[1].bytes : undefined;
    const artifact = lone ?? gzipSync(await tarOf(own));
    // Relative, so that it holds under a sub-path.
    const url = lone ? `${name}/SKILL.md` : `${name}.tar.gz`;
    await draft.write(`${FOLDER}/${url}`, artifact);
    skills.set(name, {
      name,
      type: lone ? "skill-md" : "archive",
      description: [...description].slice(0, MAX_DESCRIPTION_LENGTH).join(""),
      url,
      digest: `sha256:${hashOf(artifact)}`,
    });
  }
  await draft.write(
    `${FOLDER}/index.json`,
    JSON.stringify({ $schema: SCHEMA, skills: [...skills.values()] }, null, 2),
  );
  return warnings;
}
