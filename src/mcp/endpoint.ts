import { SkilltabError } from "../core/errors.ts";
import { displayUrl } from "../skills/download.ts";
import type { McpKeys, McpOAuthConfig, McpServerConfig } from "./types.ts";

export const SEPARATOR = "__";
const SECRET_NAME = /auth|key|token|secret|pass|sig/i;
/** Shorter values would hide ordinary words. */
const SHORTEST_SECRET = 8;

/** Where a server is and how to get in. It outlives connections. */
export interface Endpoint {
  name: string;
  /** Without the query. */
  url: string;
  keys: McpKeys;
  oauth: McpOAuthConfig;
  /** What the server last asked for as it refused a request. */
  challenge?: { resourceMetadataUrl?: URL; scope?: string };
}

/** Throws for a config that cannot work, without repeating anything secret. */
export function endpointOf({ name, url: address, headers = {}, oauth = {} }: McpServerConfig): Endpoint {
  const refuse = (problem: string) =>
    new SkilltabError("bad-mcp-server", `The MCP server ${JSON.stringify(name)} ${problem}.`);
  if (typeof name !== "string" || !/^[a-z](_?[a-z\d-])*$/i.test(name) || name.length > 24) {
    throw refuse("needs a name of up to 24 letters, digits, - and single _, starting with a letter");
  }
  const text = String(address ?? "").trim();
  // "example.com/mcp" would otherwise be read as a path on this site.
  const base = /^\.{0,2}\//.test(text) ? globalThis.document?.baseURI : undefined;
  const url = URL.canParse(text, base) ? new URL(text, base) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    throw refuse("needs a URL that starts with https:// or http://");
  if (url.username || url.password) throw refuse("has a password in its URL. Give it as a header");
  url.hash = "";
  for (const [header, value] of Object.entries(headers)) {
    try {
      new Headers([[header, value]]);
    } catch {
      throw refuse("has a header whose name or value holds a character that HTTP does not allow");
    }
  }
  return { name, url: displayUrl(url), keys: { url: url.href, headers: { ...headers } }, oauth };
}

/** Hides the keys in what a server says, which goes on to the log and the model. */
export function masker({ url, headers = {}, tokens, client }: McpKeys): (text: string) => string {
  const named = [...Object.entries(headers), ...new URL(url).searchParams];
  const secrets = [
    ...named.map(([name, value]) => (SECRET_NAME.test(name) ? value.trim().replace(/^\w+ +/, "") : "")),
    tokens?.access_token ?? "",
    tokens?.refresh_token ?? "",
    client?.client_secret ?? "",
  ].filter(({ length }) => length >= SHORTEST_SECRET);
  return (text) => secrets.reduce((masked, secret) => masked.replaceAll(secret, "***"), text);
}
