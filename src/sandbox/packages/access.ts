import type { Principal } from "../../core/exec.ts";
import type { Limits } from "../../core/limits.ts";
import type { PackageCache } from "./cache.ts";
import type { Transfer } from "./download.ts";

/** What an installer, of any language, has for one command. */
export interface PackageAccess extends Transfer {
  cache: PackageCache;
  limits: Limits;
  principal: Principal;
  /**
   * Asks the user, and rejects with `package-denied`. A name can carry data, so this comes before any
   * request that holds it.
   */
  approve(name: string): Promise<void>;
}
