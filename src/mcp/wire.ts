/** A connection's HTTP requests, and what their failures mean. */
import {
  extractWWWAuthenticateParams,
  type FetchLike,
  SdkError,
  SdkErrorCode,
} from "@modelcontextprotocol/client";
import { messageOf, SkilltabError } from "../core/errors.ts";
import { formatBytes, type Limits } from "../core/limits.ts";
import { metered } from "../files/archives/refusal.ts";
import { type Endpoint, masker } from "./endpoint.ts";
import { BROKE_OFF } from "./transport.ts";
import type { McpProblemCode } from "./types.ts";

const PROBE_MS = 5000;
const QUOTED_CHARS = 500;
const HEADERS =
  "Content-Type, Authorization, Mcp-Session-Id, Mcp-Protocol-Version, Mcp-Method, Mcp-Name, Last-Event-ID";

/** A request with no readable answer. The client needs a `TypeError` to try an older protocol. */
class NoAnswer extends TypeError {}
class Redirected extends Error {}

export function fetchOf(endpoint: Endpoint, limits: Limits): FetchLike {
  const check = (bytes: number) => {
    if (bytes > limits.responseBytes) throw new Error(BROKE_OFF);
  };
  return async (url, init) => {
    const headers = new Headers({ ...endpoint.keys.headers });
    for (const [name, value] of new Headers(init?.headers)) headers.set(name, value);
    // A redirect would take the headers along to wherever it leads.
    const request: RequestInit = {
      ...init,
      headers,
      credentials: "omit",
      redirect: "manual",
      cache: "no-store",
    };
    const response = await fetch(url, request).catch((error) => {
      throw error instanceof TypeError ? new NoAnswer(error.message) : error;
    });
    if (response.type === "opaqueredirect") throw new Redirected();
    if ([401, 403].includes(response.status)) endpoint.challenge = extractWWWAuthenticateParams(response);
    const isReply = init?.method === "POST" && response.status === 200;
    return isReply ? new Response(response.body?.pipeThrough(metered(check)), response) : response;
  };
}

/** A browser hides why a request failed. But one that ignores CORS resolves whenever anything answers. */
async function isListening(url: string): Promise<boolean> {
  const signal = AbortSignal.timeout(PROBE_MS);
  const init: RequestInit = {
    method: "HEAD",
    mode: "no-cors",
    credentials: "omit",
    cache: "no-store",
    signal,
  };
  return fetch(url, init).then(
    () => true,
    () => false,
  );
}

function causesOf(error: unknown): unknown[] {
  return error instanceof Error && error.cause ? [error, ...causesOf(error.cause)] : [error];
}

export interface Circumstances {
  /** Whether the handshake was answered. */
  isGreeted: boolean;
  hasSession: boolean;
  timeoutMs: number;
  responseBytes: number;
}

async function reasonOf(
  error: unknown,
  { url, keys }: Endpoint,
  { isGreeted, hasSession, timeoutMs, responseBytes }: Circumstances,
): Promise<[McpProblemCode, string]> {
  const causes = causesOf(error);
  const said = masker(keys)(messageOf(error)).slice(0, QUOTED_CHARS);
  const { status = 0 } = Object(Object(error).data) as { status?: number };
  const httpStatus = error instanceof SdkError ? status : 0;
  const code = error instanceof SdkError ? error.code : undefined;
  const name = error instanceof Error ? error.name : "";
  if (causes.some((cause) => cause instanceof NoAnswer)) {
    if (typeof location === "undefined" || !(await isListening(url))) {
      return [
        "mcp-unreachable",
        `cannot be reached at ${url}. Check that it runs, and that this page may connect to it: an https page needs an https server, unless that is on this device.`,
      ];
    }
    const own = Object.keys(keys.headers ?? {}).map((header) => `, ${header}`);
    return [
      "mcp-cors",
      `answers, but does not allow requests from this page (CORS). It must allow the origin ${location.origin} and the headers ${HEADERS}${own.join("")}, on its errors too.`,
    ];
  }
  if (said.endsWith(BROKE_OFF)) {
    const limit = formatBytes(responseBytes);
    return ["mcp-failed", `broke off its reply, or sent more than the limit of ${limit}.`];
  }
  if (causes.some((cause) => cause instanceof Redirected)) {
    return ["mcp-not-mcp", "redirects to another address. Use that one: often it differs by a last slash."];
  }
  if (name === "InsufficientScopeError")
    return ["mcp-auth", "needs more permissions for this. Sign in again."];
  if (httpStatus === 401 || httpStatus === 403 || name === "UnauthorizedError") {
    return [
      "mcp-auth",
      `refused the request (HTTP ${httpStatus || 401}). Sign in, or check the key in its headers.`,
    ];
  }
  // The specification says 404, and many servers say 400.
  if (hasSession && (httpStatus === 404 || (httpStatus === 400 && /session|not initialized/i.test(said)))) {
    return ["mcp-session-expired", "keeps losing its session."];
  }
  if (
    isGreeted &&
    !hasSession &&
    httpStatus >= 400 &&
    httpStatus < 500 &&
    /session|not initialized/i.test(said)
  ) {
    return [
      "mcp-session-hidden",
      "uses sessions, but hides their id from this page. It must send Access-Control-Expose-Headers: Mcp-Session-Id.",
    ];
  }
  // A page's first request is what tells such a server from an older one, and CORS has stopped it.
  if (!isGreeted && /unsupported protocol version/i.test(said) && said.includes("2026-07-28")) {
    return [
      "mcp-cors",
      `speaks only protocol 2026-07-28, for which it must allow the headers ${HEADERS} (CORS).`,
    ];
  }
  if (code === SdkErrorCode.RequestTimeout || name === "TimeoutError") {
    return ["mcp-timeout", `did not answer within ${timeoutMs / 1000} s.`];
  }
  const isOther = [404, 405].includes(httpStatus) || code === SdkErrorCode.ClientHttpUnexpectedContent;
  if (!isGreeted && (isOther || name === "SyntaxError" || name === "ZodError")) {
    return [
      "mcp-not-mcp",
      `has no Streamable HTTP endpoint at ${url}. That usually ends in /mcp; the older /sse kind is not supported.`,
    ];
  }
  return ["mcp-failed", `failed: ${said}`];
}

/** It has no `cause`, which could hold a key. */
export async function explain(
  error: unknown,
  endpoint: Endpoint,
  how: Circumstances,
): Promise<SkilltabError> {
  const [code, reason] = await reasonOf(error, endpoint, how);
  return new SkilltabError(code, `The MCP server ${endpoint.name} ${reason}`);
}
