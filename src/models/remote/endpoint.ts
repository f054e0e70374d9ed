import { messageOf } from "../../core/errors.ts";
import { ModelError } from "../../core/model.ts";
import type { RemoteEndpoint } from "../config.ts";
import { PRESETS, type Preset } from "../presets.ts";
import { type Peer, quote, refusalError } from "./failures.ts";

const AZURE_HOST = /\.(openai|cognitiveservices|services\.ai)\.azure\.(com|us|cn)$/;
const PROBE_MS = 5000;
/** Shorter values are placeholders such as "none", and masking them would garble messages. */
const MIN_SECRET_CHARS = 8;

function parseBaseURL({ provider, baseURL }: RemoteEndpoint): URL {
  const fallback = PRESETS.find(({ id }) => id === provider)?.baseURL ?? "";
  const text = String(baseURL ?? "").trim() || fallback;
  // A path names a proxy on the page's own origin.
  const page = text.startsWith("/") ? globalThis.location?.href : undefined;
  const url = URL.canParse(text, page) ? new URL(text, page) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password)
    throw new ModelError(
      "model-config",
      "The model's base URL must start with https:// or http:// and hold no password, as in https://example.com/v1.",
    );
  if (AZURE_HOST.test(url.hostname) && provider === "openai-compatible") return new URL("/openai/v1", url);
  url.pathname = url.pathname.replace(/(\/chat\/completions|\/messages)?\/*$/, "");
  return url;
}

function authHeaders({ provider }: RemoteEndpoint, url: URL, key: string): Record<string, string> {
  if (provider === "anthropic")
    return {
      ...(key && { "x-api-key": key }),
      "anthropic-version": "2023-06-01",
      "anthropic-dangerous-direct-browser-access": "true",
    };
  if (!key) return {};
  if (provider === "google") return { "x-goog-api-key": key };
  return AZURE_HOST.test(url.hostname) ? { "api-key": key } : { authorization: `Bearer ${key}` };
}

/** A provider's address and credentials. The key stays here: it is added to requests for this origin alone. */
export class Endpoint {
  /** With no query and no closing slash. */
  readonly baseURL: string;
  readonly peer: Peer;
  readonly contextTokens: number;
  readonly preset: Preset | undefined;
  readonly #url: URL;
  readonly #headers: Headers;
  readonly #customFetch: typeof fetch | undefined;

  constructor(config: RemoteEndpoint, model?: string) {
    const url = parseBaseURL(config);
    const key = String(config.apiKey ?? "").trim();
    this.#url = url;
    this.baseURL = url.origin + url.pathname.replace(/\/$/, "");
    this.#customFetch = config.fetch;
    this.preset = PRESETS.find(({ id, baseURL }) =>
      id === "azure" ? AZURE_HOST.test(url.hostname) : baseURL.startsWith(`${url.origin}/`),
    );
    const family = PRESETS.find(
      ({ id }) => id === (config.provider === "openai-compatible" ? "custom" : config.provider),
    );
    this.contextTokens = config.contextTokens ?? (this.preset ?? (family as Preset)).contextTokens;
    const secrets = [key, ...Object.values(config.headers ?? {}), ...url.searchParams.values()];
    this.peer = {
      name: this.preset?.label ?? url.host,
      model,
      secrets: secrets
        .map((value) => String(value).replace(/^Bearer /i, ""))
        .filter(({ length }) => length >= MIN_SECRET_CHARS),
    };
    if (!key && this.preset?.needsKey && !config.headers && !config.fetch)
      throw new ModelError("model-auth", `${this.peer.name} needs an API key. ${this.preset.hint}`);
    try {
      this.#headers = new Headers(authHeaders(config, url, key));
      for (const [name, value] of Object.entries(config.headers ?? {})) this.#headers.set(name, value);
    } catch {
      // The browser's own message would quote the value.
      throw new ModelError(
        "model-config",
        "The API key or a header holds a character that HTTP does not allow. Copy it again.",
      );
    }
  }

  /** Resolves with a successful response; anything else is a `ModelError` or the signal's reason. */
  readonly fetch = async (input: RequestInfo | URL, init: RequestInit = {}): Promise<Response> => {
    let response: Response;
    try {
      response = await this.#send(String(input), init);
    } catch (error) {
      init.signal?.throwIfAborted();
      throw error instanceof ModelError ? error : await this.#diagnose(error);
    }
    if (!response.ok) throw await this.#refusal(response);
    if (/^text\/html/.test(response.headers.get("content-type") ?? ""))
      throw new ModelError(
        "model-bad-response",
        `${this.peer.name} sent a web page, not an API's answer. Check the base URL; most end in /v1.`,
      );
    return response;
  };

  #send(target: string, init: RequestInit): Promise<Response> {
    const url = new URL(target);
    if (url.origin !== this.#url.origin)
      throw new ModelError("model-config", `Refused to send the key to ${url.host}.`);
    for (const [name, value] of this.#url.searchParams) url.searchParams.set(name, value);
    const headers = new Headers(init.headers);
    // Firefox and Safari put a user-agent in the preflight, which providers then refuse.
    for (const name of ["user-agent", "x-api-key", "x-goog-api-key"]) headers.delete(name);
    for (const [name, value] of this.#headers) headers.set(name, value);
    // A followed redirect would carry the key's header to another origin.
    return (this.#customFetch ?? fetch)(url.href, {
      ...init,
      headers: Object.fromEntries(headers),
      redirect: "manual",
    });
  }

  async #refusal(response: Response): Promise<ModelError> {
    const { status, headers, type } = response;
    if (type === "opaqueredirect" || (status >= 300 && status < 400))
      return new ModelError(
        "model-config",
        `${this.peer.name} redirects elsewhere, and the key is not sent after it. Use the final address as the base URL.`,
      );
    const body = await response.text().catch(() => "");
    return refusalError({ status, body, headers: Object.fromEntries(headers) }, this.peer);
  }

  /** A browser reports every failed request alike, so further requests to the same server tell why. */
  async #diagnose(error: unknown): Promise<ModelError> {
    const { name } = this.peer;
    if (!this.#customFetch) {
      const url = `${this.baseURL}/models`;
      const signal = AbortSignal.timeout(PROBE_MS);
      const readable = await this.#send(url, { signal }).catch(() => undefined);
      // Some gateways leave the CORS headers off a chat request's 401.
      if (readable?.status === 401) return this.#refusal(readable);
      const blocked =
        !readable &&
        (await fetch(url, { mode: "no-cors", credentials: "omit", signal }).catch(() => undefined));
      if (blocked) {
        const advice =
          this.preset?.needsKey === false
            ? this.preset.hint
            : "Allow that origin on the server, or put a proxy that does in front of it.";
        return new ModelError(
          "model-cors",
          `${name} is running, but does not accept requests from pages at ${globalThis.origin} (CORS). ${advice}`,
        );
      }
    }
    return new ModelError(
      "model-unreachable",
      `Could not reach ${name} at ${this.#url.origin}. Check the address, your connection, that the server is running and that the browser lets this page connect to it. (${quote(messageOf(error), this.peer)})`,
      { retryable: true },
    );
  }
}
