import { messageOf } from "../core/errors.ts";
import { fetchOrGiveUp } from "../core/stall.ts";
import { metered, Refusal, tooLarge } from "../files/archives/refusal.ts";

/** A URL for people to read: without the query, which may hold a token. */
export function displayUrl(url: URL): string {
  return url.protocol.startsWith("http") ? url.origin + url.pathname : `a ${url.protocol} URL`;
}

export function toUrl(address: string | URL): URL {
  try {
    return new URL(address, globalThis.document?.baseURI ?? globalThis.location?.href);
  } catch {
    throw new Refusal(
      "bad-source",
      'A string must be a URL. Pass the text of a skill as { "SKILL.md": text }.',
    );
  }
}

/** Fetches at most `maxBytes`. Throws a `Refusal`, or the signal's reason. */
export async function download(url: URL, maxBytes: number, init: RequestInit): Promise<Blob> {
  const failed = (cause: string) =>
    new Refusal("download-failed", `Could not download ${displayUrl(url)}: ${cause}`);
  let refusal: Refusal | undefined;
  const check = (bytes: number) => {
    if (bytes <= maxBytes) return;
    refusal = tooLarge(displayUrl(url), maxBytes);
    throw refusal;
  };
  const over = new AbortController();
  try {
    const signal = AbortSignal.any(init.signal ? [init.signal, over.signal] : [over.signal]);
    const response = await fetchOrGiveUp(url, { ...init, signal });
    if (!response.ok) {
      refusal = failed(`the server answered ${response.status}.`);
      throw refusal;
    }
    if (!response.headers.has("content-encoding")) check(Number(response.headers.get("content-length")));
    return await new Response(response.body?.pipeThrough(metered(check))).blob();
  } catch (error) {
    over.abort();
    init.signal?.throwIfAborted();
    // Browsers replace the reason for which a body's stream failed with a general one.
    throw (
      refusal ??
      failed(
        `${messageOf(error)}. The server may be unreachable or may not allow other sites to read it (CORS).`,
      )
    );
  }
}
