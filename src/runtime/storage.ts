import type { AgentStorage } from "./api.ts";
import type { Services } from "./services.ts";

export function storageOf({ store, limits }: Pick<Services, "store" | "limits">): AgentStorage {
  return {
    async usage() {
      const [{ usage = 0, quota = 0 }, persisted] = await Promise.all([
        navigator.storage.estimate(),
        navigator.storage.persisted(),
      ]);
      return { usedBytes: usage, quotaBytes: quota, persisted };
    },
    persist: () => navigator.storage.persist(),
    backup: async () => (await import("../storage/backup.ts")).writeBackup(store),
    restore: async (backup) => (await import("../storage/backup.ts")).restoreBackup(store, backup, limits),
  };
}
