import { SkilltabError } from "./errors.ts";
import { blobOrGiveUp } from "./stall.ts";

/** A browser reports a violation just after the request fails. */
const REPORT_MS = 100;

/** Calls `listener` when the page's Content-Security-Policy blocks `url` under `directive`. */
export function onBlocked(
  directive: "connect-src" | "frame-src",
  url: string,
  listener: (error: SkilltabError) => void,
  signal: AbortSignal,
): void {
  const check = ({ disposition, effectiveDirective, blockedURI }: SecurityPolicyViolationEvent) => {
    if (disposition !== "enforce" || effectiveDirective !== directive) return;
    const { href, origin } = new URL(url, document.baseURI);
    // A report may hold no more than the origin.
    if (!blockedURI || !(href.startsWith(blockedURI) || blockedURI.startsWith(href))) return;
    const message = `This page's Content-Security-Policy blocks Skilltab. Add ${origin} to its ${directive}.`;
    listener(new SkilltabError("csp-blocked", message));
  };
  globalThis.document?.addEventListener("securitypolicyviolation", check, { signal });
}

/** Downloads a file, and names the directive if the page's policy is the cause of a failure. */
export async function fetchNamingCsp(url: string): Promise<Blob> {
  const over = new AbortController();
  let blocked: SkilltabError | undefined;
  onBlocked("connect-src", url, (error) => (blocked = error), over.signal);
  try {
    return await blobOrGiveUp(url);
  } catch (error) {
    await new Promise((resolve) => setTimeout(resolve, REPORT_MS));
    throw blocked ?? error;
  } finally {
    over.abort();
  }
}
