/** What one principal has installed in one conversation. Only the page writes it, and it holds no code. */
import type { Principal } from "../../../core/exec.ts";
import { conversationPrefix } from "../../../files/workspace.ts";
import { principalPrefix } from "../../grants.ts";
import type { Wheel } from "./catalogue.ts";

export interface Pin extends Wheel {
  /** The top-level modules that the wheel really holds. */
  imports: string[];
}

/** A set of packages that fit together. */
export interface Environment {
  requirements: string[];
  alone?: string[];
  pins: Pin[];
}

export interface InstallRecord {
  /** What `pip install` asked for. */
  pip: Environment;
  /** Counts the changes to `pip`. */
  revision: number;
  /** What imports asked for, by the requirements that the script declares. */
  scripts: Record<string, Environment & { revisions: string }>;
  /** Names that the user has allowed. */
  approved: string[];
  /** Optional modules that were refused or do not exist, and are not asked for again. */
  declined: string[];
}

export const emptyEnvironment = (): Environment => ({ requirements: [], pins: [] });

export function emptyRecord(): InstallRecord {
  return { pip: emptyEnvironment(), revision: 0, scripts: {}, approved: [], declined: [] };
}

export function recordKey(conversationId: string, principal: Principal): string {
  const owner = principal.kind === "skill" ? principalPrefix(principal) : "";
  return `${conversationPrefix(conversationId)}python-packages/${owner}`;
}
