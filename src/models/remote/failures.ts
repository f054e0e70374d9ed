import { ModelError } from "../../core/model.ts";

/** Who failed, and what must never be repeated from their answer. */
export interface Peer {
  name: string;
  model?: string;
  secrets: string[];
}

export interface Refusal {
  /** Absent for an error that arrived inside a stream. */
  status?: number;
  headers?: Record<string, string>;
  body: string;
}

const MAX_QUOTE_CHARS = 400;
const BAD_KEY = /API_KEY_INVALID|API key (not valid|expired)|invalid_api_key|authentication_error/i;
// Gemini words a per-minute limit as an exceeded quota, so only the quota's id tells them apart.
const NO_CREDIT = /insufficient[_ ](quota|balance|credits)|credit balance|PerDay|per-day|limit: 0\b/i;
const OVERFLOW =
  /context[_ ](length|size|window|limit)|prompt is too long|input token count|request_too_large|Request too large/i;
const NO_MODEL = /model_not_found|DeploymentNotFound|model not exist|not a valid model/i;
const WINDOW =
  /(?:maximum context length is|context length of only|tokens >|tokens allowed \(?|"n_ctx":) ?(\d+)/;

export function quote(text: string, peer: Peer): string {
  return peer.secrets
    .reduce((masked, secret) => masked.replaceAll(secret, "[key]"), text)
    .replace(/\s+/g, " ")
    .trim()
    .slice(0, MAX_QUOTE_CHARS);
}

function wordsOf(body: string): string {
  try {
    const [data] = [JSON.parse(body)].flat();
    // OpenRouter's own message says only that the provider behind it failed.
    const relayed = data.error?.metadata?.raw;
    if (typeof relayed === "string") return wordsOf(relayed);
    const places = [data.error?.message, data.error, data.message, data.detail];
    return places.find((words) => typeof words === "string") ?? body;
  } catch {
    return body.trimStart().startsWith("<") ? "" : body;
  }
}

/** A page can read `Retry-After` only if the server exposes it, so the body's wording counts too. */
function retryAfterMs({ headers = {}, body }: Refusal): number | undefined {
  const header = headers["retry-after"] ?? "";
  const [, amount, unit] =
    /(?:try again in|retry in|retry after|"retryDelay":) ?"?([\d.]+) ?(ms|s)/i.exec(body) ?? [];
  const delay = [
    Number(headers["retry-after-ms"]),
    Number(header || Number.NaN) * 1000,
    Date.parse(header) - Date.now(),
    Number(amount) * (unit === "ms" ? 1 : 1000),
  ].find(Number.isFinite);
  return delay === undefined ? undefined : Math.max(0, Math.ceil(delay));
}

export function refusalError(refusal: Refusal, peer: Peer): ModelError {
  const { status, body } = refusal;
  const { name } = peer;
  const words = quote(wordsOf(body), peer);
  const said = words ? ` It said: ${words}` : "";

  // A rejected key is echoed in part, in forms that masking cannot foresee.
  if (status === 401 || BAD_KEY.test(body))
    return new ModelError(
      "model-auth",
      `${name} did not accept the API key. Check that the key is complete, current and for this provider.`,
    );
  if (status === 402 || NO_CREDIT.test(body))
    return new ModelError(
      "model-quota",
      `Your credit or quota at ${name} is used up. Top it up, or choose another model.${said}`,
    );
  if (status === 413 || (OVERFLOW.test(body) && status !== 403))
    return new ModelError(
      "model-context-overflow",
      `The conversation is too long for this model. Start a new one, or choose a model with a larger context.${said}`,
      {
        contextTokens: Number(WINDOW.exec(body)?.[1]) || undefined,
      },
    );
  if (status === 429 || /rate_limit/.test(body))
    return new ModelError(
      "model-rate-limit",
      `${name} is limiting the rate of requests. Wait a moment and try again.${said}`,
      {
        retryable: true,
        retryAfterMs: retryAfterMs(refusal),
      },
    );
  if (status === 404 || NO_MODEL.test(body)) {
    const missing = peer.model
      ? `model "${peer.model}" at this address. Check its name and the base URL`
      : "list of models at this address. Check the base URL, or type the model's name";
    return new ModelError("model-not-found", `${name} has no ${missing}.${said}`);
  }
  if (status === 403)
    return new ModelError(
      "model-forbidden",
      `${name} denied access. Check that the key may use this model, from this region.${said}`,
    );
  if (status === undefined || status === 408 || status >= 500)
    return new ModelError(
      "model-server",
      `${name} had a fault of its own${status ? ` (HTTP ${status})` : ""}. Try again shortly.${said}`,
      {
        retryable: true,
        retryAfterMs: retryAfterMs(refusal),
      },
    );
  return new ModelError(
    "model-bad-request",
    `${name} rejected the request (HTTP ${status}). Check that the model supports chat with tools.${said}`,
  );
}

export function cutError({ name }: Peer): ModelError {
  return new ModelError("model-stream-cut", `The reply from ${name} broke off before its end. Try again.`, {
    retryable: true,
  });
}
