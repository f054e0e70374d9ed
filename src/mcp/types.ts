import type { Diagnostic } from "../core/skill.ts";

export interface McpOAuthConfig {
  /** A client that is already registered. Without it, or `clientMetadataUrl`, the page registers itself. */
  clientId?: string;
  clientSecret?: string;
  /** The https address of your client ID metadata document. */
  clientMetadataUrl?: string;
  /** A copy of `oauth-callback.html` on the page's origin. By default, the one beside the page. */
  redirectUrl?: string;
  /** In place of the pop-up: shows `url` to the user, and resolves with the address that they were sent back to. */
  authorize?(url: URL, signal: AbortSignal): Promise<string | URL>;
}

export interface McpServerConfig {
  /** Its tools are called `<name>__<tool>`. */
  name: string;
  /** A Streamable HTTP endpoint. */
  url: string | URL;
  headers?: Record<string, string>;
  oauth?: McpOAuthConfig;
}

/** All that is secret about a server, as JSON. The library keeps it in memory alone. */
export interface McpKeys {
  /** With its query, which often holds a key. */
  url: string;
  headers?: Record<string, string>;
  /** The OAuth registration and tokens. */
  client?: { client_id: string; client_secret?: string };
  tokens?: { access_token: string; token_type: string; refresh_token?: string; scope?: string };
}

export interface McpToolSettings {
  disabled?: boolean;
  /** In place of the server's. An empty one restores that. */
  description?: string;
}

export interface McpTool {
  /** As the model, scripts, workflows and grants know it. */
  name: string;
  /** The server's own name for it. */
  title: string;
  description: string;
  serverDescription: string;
  disabled: boolean;
}

export type McpProblemCode =
  | "mcp-unreachable"
  | "mcp-cors"
  | "mcp-session-hidden"
  | "mcp-session-expired"
  | "mcp-auth"
  | "mcp-keys-missing"
  | "mcp-not-mcp"
  | "mcp-timeout"
  | "mcp-no-tools"
  | "mcp-failed";

export interface McpServer {
  name: string;
  /** Without its query. */
  url: string;
  /** It came from the `mcp` option, so it is not stored. */
  isGiven: boolean;
  /** A server is `idle` until its tools are first needed. */
  state: "idle" | "connecting" | "connected" | "failed";
  /** Why it failed; or `mcp-no-tools`, with a connection that works. */
  problem?: { code: McpProblemCode; message: string };
  clientId?: string;
  isSignedIn: boolean;
  tools: McpTool[];
  /** Names of the skills that it publishes. */
  skills: string[];
  /** Skills and tools that were left out, and why. */
  diagnostics: Diagnostic[];
}

export interface Mcp {
  /** What is known now. It sends nothing. */
  list(): McpServer[];
  /** Stores the server, in place of one of that name, and checks it. Rejects only for a bad name, URL or header. */
  add(server: McpServerConfig): Promise<McpServer>;
  /** Also removes its skills, grants and tool settings. */
  remove(name: string): Promise<void>;
  /** Connects afresh. What went wrong is in `problem`. */
  check(name: string): Promise<McpServer>;
  /** OAuth. Call it from a click, since it opens a window. */
  signIn(name: string, options?: { signal?: AbortSignal }): Promise<McpServer>;
  /** Forgets the tokens. */
  signOut(name: string): void;
  setTool(name: string, settings: McpToolSettings): Promise<void>;
  /** For a host that remembers keys. Tokens change as they are refreshed, so read them again in `onChange`. */
  keys(name: string): McpKeys;
  /** Gives back what `keys` gave. Keys for a server that is gone, or now has another address, are ignored. */
  setKeys(name: string, keys: McpKeys): void;
  /** Returns a function that removes the listener. */
  onChange(listener: () => void): () => void;
}
