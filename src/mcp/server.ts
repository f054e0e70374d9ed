import { abortable } from "../core/abort.ts";
import { messageOf, SkilltabError } from "../core/errors.ts";
import type { Limits } from "../core/limits.ts";
import { Queue } from "../core/queue.ts";
import type { Diagnostic, Skill } from "../core/skill.ts";
import type { CallOptions, ToolOutcome } from "../core/tool.ts";
import type { SkillLibrary } from "../skills/library.ts";
import type { Connection, RemoteTool } from "./connection.ts";
import type { Endpoint } from "./endpoint.ts";
import { openSignInWindow } from "./sign-in-window.ts";
import type { McpKeys, McpProblemCode, McpServer } from "./types.ts";

/** After these, the connection is of no more use. */
const LOST = ["mcp-unreachable", "mcp-cors", "mcp-auth", "mcp-session-expired"];

export interface Surroundings {
  limits: Limits;
  library: SkillLibrary;
  lifetime: AbortSignal;
  onChange(): void;
}

/** One server over time: it connects when it is needed, and again when its session is lost. */
export class Server {
  readonly endpoint: Endpoint;
  /** It was added with headers or a query, and those were not kept over a reload. */
  lacksKeys = false;
  state: McpServer["state"] = "idle";
  problem: McpServer["problem"];
  tools: RemoteTool[] = [];
  skills: Skill[] = [];
  diagnostics: Diagnostic[] = [];
  readonly #around: Surroundings;
  readonly #closed = new AbortController();
  readonly #life: AbortSignal;
  readonly #skillChanges = new Queue();
  #connection: Promise<Connection> | undefined;

  constructor(endpoint: Endpoint, around: Surroundings) {
    this.endpoint = endpoint;
    this.#around = around;
    this.#life = AbortSignal.any([around.lifetime, this.#closed.signal]);
  }

  connect(): Promise<Connection> {
    if (this.#connection) return this.#connection;
    const opening: Promise<Connection> = this.#open(() => this.#connection === opening).catch((error) => {
      if (this.#connection === opening) this.#fail(error);
      throw error;
    });
    this.#connection = opening;
    this.#show("connecting");
    return opening;
  }

  async check(): Promise<void> {
    this.#retire();
    await Promise.allSettled([this.connect()]);
  }

  setKeys(keys: McpKeys): void {
    this.endpoint.keys = keys;
    this.#retire();
    this.#show("idle");
  }

  async call(
    tool: RemoteTool,
    input: Record<string, unknown>,
    options: Pick<CallOptions, "signal" | "onProgress">,
  ): Promise<ToolOutcome> {
    for (let isRetry = false; ; isRetry = true) {
      const opening = this.connect();
      const connection = await abortable(opening, options.signal);
      try {
        return await connection.call(tool, input, options);
      } catch (error) {
        const code = error instanceof SkilltabError ? error.code : "";
        // The server refused this call unread. After any other failure it may have run, so it is not repeated.
        const renews = code === "mcp-session-expired" && !isRetry;
        if (this.#connection === opening && LOST.includes(code)) renews ? this.#retire() : this.#fail(error);
        if (!renews) throw error;
      }
    }
  }

  async signIn(stop?: AbortSignal): Promise<void> {
    const signal = stop ? AbortSignal.any([this.#life, stop]) : this.#life;
    // Before any wait, while the click still allows a window.
    const { authorize, close } = this.endpoint.oauth.authorize
      ? { authorize: this.endpoint.oauth.authorize, close() {} }
      : openSignInWindow();
    try {
      // The refusal says where to sign in, and for which scope.
      if (!this.endpoint.challenge) await abortable(this.check(), signal);
      const { signIn } = await import("./oauth.ts");
      await signIn(this.endpoint, authorize, signal);
    } finally {
      close();
    }
    await this.check();
  }

  /** Stops its calls and removes its skills. */
  async close(): Promise<void> {
    this.#closed.abort(new SkilltabError("mcp-failed", `The MCP server ${this.endpoint.name} was removed.`));
    this.#connection = undefined;
    await this.#skillChanges.run(() => this.#keepSkills([]));
  }

  async #open(isCurrent: () => boolean): Promise<Connection> {
    const { limits, library, onChange } = this.#around;
    const { name } = this.endpoint;
    if (this.lacksKeys) {
      throw new SkilltabError(
        "mcp-keys-missing",
        `The MCP server ${name} was added with headers or a query, which are not stored. Enter them again.`,
      );
    }
    const { Connection } = await import("./connection.ts");
    const connection: Connection = await Connection.open(this.endpoint, {
      limits,
      lifetime: this.#life,
      onKeys: onChange,
      onTools: (tools) => {
        if (!isCurrent()) return;
        this.tools = tools;
        if (this.state === "connected") this.#showConnected();
      },
    });
    await this.#skillChanges.run(async () => {
      const { installed, diagnostics } = await connection.installSkills(library);
      await this.#keepSkills(installed);
      this.diagnostics = [...connection.diagnostics, ...diagnostics];
    });
    if (isCurrent()) this.#showConnected();
    return connection;
  }

  async #keepSkills(skills: Skill[]): Promise<void> {
    const { library } = this.#around;
    const kept = new Set(skills.map(({ id }) => id));
    const gone = new Set(this.skills.flatMap(({ id }) => (kept.has(id) ? [] : id)));
    this.skills = skills;
    for (const { id, name, source } of await library.list()) {
      // The user may have installed the very same skill from elsewhere.
      if (gone.has(id) && source === this.endpoint.url) await library.remove(name);
    }
  }

  #retire(): void {
    void Promise.allSettled([this.#connection?.then((connection) => connection.retire())]);
    this.#connection = undefined;
  }

  #fail(error: unknown): void {
    const code = error instanceof SkilltabError && error.code.startsWith("mcp-") ? error.code : "mcp-failed";
    this.#retire();
    this.#show("failed", { code: code as McpProblemCode, message: messageOf(error) });
  }

  #showConnected(): void {
    const message = `The MCP server ${this.endpoint.name} answers, but lists no tools. Some list them only for the right key or account.`;
    const isEmpty = this.tools.length + this.skills.length === 0;
    this.#show("connected", isEmpty ? { code: "mcp-no-tools", message } : undefined);
  }

  #show(state: McpServer["state"], problem?: McpServer["problem"]): void {
    this.state = state;
    this.problem = problem;
    this.#around.onChange();
  }
}
