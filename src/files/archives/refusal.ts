import { messageOf, SkilltabError } from "../../core/errors.ts";
import { formatBytes } from "../../core/limits.ts";
import type { Diagnostic } from "../../core/skill.ts";

/** Bad content. It reaches the caller as a diagnostic, never as an exception. */
export class Refusal extends SkilltabError {
  readonly path: string | undefined;

  constructor(code: string, message: string, path?: string) {
    super(code, message);
    this.path = path;
  }
}

/** Rethrows anything but a refusal. */
export function toDiagnostic(error: unknown, fallbackPath?: string): Diagnostic {
  if (!(error instanceof Refusal)) throw error;
  const { code, message, path = fallbackPath } = error;
  return { severity: "error", code, message, ...(path && { path }) };
}

export function tooLarge(what: string, limit: number): Refusal {
  return new Refusal(
    "too-large",
    `${what} is larger than the limit of ${formatBytes(limit)}. Pack only the skills that you need.`,
  );
}

export function damaged(error: unknown, path?: string): Refusal {
  if (error instanceof Refusal) return error;
  const message = `The archive is truncated or damaged (${messageOf(error)}). Download or pack it again.`;
  return new Refusal("archive-damaged", message, path);
}

/** Passes bytes through and tells `check` the running total, so that it can throw to stop them. */
export function metered(check: (total: number) => void): TransformStream<Uint8Array, Uint8Array> {
  let total = 0;
  return new TransformStream({
    transform(chunk, controller) {
      total += chunk.length;
      check(total);
      controller.enqueue(chunk);
    },
  });
}
