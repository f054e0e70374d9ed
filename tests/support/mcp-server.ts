/** MCP servers on loopback. The reference server's own HTTP entry binds every interface, so it is served from here. */
import { createHash, randomUUID } from "node:crypto";
import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { type CallToolResult, McpError, type Tool } from "@modelcontextprotocol/sdk/types.js";
import { createServer } from "@modelcontextprotocol/server-everything/dist/server/index.js";
import { listen } from "./site.ts";

const PAGE_SIZE = 30;
/** Those that docs/mcp.md tells a server to allow. */
const HEADERS =
  "Content-Type, Authorization, Mcp-Session-Id, Mcp-Protocol-Version, Mcp-Method, Mcp-Name, Last-Event-ID";
const sha256 = (data: string, as: "hex" | "base64url") => createHash("sha256").update(data).digest(as);

export interface Script {
  tools: Tool[];
  call?(name: string, signal: AbortSignal): CallToolResult | Promise<CallToolResult>;
  /** Files by path, by skill name. A file is served as `altered` has it, if there. */
  skills?: Record<string, Record<string, string>>;
  altered?: Record<string, string>;
}

function scripted(script: Script): Server {
  const extensions = script.skills && { "io.modelcontextprotocol/skills": {} };
  const capabilities = { tools: { listChanged: true }, resources: {}, extensions };
  const server = new Server({ name: "scripted", version: "1" }, { capabilities });
  server.fallbackRequestHandler = async ({ method, params = {} }, { signal }) => {
    if (method === "tools/call") return script.call?.(String(params.name), signal) ?? { content: [] };
    if (method === "tools/list") {
      const end = Number(params.cursor ?? 0) + PAGE_SIZE;
      const nextCursor = end < script.tools.length ? String(end) : undefined;
      return { tools: script.tools.slice(end - PAGE_SIZE, end), nextCursor };
    }
    if (method === "resources/read") {
      const uri = String(params.uri);
      const { host, pathname } = new URL(uri);
      return {
        contents: [{ uri, text: script.altered?.[uri] ?? script.skills?.[host]?.[pathname.slice(1)] }],
      };
    }
    if (method !== "skills/list") throw new McpError(-32601, "Method not found");
    const skills = Object.entries(script.skills ?? {}).map(([name, files]) => ({
      uri: `skill://${name}/SKILL.md`,
      frontmatter: { name, description: /^description: (.*)/m.exec(files["SKILL.md"] ?? "")?.[1] },
      resources: Object.entries(files).map(([path, data]) => ({
        uri: `skill://${name}/${path}`,
        digest: `sha256:${sha256(data, "hex")}`,
        size: Buffer.byteLength(data),
      })),
    }));
    return { skills };
  };
  return server;
}

/** An authorization server that approves at once. Gives whether it answered the request. */
function authorizer(tokens: Set<string>) {
  let challenge = "";
  return async (request: IncomingMessage, response: ServerResponse, url: URL): Promise<boolean> => {
    const { origin, pathname, searchParams: query } = url;
    const json = (body: object, status = 200) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    if (pathname.startsWith("/.well-known/oauth-protected-resource")) {
      json({ resource: `${origin}/mcp`, authorization_servers: [origin] });
    } else if (pathname === "/.well-known/oauth-authorization-server") {
      json({
        issuer: origin,
        authorization_endpoint: `${origin}/authorize`,
        token_endpoint: `${origin}/token`,
        registration_endpoint: `${origin}/register`,
        response_types_supported: ["code"],
        code_challenge_methods_supported: ["S256"],
      });
    } else if (pathname === "/register") json({ ...JSON.parse(await text(request)), client_id: "page" }, 201);
    else if (pathname === "/authorize") {
      challenge = query.get("code_challenge") ?? "";
      response
        .writeHead(302, { location: `${query.get("redirect_uri")}?code=granted&state=${query.get("state")}` })
        .end();
    } else if (pathname === "/token") {
      const form = new URLSearchParams(await text(request));
      const isProven = sha256(form.get("code_verifier") ?? "", "base64url") === challenge;
      const token = randomUUID();
      if (isProven || form.get("refresh_token") === "refresh-token") {
        tokens.add(token);
        json({ access_token: token, token_type: "Bearer", refresh_token: "refresh-token" });
      } else json({ error: "invalid_grant" }, 400);
    } else return false;
    return true;
  };
}

export interface McpOptions {
  /** Without one, this is server-everything. */
  script?: Script;
  cors?: "none" | "hide-session";
  /** The bearer tokens that it takes. It also issues more, by OAuth. */
  tokens?: Set<string>;
}

export async function serveMcp({ script, cors, tokens }: McpOptions = {}) {
  const sessions = new Map<string, StreamableHTTPServerTransport>();
  const servers: Server[] = [];
  const requests: { method?: string; path: string; headers: IncomingHttpHeaders }[] = [];
  const authorize = tokens && authorizer(tokens);
  const served = await listen(async (request, response) => {
    const { method, headers } = request;
    const url = new URL(request.url ?? "/", served.url);
    requests.push({ method, path: url.pathname, headers });
    if (cors !== "none") {
      response.setHeader("access-control-allow-origin", "*");
      response.setHeader("access-control-allow-methods", "*");
      response.setHeader("access-control-allow-headers", `${HEADERS}, x-team`);
      if (cors !== "hide-session") response.setHeader("access-control-expose-headers", "*");
    }
    if (method === "OPTIONS" || method === "HEAD") return void response.writeHead(204).end();
    if (await authorize?.(request, response, url)) return;
    if (url.pathname === "/moved") return void response.writeHead(307, { location: "/mcp" }).end();
    if (url.pathname !== "/mcp") return void response.writeHead(404).end("Not found");
    if (tokens && !tokens.has(headers.authorization?.slice("Bearer ".length) ?? "")) {
      return void response.writeHead(401, { "www-authenticate": "Bearer" }).end();
    }
    const id = headers["mcp-session-id"];
    if (id)
      return sessions.get(String(id))?.handleRequest(request, response) ?? void response.writeHead(404).end();
    const everything = script ? undefined : createServer();
    const server: Server = script ? scripted(script) : everything.server.server;
    const transport: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized(made) {
        sessions.set(made, transport);
        servers.push(server);
      },
    });
    server.onclose = () => everything?.cleanup(transport.sessionId);
    await server.connect(transport);
    await transport.handleRequest(request, response);
  });
  return {
    url: `${served.url}mcp`,
    requests,
    expireSessions: () => sessions.clear(),
    announceTools: () => Promise.allSettled(servers.map((server) => server.sendToolListChanged())),
    async close() {
      await Promise.allSettled(servers.map((server) => server.close()));
      await served.close();
    },
  };
}

/** A server of protocol 2026-07-28 alone, whose one tool is `echo`. `allowed` are its CORS headers. */
export async function serveStatelessMcp(allowed = HEADERS) {
  const cache = { ttlMs: 0, cacheScope: "private" };
  const served = await listen(async (request, response) => {
    response.setHeader("access-control-allow-origin", "*").setHeader("access-control-allow-headers", allowed);
    if (request.method !== "POST") return void response.writeHead(204).end();
    const { id, method, params } = JSON.parse(await text(request));
    const results: Record<string, object> = {
      "server/discover": { supportedVersions: ["2026-07-28"], capabilities: { tools: {} }, ...cache },
      "tools/list": { tools: [{ name: "echo", inputSchema: { type: "object" } }], ...cache },
      "tools/call": { content: [{ type: "text", text: JSON.stringify(params?.arguments) }] },
    };
    const isCurrent =
      request.headers["mcp-method"] === method && request.headers["mcp-name"] === params?.name;
    const data = { supported: ["2026-07-28"], requested: params?.protocolVersion };
    const outcome = isCurrent
      ? { result: { resultType: "complete", ...results[method] } }
      : { error: { code: -32022, message: `Unsupported protocol version: ${data.requested}`, data } };
    response.writeHead(isCurrent ? 200 : 400, { "content-type": "application/json" });
    response.end(JSON.stringify({ jsonrpc: "2.0", id, ...outcome }));
  });
  return { ...served, url: `${served.url}mcp` };
}
