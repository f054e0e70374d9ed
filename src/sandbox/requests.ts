/** Answers what one command asks of the page, under its principal's rights. */
import { messageOf, SkilltabError } from "../core/errors.ts";
import type { ApprovalRequest, ExecOptions, Principal } from "../core/exec.ts";
import { type Limits, LONGEST_TIMER_MS } from "../core/limits.ts";
import { Queue } from "../core/queue.ts";
import type { CallableTools } from "../core/tool.ts";
import { toBytes } from "../files/contents.ts";
import type { Store } from "../storage/store.ts";
import type { Grants } from "./grants.ts";
import type { PackageAccess } from "./packages/access.ts";
import type {
  HttpRequest,
  HttpResponse,
  NpmPackage,
  NpmRequest,
  ProgramName,
  PythonAnswer,
  Request,
  ToolReply,
  ToolRequest,
} from "./protocol.ts";
import type { RunControl } from "./run.ts";

export interface Services extends Pick<ExecOptions, "onProgress"> {
  store: Store;
  limits: Limits;
  grants: Grants;
  tools: CallableTools;
  relay?: string;
  loadProgram(name: ProgramName): Promise<Blob>;
  installNpm(request: NpmRequest, access: PackageAccess): Promise<NpmPackage[]>;
  answerPython(question: string, access: PackageAccess): Promise<PythonAnswer>;
}

export class CommandRequests {
  readonly #services: Services;
  readonly #principal: Principal;
  /** "Once" and "deny" hold for the rest of the command. */
  readonly #answers = new Map<string, Promise<boolean>>();
  readonly #installs = new Queue();
  #requests = 0;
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
      case "npm":
        this.#count();
        return run.untimed(
          this.#installs.run(async () => this.#services.installNpm(request, await this.#packageAccess(run))),
        );
      case "http":
        return this.#http(request, run);
      case "tools":
        this.#count();
        return this.#services.tools.list(run.signal);
      case "tool":
        return this.#callTool(request, run);
      case "python-packages":
        return this.answerPython(request.question, run);
    }
  }

  async #allowed(kind: ApprovalRequest["kind"], target: string, run: RunControl): Promise<boolean> {
    const { grants, limits } = this.#services;
    const key = `${kind} ${target}`;
    let answer = this.#answers.get(key);
    if (!answer) {
      // Installs wait in a queue, which outlasts a command that is stopped.
      run.signal.throwIfAborted();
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
  async #packageAccess(run: RunControl): Promise<PackageAccess> {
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

  /** Never rejects: the answer holds the error. */
  async answerPython(question: string, run: RunControl): Promise<PythonAnswer> {
    try {
      this.#count();
      const answer = async () => this.#services.answerPython(question, await this.#packageAccess(run));
      return await run.untimed(this.#installs.run(answer));
    } catch (error) {
      return { error: messageOf(error) };
    }
  }

  #count(): void {
    const { limits } = this.#services;
    if (++this.#requests > limits.requestsPerCommand) {
      throw new SkilltabError(
        "too-many-requests",
        `One command may send at most ${limits.requestsPerCommand} requests.`,
      );
    }
  }

  async #callTool({ name, input }: ToolRequest, run: RunControl): Promise<ToolReply> {
    this.#count();
    const { text, value, isError, files } = await this.#services.tools.call(name, JSON.parse(input), {
      principal: this.#principal,
      signal: run.signal,
      isAllowed: async (target) => {
        const isAllowed = await this.#allowed("tool", target, run);
        this.hadEffects ||= isAllowed;
        return isAllowed;
      },
    });
    const read = files.map(async (file) => ({ name: file.name, data: await toBytes(file) }));
    return { text, value: JSON.stringify(value) ?? "null", isError, files: await Promise.all(read) };
  }

  async #http(request: HttpRequest, run: RunControl): Promise<HttpResponse> {
    const { limits, relay } = this.#services;
    this.#count();
    const { httpUrl, sendRequest } = await import("./network.ts");
    const { origin } = httpUrl(request.url);
    if (!(await this.#allowed("network", origin, run))) {
      throw new SkilltabError("network-denied", `Network access to ${origin} was not allowed.`);
    }
    run.signal.throwIfAborted();
    this.hadEffects = true;
    const timeout = AbortSignal.timeout(Math.min(Math.ceil(request.timeoutMs ?? Infinity), LONGEST_TIMER_MS));
    const signal = AbortSignal.any([run.signal, timeout]);
    return sendRequest(request, { relay, responseBytes: limits.responseBytes }, signal).catch((error) => {
      throw timeout.aborted
        ? new SkilltabError("network-timeout", `The request to ${origin} timed out.`)
        : error;
    });
  }
}
