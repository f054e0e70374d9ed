import type { ApprovalRequest, Approve, Principal } from "../core/exec.ts";
import type { Skill } from "../core/skill.ts";
import { conversationPrefix } from "../files/workspace.ts";
import { GRANTS } from "../storage/conversations.ts";
import type { Store } from "../storage/store.ts";

export function principalOf({ id, digest, name }: Skill): Principal {
  return { kind: "skill", id, digest, name };
}

/** Every record of a principal has a key with this start. */
export function principalPrefix(principal: Principal): string {
  if (principal.kind === "conversation") return `${conversationPrefix(principal.id)}principal/`;
  return `principal/${encodeURIComponent(principal.id)}/${principal.digest}/`;
}

const keyOf = ({ kind, principal, target }: ApprovalRequest): string =>
  `${GRANTS}${principalPrefix(principal)}${kind}/${target}`;

/** What the user has allowed. Without `approve`, all is denied. */
export class Grants {
  readonly #store: Store;
  readonly #approve: Approve | undefined;

  constructor(store: Store, approve: Approve | undefined) {
    this.#store = store;
    this.#approve = approve;
  }

  async has(request: ApprovalRequest): Promise<boolean> {
    return (await this.#store.get(keyOf(request))) !== undefined;
  }

  /** What the user has answered "always" to. */
  async list(): Promise<ApprovalRequest[]> {
    return (await this.#store.list<ApprovalRequest>(GRANTS)).map(({ value }) => structuredClone(value));
  }

  revoke(request: ApprovalRequest): Promise<void> {
    return this.#store.write({ remove: [keyOf(request)] });
  }

  /** Asks unless the user has said "always" before. */
  async allow(request: ApprovalRequest): Promise<boolean> {
    if (await this.has(request)) return true;
    const answer = await this.#approve?.(request);
    if (answer === "always") await this.#store.write({ put: [{ key: keyOf(request), value: request }] });
    return answer === "always" || answer === "once";
  }
}
