/** The packages of the skills that the user added, which are no part of the site. */
import { messageOf, type Skill } from "../../index.ts";
import type { Ui } from "../../ui/state/ui.ts";

export interface OwnPackages {
  /** The skills that import any. */
  all: Skill[];
  missing: Skill[];
}

export async function ownPackages(
  { agent, library, settings }: Ui,
  signal: AbortSignal,
): Promise<OwnPackages> {
  const all: Skill[] = [];
  for (const skill of library.skills.value) {
    if (skill.origin === "bundled" || skill.disabled) continue;
    signal.throwIfAborted();
    const { verdict, needs } = await agent.skills.needs(skill.name);
    const hasPackages = needs.some(({ kind }) => kind === "python-package" || kind === "npm-package");
    if (hasPackages && verdict !== "cannot") all.push(skill);
  }
  const kept = settings.get("packagesKept") ?? {};
  return { all, missing: all.filter(({ id, digest }) => kept[id] !== digest) };
}

/** Goes on past a skill that fails, and gives the reasons. */
export async function fetchOwnPackages(
  { agent, settings }: Ui,
  skills: Skill[],
  signal: AbortSignal,
): Promise<string[]> {
  const failures: string[] = [];
  for (const { id, name, digest } of skills) {
    try {
      await agent.skills.fetchPackages(name, { signal });
      settings.set("packagesKept", { ...settings.get("packagesKept"), [id]: digest });
    } catch (error) {
      signal.throwIfAborted();
      failures.push(messageOf(error));
    }
  }
  return failures;
}
