/** The official client does the protocol. This keeps its state among the keys, and asks the user only on request. */
import {
  type AuthProvider,
  auth,
  computeScopeUnion,
  type FetchLike,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
} from "@modelcontextprotocol/client";
import { messageOf, SkilltabError } from "../core/errors.ts";
import { type Endpoint, masker } from "./endpoint.ts";
import type { McpOAuthConfig } from "./types.ts";

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** One run of the flow, from discovery to tokens. */
function flowOf(endpoint: Endpoint, signal: AbortSignal) {
  const { keys, oauth, challenge } = endpoint;
  const redirectUrl = new URL(oauth.redirectUrl ?? "oauth-callback.html", globalThis.document?.baseURI).href;
  const given = oauth.clientId ? { client_id: oauth.clientId, client_secret: oauth.clientSecret } : undefined;
  const state = crypto.randomUUID();
  const held: { verifier: string; discovery?: OAuthDiscoveryState; page?: URL } = { verifier: "" };
  const provider: OAuthClientProvider = {
    redirectUrl,
    clientMetadataUrl: oauth.clientMetadataUrl,
    clientMetadata: {
      client_name: "Skilltab",
      redirect_uris: [redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: "none",
    },
    state: () => state,
    clientInformation: () => keys.client ?? given,
    saveClientInformation: (client) => void Object.assign(keys, { client }),
    tokens: () => keys.tokens,
    saveTokens: (tokens) => void Object.assign(keys, { tokens }),
    codeVerifier: () => held.verifier,
    saveCodeVerifier: (verifier) => void Object.assign(held, { verifier }),
    discoveryState: () => held.discovery,
    saveDiscoveryState: (discovery) => void Object.assign(held, { discovery }),
    redirectToAuthorization: (page) => void Object.assign(held, { page }),
    invalidateCredentials(scope) {
      if (scope === "all" || scope === "client") delete keys.client;
      if (scope === "all" || scope === "tokens") delete keys.tokens;
    },
  };
  // The server's own headers never go to its authorization server.
  const fetchFn: FetchLike = (url, init) => fetch(url, { ...init, signal, credentials: "omit" });
  const options = {
    serverUrl: endpoint.url,
    resourceMetadataUrl: challenge?.resourceMetadataUrl,
    scope: computeScopeUnion(keys.tokens?.scope, challenge?.scope),
    fetchFn,
  };
  return { provider, options, state, held };
}

/** Sends the token, and refreshes it when it is refused. It never starts a sign-in. */
export function tokensOf(endpoint: Endpoint, signal: AbortSignal, onKeys: () => void): AuthProvider {
  let refreshing: Promise<unknown> | undefined;
  const refresh = async () => {
    const { provider, options } = flowOf(endpoint, signal);
    // If this fails, the request is refused again, and that is reported.
    await Promise.allSettled([auth(provider, options)]);
    refreshing = undefined;
    onKeys();
  };
  return {
    token: async () => endpoint.keys.tokens?.access_token,
    async onUnauthorized() {
      if (!endpoint.keys.tokens?.refresh_token) return;
      refreshing ??= refresh();
      await refreshing;
    },
  };
}

export async function signIn(
  endpoint: Endpoint,
  authorize: NonNullable<McpOAuthConfig["authorize"]>,
  signal: AbortSignal,
): Promise<void> {
  try {
    const { provider, options, state, held } = flowOf(endpoint, signal);
    await auth(provider, { ...options, forceReauthorization: true });
    const { page } = held;
    // The window has this page's origin, so a javascript: address would run here.
    if (page?.protocol !== "https:" && !(page?.protocol === "http:" && LOOPBACK.test(page.hostname))) {
      throw new Error("Its sign-in page does not have an https address.");
    }
    const answer = new URL(await authorize(page, signal)).searchParams;
    if (answer.get("state") !== state) throw new Error("The answer belongs to another sign-in.");
    const authorizationCode = answer.get("code");
    if (!authorizationCode) throw new Error(`It was refused (${answer.get("error") ?? "no reason given"}).`);
    await auth(provider, { ...options, authorizationCode, iss: answer.get("iss") ?? undefined });
  } catch (error) {
    signal.throwIfAborted();
    const reason =
      error instanceof TypeError
        ? "Its authorization server cannot be reached, or does not allow requests from this page (CORS)."
        : masker(endpoint.keys)(messageOf(error)).slice(0, 500);
    throw new SkilltabError("mcp-sign-in", `Could not sign in to ${endpoint.name}. ${reason}`);
  }
}
