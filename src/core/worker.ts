import { SkilltabError } from "./errors.ts";

/** For the message of a worker that did not load. */
export function workerAdvice(): string {
  const { origin } = new URL(import.meta.url);
  const sources = origin === location.origin ? "'self'" : `blob: ${origin}`;
  return `Check the connection. If this page has a Content-Security-Policy, it needs worker-src ${sources}.`;
}

/** Starts one of our trusted module workers, given its `?worker&url` import. */
export function startWorker(url: string): Worker {
  const script = new URL(url, import.meta.url);
  // A worker's script must be same-origin, but what it imports need not be.
  const stub =
    script.origin !== location.origin &&
    URL.createObjectURL(new Blob([`import ${JSON.stringify(script)}`], { type: "text/javascript" }));
  try {
    return new Worker(stub || script, { type: "module" });
  } catch (cause) {
    const message = `A worker could not start. ${workerAdvice()} It must not have require-trusted-types-for.`;
    throw new SkilltabError("worker-failed", message, { cause });
  } finally {
    if (stub) URL.revokeObjectURL(stub);
  }
}
