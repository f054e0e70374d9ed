import type { JSONSchema7 } from "@ai-sdk/provider";
import { Client, SdkError, SdkErrorCode, type Tool } from "@modelcontextprotocol/client";
import { abortable } from "../core/abort.ts";
import { type Limits, LONGEST_TIMER_MS } from "../core/limits.ts";
import type { Diagnostic } from "../core/skill.ts";
import type { CallableSpec, CallOptions, ToolOutcome } from "../core/tool.ts";
import { hashOf } from "../routing/words.ts";
import type { InstallResult, SkillLibrary } from "../skills/library.ts";
import { warning } from "../skills/pack.ts";
import { type Endpoint, masker, SEPARATOR } from "./endpoint.ts";
import { tokensOf } from "./oauth.ts";
import { outcomeOf } from "./results.ts";
import { installSkills } from "./skills.ts";
import { Transport } from "./transport.ts";
import { explain, fetchOf } from "./wire.ts";

const LONGEST_NAME = 64;
const MOST_PAGES = 1000;
const GOODBYE_MS = 2000;

export interface RemoteTool extends CallableSpec {
  /** The server's own name for it. */
  title: string;
}

/** `auto` first asks for protocol 2026-07-28, which has no handshake. */
type Mode = "auto" | "legacy";

interface Options {
  limits: Limits;
  lifetime: AbortSignal;
  onTools(tools: RemoteTool[]): void;
  /** The tokens were refreshed. */
  onKeys(): void;
}

/** Providers take fewer characters in a name than MCP does. A name that is already fit never changes. */
function remoteTools(server: string, listed: readonly Tool[]): RemoteTool[] {
  const tools = new Map(listed.map((tool) => [tool.name, tool]));
  const taken = new Set(tools.keys());
  return Array.from(tools.values(), (tool) => {
    const plain = tool.name.replace(/[^\w-]/g, "_");
    const name = `${server}${SEPARATOR}${plain}`;
    const isFree = plain === tool.name || !taken.has(plain);
    taken.add(plain);
    const suffix = `_${(hashOf(tool.name) >>> 0).toString(36)}`;
    return {
      name:
        isFree && name.length <= LONGEST_NAME ? name : name.slice(0, LONGEST_NAME - suffix.length) + suffix,
      title: tool.name,
      server,
      description: tool.description ?? tool.title ?? "",
      inputSchema: tool.inputSchema as JSONSchema7,
      outputSchema: tool.outputSchema as JSONSchema7 | undefined,
    };
  });
}

/** One session with a server. Its failures are `SkilltabError`s that name the cause. */
export class Connection {
  diagnostics: Diagnostic[] = [];
  readonly #endpoint: Endpoint;
  readonly #options: Options;
  readonly #client: Client;
  readonly #transport: Transport;
  readonly #calls = new Set<Promise<unknown>>();
  readonly #ended = new AbortController();
  #isGreeted = false;

  private constructor(endpoint: Endpoint, options: Options, mode: Mode) {
    const { limits, lifetime, onKeys } = options;
    this.#endpoint = endpoint;
    this.#options = options;
    const send = fetchOf(endpoint, limits);
    this.#transport = new Transport(new URL(endpoint.keys.url), {
      authProvider: tokensOf(endpoint, lifetime, onKeys),
      fetch: async (url, init) => {
        const response = await send(url, init);
        // The client forgets a handshake whose next request fails, which is just how a hidden session id shows.
        this.#isGreeted ||=
          response.ok && /json|event-stream/.test(response.headers.get("content-type") ?? "");
        return response;
      },
    });
    this.#client = new Client(
      { name: "skilltab", version: "0.2.0" },
      {
        versionNegotiation: { mode },
        listMaxPages: MOST_PAGES,
        listChanged: { tools: { onChanged: (_, tools) => tools && this.#take(tools) } },
      },
    );
    lifetime.addEventListener("abort", () => void this.#close(), { signal: this.#ended.signal });
  }

  /** Resolves once the tools are listed. */
  static async open(endpoint: Endpoint, options: Options, mode: Mode = "auto"): Promise<Connection> {
    const { limits, lifetime } = options;
    lifetime.throwIfAborted();
    const connection = new Connection(endpoint, options, mode);
    const signal = AbortSignal.any([
      lifetime,
      AbortSignal.timeout(Math.min(limits.mcpConnectMs, LONGEST_TIMER_MS)),
    ]);
    try {
      await abortable(connection.#start(), signal);
      return connection;
    } catch (error) {
      // Some older servers fail on a method that they do not know, where they should refuse it.
      if (error instanceof SdkError && error.code === SdkErrorCode.EraNegotiationFailed && mode === "auto") {
        void connection.#close();
        return Connection.open(endpoint, options, "legacy");
      }
      const explained = connection.#explain(error, limits.mcpConnectMs);
      void connection.#close();
      lifetime.throwIfAborted();
      throw await explained;
    }
  }

  installSkills(library: SkillLibrary): Promise<InstallResult> {
    const { limits, lifetime } = this.#options;
    return installSkills(this.#client, this.#endpoint, { library, limits, signal: lifetime });
  }

  async call(
    { title }: RemoteTool,
    input: Record<string, unknown>,
    { signal: stop, onProgress }: Pick<CallOptions, "signal" | "onProgress">,
  ): Promise<ToolOutcome> {
    const { limits, lifetime } = this.#options;
    const signal = AbortSignal.any([stop, lifetime]);
    const mask = (text: string) => masker(this.#endpoint.keys)(text);
    const calling = this.#client.callTool(
      { name: title, arguments: input },
      {
        signal,
        timeout: Math.min(limits.mcpSilenceMs, LONGEST_TIMER_MS),
        resetTimeoutOnProgress: true,
        onprogress: ({ progress, total, message }) =>
          onProgress?.({ progress, total, message: message && mask(message) }),
      },
    );
    this.#calls.add(calling);
    try {
      return outcomeOf(await calling, title, masker(this.#endpoint.keys));
    } catch (error) {
      signal.throwIfAborted();
      throw await this.#explain(error, limits.mcpSilenceMs);
    } finally {
      this.#calls.delete(calling);
    }
  }

  /** Closes once the running calls have ended. */
  async retire(): Promise<void> {
    await Promise.allSettled(this.#calls);
    await this.#close();
  }

  async #start(): Promise<void> {
    await this.#client.connect(this.#transport);
    this.#take(this.#client.getServerCapabilities()?.tools ? (await this.#client.listTools()).tools : []);
  }

  #take(listed: readonly Tool[]): void {
    const needsTasks = (tool: Tool) => tool.execution?.taskSupport === "required";
    this.diagnostics = listed
      .filter(needsTasks)
      .map(({ name }) => warning("mcp-task-tool", `${name} is left out: it runs only as an MCP task.`));
    const usable = listed.filter((tool) => !needsTasks(tool));
    this.#options.onTools(remoteTools(this.#endpoint.name, usable));
  }

  #explain(error: unknown, timeoutMs: number): Promise<Error> {
    const hasSession = this.#transport.sessionId !== undefined;
    const { responseBytes } = this.#options.limits;
    return explain(error, this.#endpoint, {
      isGreeted: this.#isGreeted,
      hasSession,
      timeoutMs,
      responseBytes,
    });
  }

  /** Never rejects: a server that is gone needs no goodbye. */
  async #close(): Promise<void> {
    this.#ended.abort();
    await Promise.allSettled([
      abortable(this.#transport.terminateSession(), AbortSignal.timeout(GOODBYE_MS)),
    ]);
    await Promise.allSettled([this.#client.close(), this.#transport.close()]);
  }
}
