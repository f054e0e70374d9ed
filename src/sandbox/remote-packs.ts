import { SkilltabError } from "../core/errors.ts";
import type { ApprovalRequest } from "../core/exec.ts";
import type { MountedSkill, Mounts } from "../core/skill.ts";
import { type Grants, principalOf } from "./grants.ts";

const requestFor = ({ skill }: MountedSkill): ApprovalRequest => ({
  kind: "run",
  principal: principalOf(skill),
  target: skill.source ?? skill.name,
});

/** Packs from URLs and MCP servers. They are hidden from commands until the user lets them run. */
export class RemotePacks {
  /** Digests. */
  readonly #approved = new Set<string>();
  readonly #remote = new WeakMap<Mounts, MountedSkill[]>();

  /** Asks about `active` if it is remote and its pack is not approved. Throws if the user refuses. */
  async admit(active: MountedSkill, mounts: Mounts, grants: Grants): Promise<void> {
    const { origin, digest, name } = active.skill;
    if (origin !== "url") return;
    await this.#remoteSkills(mounts, grants);
    if (this.#approved.has(digest)) return;
    if (!(await grants.allow(requestFor(active)))) {
      throw new SkilltabError(
        "not-approved",
        `The skill ${name} came from a URL, and running its code was not allowed.`,
      );
    }
    this.#approved.add(digest);
  }

  async hiddenFolders(mounts: Mounts, grants: Grants): Promise<string[]> {
    const folders = (await this.#remoteSkills(mounts, grants))
      .filter(({ skill }) => !this.#approved.has(skill.digest))
      .flatMap(({ skill, realDir, packDir }) => (realDir === skill.dir ? [realDir] : [skill.dir, packDir]));
    return [...new Set(folders)];
  }

  /** The first time, it also takes in what the user has answered "always" to. */
  async #remoteSkills(mounts: Mounts, grants: Grants): Promise<MountedSkill[]> {
    let remote = this.#remote.get(mounts);
    if (!remote) {
      remote = [...mounts.skills.values()].filter(({ skill }) => skill.origin === "url");
      await Promise.all(
        remote.map(
          async (one) => (await grants.has(requestFor(one))) && this.#approved.add(one.skill.digest),
        ),
      );
      this.#remote.set(mounts, remote);
    }
    return remote;
  }
}
