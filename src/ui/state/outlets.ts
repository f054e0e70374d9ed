import { computed, signal } from "@preact/signals";
import type { Agent, ApprovalRequest } from "../../index.ts";
import type { Approvals } from "./approvals.ts";
import type { Models } from "./models.ts";
import type { ModelChoice } from "./settings.ts";

/** Somewhere outside this tab that the user's messages or files can go. */
export interface Outlet {
  /** A host, or a tool's name. */
  name: string;
  /** What allows it. The model needs no grant. */
  request?: ApprovalRequest;
  /** A server on this device. */
  local: boolean;
}

const LOOPBACK = /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\])$/;

function at(address: string): Outlet {
  const { host = address, hostname = "" } = URL.canParse(address) ? new URL(address) : {};
  return { name: host, local: LOOPBACK.test(hostname) };
}

/** What can leave the device. It errs towards "can": a one-time approval counts until the page closes. */
export class Outlets {
  readonly grants = signal<ApprovalRequest[]>([]);
  /** It carries scripts' requests, whatever their origin. */
  readonly relay = signal<string | undefined>();
  readonly #answering = signal<{ id: string; model: ModelChoice }[]>([]);
  readonly #agent: Agent;
  readonly #approvals: Approvals;
  readonly #models: Models;

  constructor(agent: Agent, approvals: Approvals, models: Models) {
    this.#agent = agent;
    this.#approvals = approvals;
    this.#models = models;
  }

  readonly #requests = computed(() => [...this.grants.value, ...this.#approvals.allowed.value]);

  /** A turn keeps the model that it began with, also when the user chooses another. */
  during(id: string, model: ModelChoice, turn: Promise<void>): void {
    const entry = { id, model };
    this.#answering.value = [...this.#answering.value, entry];
    void turn.finally(
      () => (this.#answering.value = this.#answering.value.filter((other) => other !== entry)),
    );
  }

  of(conversationId: string): Outlet[] {
    const answering = this.#answering.value
      .filter(({ id }) => id === conversationId)
      .map(({ model }) => model);
    const outlets = [...answering, this.#models.active.value].flatMap((model) =>
      model && "baseURL" in model ? at(model.baseURL) : [],
    );
    for (const request of this.#requests.value) {
      const { kind, principal, target } = request;
      if (principal.kind === "conversation" && principal.id !== conversationId) continue;
      if (kind === "tool") outlets.push({ name: target, local: false, request });
      if (kind !== "network") continue;
      outlets.push({ ...at(target), request });
      if (this.relay.value) outlets.push({ ...at(this.relay.value), request });
    }
    const keyOf = ({ name, request }: Outlet) => `${name} ${request?.principal.id}`;
    return [...new Map(outlets.map((outlet) => [keyOf(outlet), outlet])).values()];
  }

  async refresh(): Promise<void> {
    this.grants.value = await this.#agent.permissions.list();
  }

  async revoke(grant: ApprovalRequest): Promise<void> {
    await this.#agent.permissions.revoke(grant);
    const { allowed } = this.#approvals;
    allowed.value = allowed.value.filter(
      ({ kind, principal, target }) =>
        kind !== grant.kind || target !== grant.target || principal.id !== grant.principal.id,
    );
    await this.refresh();
  }
}
