import { SkilltabError } from "../core/errors.ts";
import { toBytes } from "../files/contents.ts";
import { FileTree } from "../files/file-tree.ts";
import type { Permissions } from "./api.ts";
import type { Services } from "./services.ts";

export function permissionsOf({ grants, sandbox }: Pick<Services, "grants" | "sandbox">): Permissions {
  return {
    list: () => grants.list(),
    async revoke(grant) {
      await grants.revoke(grant);
      sandbox.forgetApprovals();
    },
    async files(principal) {
      const { entries } = await sandbox.filesOf(principal);
      const files = [...entries].flatMap(([path, entry]) =>
        entry.kind === "dir" ? [] : { path, size: entry.kind === "file" ? entry.size : 0 },
      );
      return files.sort((a, b) => (a.path < b.path ? -1 : 1));
    },
    async readFile(principal, path) {
      const blob = (await sandbox.filesOf(principal)).read(path);
      if (!blob) throw new SkilltabError("no-such-file", `There is no file ${path}.`);
      return toBytes(blob);
    },
    async resetFiles(principal) {
      const tree = await sandbox.filesOf(principal);
      await FileTree.commit([
        await tree.stage(new Map(Array.from(tree.entries.keys(), (path) => [path, null]))),
      ]);
    },
  };
}
