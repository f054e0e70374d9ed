/** A script's HTTP requests, made by the page once the origin is granted. */
import { SkilltabError } from "../core/errors.ts";
import { formatBytes } from "../core/limits.ts";
import type { HttpRequest, HttpResponse } from "./protocol.ts";

/** Origins that a CSP can name. Others, such as IPv6 addresses, get no redirects at all. */
const CSP_ORIGIN = /^https?:\/\/[a-z0-9.-]+(:\d+)?$/;
/** The browser sets these itself, and a script's own would only provoke a preflight. */
const DROPPED_HEADERS = /^(user-agent|accept-encoding|connection|host|content-length)$/i;
const ANONYMOUS = { credentials: "omit", referrerPolicy: "no-referrer", cache: "no-store" } as const;

export interface NetworkSettings {
  /** For sites without CORS: a URL of the user's own, with `{url}` where the encoded address goes. */
  relay?: string;
  responseBytes: number;
}

export function httpUrl(address: string): URL {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  throw new SkilltabError(
    "network-bad-url",
    `${address.slice(0, 200)} is not an http or https URL without a user name.`,
  );
}

/**
 * Lends a `fetch` that the browser keeps to one origin. A page cannot see where a redirect leads before
 * it is followed, but a CSP is checked at every hop, so the requests are those of an empty frame with one.
 */
async function confinedTo<T>(origin: string, use: (send: typeof fetch) => Promise<T>): Promise<T> {
  if (!CSP_ORIGIN.test(origin)) return use((url, init) => fetch(url, { ...init, redirect: "error" }));
  const frame = document.createElement("iframe");
  frame.style.setProperty("display", "none", "important");
  frame.srcdoc = `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; connect-src ${origin}">`;
  const loaded = new Promise((resolve) => frame.addEventListener("load", resolve));
  document.documentElement.append(frame);
  try {
    await loaded;
    const inside = frame.contentWindow as Window;
    return await use((url, init) => inside.fetch(url, init));
  } finally {
    frame.remove();
  }
}

async function readBody(response: Response, limit: number): Promise<Uint8Array> {
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  const reader = response.body?.getReader();
  const cut = (): never => {
    throw new SkilltabError(
      "network-cut",
      `The reply from ${new URL(response.url).origin} was cut short. Try again.`,
    );
  };
  for (let part = await reader?.read().catch(cut); part?.value; part = await reader?.read().catch(cut)) {
    size += part.value.length;
    if (size > limit)
      throw new SkilltabError(
        "network-too-large",
        `The reply is larger than the limit of ${formatBytes(limit)}.`,
      );
    chunks.push(part.value);
  }
  return new Uint8Array(await new Blob(chunks).arrayBuffer());
}

/** `fetch` fails in the same way whatever the cause, so requests that change nothing tell the causes apart. */
async function diagnose(url: URL, send: typeof fetch, signal: AbortSignal): Promise<SkilltabError> {
  const probe = (target: string, init: RequestInit) =>
    send(target, { ...ANONYMOUS, method: "HEAD", signal, ...init }).catch(() => undefined);
  if ((await probe(url.href, { redirect: "manual" }))?.type === "opaqueredirect") {
    return new SkilltabError(
      "network-redirect",
      `${url.origin} redirected the request to a place that was not granted, or that does not allow CORS. Use the final address.`,
    );
  }
  if ((await probe(url.href, { mode: "no-cors" })) ?? (await probe(url.origin, { mode: "no-cors" }))) {
    return new SkilltabError(
      "network-cors",
      `${url.origin} does not allow this request from a browser (CORS). Name a relay of your own in the settings, or download the data and attach it.`,
    );
  }
  return new SkilltabError(
    "network-unreachable",
    `${url.origin} could not be reached, or it redirected to another origin.`,
  );
}

function exchange(
  url: URL,
  request: HttpRequest,
  responseBytes: number,
  signal: AbortSignal,
): Promise<HttpResponse> {
  const headers = request.headers.filter(([name]) => !DROPPED_HEADERS.test(name));
  const init = {
    ...ANONYMOUS,
    method: request.method,
    headers,
    body: request.body?.length ? request.body : undefined,
    signal,
  };
  try {
    new Request(url, init);
  } catch (error) {
    throw new SkilltabError(
      "network-bad-request",
      `A browser cannot send this request: ${(error as Error).message}`,
    );
  }
  return confinedTo(url.origin, async (send) => {
    const response = await send(url.href, init).catch(async () => {
      signal.throwIfAborted();
      throw await diagnose(url, send, signal);
    });
    const { status, statusText } = response;
    // The browser has already undone the transfer's encodings.
    const kept = [...response.headers].filter(
      ([name]) => !/^(content-(length|encoding)|transfer-encoding)$/.test(name),
    );
    return {
      url: response.url,
      status,
      statusText,
      headers: kept,
      body: await readBody(response, responseBytes),
    };
  });
}

/** Sends no cookies and no referrer. Rejects with a `network-…` code. */
export async function sendRequest(
  request: HttpRequest,
  { relay, responseBytes }: NetworkSettings,
  signal: AbortSignal,
): Promise<HttpResponse> {
  const url = httpUrl(request.url);
  if (!relay) return exchange(url, request, responseBytes, signal);
  // A request that fails on CORS may still have arrived, so one that changes something is sent only once.
  const repeatable = /^(GET|HEAD)$/i.test(request.method);
  try {
    const trial = repeatable ? request : { ...request, method: "HEAD", body: undefined };
    const response = await exchange(url, trial, responseBytes, signal);
    if (repeatable) return response;
  } catch (error) {
    if ((error as SkilltabError).code !== "network-cors") throw error;
    const relayed = httpUrl(relay.replace("{url}", () => encodeURIComponent(url.href)));
    return { ...(await exchange(relayed, request, responseBytes, signal)), url: url.href };
  }
  return exchange(url, request, responseBytes, signal);
}
