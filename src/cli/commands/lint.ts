import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { lintSkill, lintTyped } from "../../authoring/lint/index.ts";
import type { Finding } from "../../authoring/studio-types.ts";
import { SkilltabError } from "../../core/errors.ts";
import { DEFAULT_LIMITS } from "../../core/limits.ts";
import { skillFolders } from "../authoring/folders.ts";
import { defineCommand, EXIT } from "../command.ts";

/** Ctrl+C is heard this often. */
const SKILLS_AT_A_TIME = 100;

const isError = ({ severity }: Finding) => severity === "error";

export default defineCommand({
  help: `Usage: skilltab lint [skills...] [--strict] [--advice]

Checks skills, and exits with 1 if any has an error. Nothing is run.

  skills     Folders or archives, each with one skill or many; by default this folder
  --strict   Refuse exactly what the reference validator, skills-ref, refuses
  --advice   With --strict, give the warnings too
  --json     Print { ok, errors, warnings, skills: [{ path, ok, findings }] }`,
  options: { strict: { type: "boolean" }, advice: { type: "boolean" } },
  async run({ args, options, output, signal }) {
    // Without advice, a run is over before optimised code repays its compilation, a third of the work.
    if (options.strict && !options.advice) setFlagsFromString("--no-opt");
    const skills: { path: string; ok: boolean; findings: Finding[] }[] = [];
    for (const source of args.length > 0 ? args : ["."]) {
      const before = skills.length;
      for (const folder of await skillFolders(source)) {
        const findings = await ("main" in folder
          ? lintSkill(folder, options, DEFAULT_LIMITS)
          : lintTyped(folder, options, DEFAULT_LIMITS));
        if (!findings) continue;
        skills.push({ path: folder.place, ok: !findings.some(isError), findings });
        if (skills.length % SKILLS_AT_A_TIME === 0) await setImmediate(undefined, { signal });
      }
      if (skills.length === before)
        throw new SkilltabError("no-skills", `There is no SKILL.md in ${source}.`);
    }
    const lines = skills.flatMap(({ path: place, findings }) =>
      findings.map(
        ({ severity, code, path, line, message, fix }) =>
          `${place}/${path}:${line}: ${severity}: ${message} [${code}]\n  ${fix}`,
      ),
    );
    const errors = skills.flatMap(({ findings }) => findings).filter(isError).length;
    const warnings = lines.length - errors;
    const summary = `Skills: ${skills.length}, errors: ${errors}, warnings: ${warnings}`;
    output.result({ ok: errors === 0, errors, warnings, skills }, [...lines, summary].join("\n"));
    return errors === 0 ? EXIT.ok : EXIT.failed;
  },
});
