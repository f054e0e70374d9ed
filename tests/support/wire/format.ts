import type { IncomingHttpHeaders } from "node:http";

interface SeenToolCall {
  id: string;
  name: string;
  input: unknown;
}

/** Each tool result is a message of its own, in every format. */
export interface SeenMessage {
  role: "user" | "assistant" | "tool";
  text: string;
  toolCalls?: SeenToolCall[];
  toolCallId?: string;
}

export interface Chat {
  model: string;
  system: string;
  messages: SeenMessage[];
  tools: { name: string; description?: string; inputSchema: unknown }[];
}

interface Answer {
  /** Streamed in small pieces. */
  text: string[];
  reasoning: string[];
  toolCalls: SeenToolCall[];
  truncated: boolean;
}

export type Failure = "auth" | "not-found" | "rate-limit" | "quota" | "overflow" | "server" | "invalid";

/** A request that the real service refuses with HTTP 400. */
export class InvalidRequest extends Error {}

export function demand(condition: unknown, message: string): asserts condition {
  if (!condition) throw new InvalidRequest(message);
}

export interface WireFormat {
  provider: "openai-compatible" | "anthropic" | "google";
  basePath: string;
  chatPath: RegExp;
  /** The request headers that its preflight allows. */
  corsHeaders: string[];
  keyOf(headers: IncomingHttpHeaders): unknown;
  // biome-ignore lint/suspicious/noExplicitAny: a request body is whatever the client sent.
  parse(body: any, url: URL, headers: IncomingHttpHeaders): Chat;
  /** The frames of the event stream; `ending` holds those that say the reply is complete. */
  frames(answer: Answer, request: unknown): { content: string[]; ending: string[] };
  /** `detail` is the key for `auth`, the model for `not-found` and the message for `invalid`. */
  error(failure: Failure, detail: string): { status: number; body: object };
  errorFrame(body: object): string;
  modelList(models: string[]): object;
  toolName: RegExp;
}

export const SIGNATURE = "c2lnbmVkIHRob3VnaHQ=";

export const dataFrame = (data: object) => `data: ${JSON.stringify(data)}\n\n`;

export const pieces = (text: string) => text.match(/.{1,12}/gsu) ?? [];

/** A string input stands for arguments exactly as a model wrote them, valid or not. */
export const argumentPieces = (input: unknown) =>
  pieces(typeof input === "string" ? input : JSON.stringify(input));

export const isObject = (value: unknown) =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export type Schema = Record<string, unknown>;

/** A schema and all those inside it. */
export function schemasIn(schema: unknown): Schema[] {
  if (!isObject(schema)) return [];
  const { properties, items, additionalProperties, anyOf, oneOf, allOf } = schema as Schema;
  const inner = [Object.values(properties ?? {}), items, additionalProperties, anyOf, oneOf, allOf].flat();
  return [schema as Schema, ...inner.flatMap(schemasIn)];
}
