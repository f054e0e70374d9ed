import { abortable } from "../core/abort.ts";
import { SkilltabError } from "../core/errors.ts";
import { Queue } from "../core/queue.ts";
import { type Endpoint, endpointOf, SEPARATOR } from "../mcp/endpoint.ts";
import { Server, type Surroundings } from "../mcp/server.ts";
import type { Mcp, McpKeys, McpServer, McpServerConfig, McpToolSettings } from "../mcp/types.ts";
import type { Grants } from "../sandbox/grants.ts";
import type { Store } from "../storage/store.ts";
import type { RemoteTools } from "../tools/registry.ts";

const SERVERS = "mcp/servers/";
const TOOLS = "mcp/tools/";
/** How long a turn waits for a server that failed the last time. */
const RETRY_WAIT_MS = 1000;

/** No key is ever in it. */
interface StoredServer extends Pick<McpServerConfig, "name" | "oauth"> {
  url: string;
  isKeyed: boolean;
}

type Setup = Omit<Surroundings, "onChange"> & { store: Store; grants: Grants };

export function givenEndpoints(configs: readonly McpServerConfig[] = []): Endpoint[] {
  if (!Array.isArray(configs))
    throw new SkilltabError("bad-mcp-server", "mcp must be a list of { name, url }.");
  const endpoints = configs.map(endpointOf);
  const twice = endpoints.find(({ name }, at) => endpoints.findIndex((other) => other.name === name) < at);
  if (twice) throw new SkilltabError("bad-mcp-server", `The MCP server "${twice.name}" is given twice.`);
  return endpoints;
}

/** The host's servers and the stored ones. Nothing is sent, and no client is loaded, until tools are needed. */
export class McpServers implements Mcp {
  readonly #setup: Setup & Surroundings;
  readonly #servers = new Map<string, Server>();
  readonly #given = new Set<string>();
  readonly #listeners = new Set<() => void>();
  readonly #changes = new Queue();
  #settings = new Map<string, McpToolSettings>();

  private constructor(setup: Setup) {
    this.#setup = { ...setup, onChange: () => this.#tell() };
  }

  static async open(given: readonly Endpoint[], setup: Setup): Promise<McpServers> {
    const mcp = new McpServers(setup);
    for (const endpoint of given) {
      mcp.#given.add(endpoint.name);
      mcp.#servers.set(endpoint.name, new Server(endpoint, mcp.#setup));
    }
    await mcp.#readStore();
    setup.store.watch("mcp/", () => void Promise.allSettled([mcp.#changes.run(() => mcp.#readStore())]));
    return mcp;
  }

  list(): McpServer[] {
    return Array.from(this.#servers.values(), (server) => this.#view(server));
  }

  async add(config: McpServerConfig): Promise<McpServer> {
    const endpoint = endpointOf(config);
    const { name, url, keys } = endpoint;
    const { clientId, clientSecret, clientMetadataUrl, redirectUrl } = endpoint.oauth;
    const isKeyed = keys.url !== url || Object.keys(keys.headers ?? {}).length > 0 || Boolean(clientSecret);
    if (clientId && clientSecret) keys.client = { client_id: clientId, client_secret: clientSecret };
    const value: StoredServer = { name, url, isKeyed, oauth: { clientId, clientMetadataUrl, redirectUrl } };
    const server = new Server(endpoint, this.#setup);
    await this.#changes.run(async () => {
      const before = this.#servers.get(name);
      // What was allowed to one server is not allowed to the next of that name.
      if (before?.endpoint.url !== url) await this.#forget(name);
      await this.#setup.store.write({ put: [{ key: SERVERS + name, value }] });
      await before?.close();
      this.#given.delete(name);
      this.#servers.set(name, server);
      await this.#readStore();
    });
    await server.check();
    return this.#view(server);
  }

  remove(name: string): Promise<void> {
    return this.#changes.run(async () => {
      this.#server(name);
      await this.#forget(name);
      this.#given.delete(name);
      await this.#readStore();
    });
  }

  async check(name: string): Promise<McpServer> {
    const server = this.#server(name);
    await server.check();
    return this.#view(server);
  }

  async signIn(name: string, { signal }: { signal?: AbortSignal } = {}): Promise<McpServer> {
    const server = this.#server(name);
    await server.signIn(signal);
    return this.#view(server);
  }

  signOut(name: string): void {
    this.#server(name).setKeys({ ...this.keys(name), tokens: undefined });
  }

  setTool(name: string, change: McpToolSettings): Promise<void> {
    return this.#changes.run(async () => {
      this.#server(name.split(SEPARATOR)[0] ?? "");
      const { disabled, description } = { ...this.#settings.get(name), ...change };
      const value = { disabled, description: description?.trim() };
      await this.#setup.store.write({ put: [{ key: TOOLS + name, value }] });
      this.#settings.set(name, value);
      this.#tell();
    });
  }

  keys(name: string): McpKeys {
    return structuredClone(this.#server(name).endpoint.keys);
  }

  setKeys(name: string, keys: McpKeys): void {
    const server = this.#servers.get(name);
    if (!server || server.endpoint.url !== keys.url.split("?")[0]) return;
    server.lacksKeys = false;
    server.setKeys(structuredClone(keys));
  }

  onChange(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** For the registry. */
  readonly callable: RemoteTools = async (signal, wanted) => {
    const servers = [...this.#servers.values()].filter(
      ({ endpoint }) => wanted?.startsWith(endpoint.name + SEPARATOR) ?? true,
    );
    const reach = (server: Server) => {
      if (wanted) return server.connect();
      // Only the user can mend this.
      if (server.problem?.code === "mcp-auth" && server.tools.length === 0) return undefined;
      const patience = server.state === "failed" ? AbortSignal.timeout(RETRY_WAIT_MS) : signal;
      return Promise.allSettled([abortable(server.connect(), patience)]);
    };
    await abortable(Promise.all(servers.map(reach)), signal);
    return servers.flatMap((server) =>
      (server.state === "connected" ? server.tools : []).flatMap((tool) => {
        const { disabled, description } = this.#settings.get(tool.name) ?? {};
        if (disabled) return [];
        return {
          ...tool,
          description: description || tool.description,
          needsApproval: true,
          execute: (input, options) => server.call(tool, input, options),
        };
      }),
    );
  };

  #server(name: string): Server {
    const server = this.#servers.get(name);
    if (server) return server;
    throw new SkilltabError("no-such-server", `There is no MCP server called ${JSON.stringify(name)}.`);
  }

  #view({ endpoint, state, problem, tools, skills, diagnostics }: Server): McpServer {
    return structuredClone({
      name: endpoint.name,
      url: endpoint.url,
      isGiven: this.#given.has(endpoint.name),
      state,
      problem,
      clientId: endpoint.oauth.clientId,
      isSignedIn: endpoint.keys.tokens !== undefined,
      tools: tools.map(({ name, title, description: serverDescription }) => {
        const { disabled = false, description } = this.#settings.get(name) ?? {};
        return { name, title, serverDescription, description: description || serverDescription, disabled };
      }),
      skills: skills.map(({ name }) => name),
      diagnostics,
    });
  }

  async #forget(name: string): Promise<void> {
    const { store, grants } = this.#setup;
    for (const grant of await grants.list()) {
      if (grant.kind === "tool" && grant.target.startsWith(name + SEPARATOR)) await grants.revoke(grant);
    }
    await store.write({ remove: [SERVERS + name], removePrefix: [TOOLS + name + SEPARATOR] });
  }

  async #readStore(): Promise<void> {
    const { store } = this.#setup;
    const [servers, tools] = await Promise.all([
      store.list<StoredServer>(SERVERS),
      store.list<McpToolSettings>(TOOLS),
    ]);
    this.#settings = new Map(tools.map(({ key, value }) => [key.slice(TOOLS.length), value]));
    const stored = new Map(servers.map(({ value }) => [value.name, value]));
    for (const [name, server] of this.#servers) {
      if (this.#given.has(name) || stored.get(name)?.url === server.endpoint.url) continue;
      this.#servers.delete(name);
      await server.close();
    }
    for (const record of stored.values()) {
      if (this.#servers.has(record.name)) continue;
      const server = new Server(endpointOf(record), this.#setup);
      server.lacksKeys = record.isKeyed;
      this.#servers.set(record.name, server);
    }
    this.#tell();
  }

  #tell(): void {
    for (const listener of this.#listeners) queueMicrotask(listener);
  }
}
