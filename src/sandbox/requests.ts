/** Answers what one command asks of the page, under its principal's rights. */
import { SkilltabError } from "../core/errors.ts";
import type { ApprovalRequest, ExecOptions, Principal } from "../core/exec.ts";
import type { Limits } from "../core/limits.ts";
import type { Store } from "../storage/store.ts";
import type { Grants } from "./grants.ts";
import type { PackageAccess } from "./packages/access.ts";
import type { HttpRequest, HttpResponse, ProgramName, Request } from "./protocol.ts";
import type { RunControl } from "./run.ts";

export interface Services extends Pick<ExecOptions, "onProgress"> {
  store: Store;
  limits: Limits;
  grants: Grants;
  relay?: string;
  loadProgram(name: ProgramName): Promise<Blob>;
}

export class CommandRequests {
  readonly #services: Services;
  readonly #principal: Principal;
  /** "Once" and "deny" hold for the rest of the command. */
  readonly #answers = new Map<string, Promise<boolean>>();
  #httpRequests = 0;
  /** True once something has happened outside the sandbox, after which the command must not start over. */
  hadEffects = false;

  constructor(services: Services, principal: Principal) {
    this.#services = services;
    this.#principal = principal;
  }

  async serve(request: Request, run: RunControl): Promise<unknown> {
    switch (request.kind) {
      case "program":
        return run.untimed(this.#services.loadProgram(request.name));
      case "http":
        return this.#http(request, run);
    }
  }

  async #allowed(kind: ApprovalRequest["kind"], target: string, run: RunControl): Promise<boolean> {
    const { grants, limits } = this.#services;
    const key = `${kind} ${target}`;
    let answer = this.#answers.get(key);
    if (!answer) {
      if (this.#answers.size >= limits.approvalsPerCommand) {
        throw new SkilltabError(
          "too-many-approvals",
          `One command may ask for at most ${limits.approvalsPerCommand} permissions.`,
        );
      }
      answer = run.untimed(grants.allow({ kind, principal: this.#principal, target }));
      this.#answers.set(key, answer);
    }
    return answer;
  }

  /** For an installer. Wrap its work in `run.untimed`. */
  async packageAccess(run: RunControl): Promise<PackageAccess> {
    const { store, limits, onProgress } = this.#services;
    const { PackageCache } = await import("./packages/cache.ts");
    return {
      cache: new PackageCache(store, limits),
      limits,
      principal: this.#principal,
      signal: run.signal,
      onProgress,
      approve: async (name) => {
        if (await this.#allowed("package", name, run)) return;
        throw new SkilltabError("package-denied", `Installing the package ${name} was not allowed.`);
      },
    };
  }

  async #http(request: HttpRequest, run: RunControl): Promise<HttpResponse> {
    const { limits, relay } = this.#services;
    if (++this.#httpRequests > limits.requestsPerCommand) {
      throw new SkilltabError(
        "too-many-requests",
        `One command may send at most ${limits.requestsPerCommand} requests.`,
      );
    }
    const { httpUrl, sendRequest } = await import("./network.ts");
    const { origin } = httpUrl(request.url);
    if (!(await this.#allowed("network", origin, run))) {
      throw new SkilltabError("network-denied", `Network access to ${origin} was not allowed.`);
    }
    run.signal.throwIfAborted();
    this.hadEffects = true;
    return sendRequest(request, { relay, responseBytes: limits.responseBytes }, run.signal);
  }
}
