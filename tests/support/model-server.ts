import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from "node:http";
import { text as readText } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { listen, type Served } from "./site.ts";
import { anthropic } from "./wire/anthropic.ts";
import { type Chat, demand, type Failure, InvalidRequest, pieces, type WireFormat } from "./wire/format.ts";
import { google } from "./wire/google.ts";
import { openai } from "./wire/openai.ts";

export const WIRES = { openai, anthropic, google };
export type Format = keyof typeof WIRES;
export const FORMATS = Object.keys(WIRES) as Format[];

interface SeenRequest extends Chat {
  /** The text of the last message: the user's words, or a tool's output. */
  last: string;
  headers: IncomingHttpHeaders;
  body: unknown;
  /** Resolves when the reply has ended or the client has hung up. */
  closed: Promise<void>;
}

interface ScriptedReply {
  text?: string;
  reasoning?: string;
  /** A string `input` is sent as it is, for arguments that are not JSON. */
  toolCalls?: { name: string; input: unknown }[];
  /** Ends at the token limit. */
  truncated?: boolean;
  /** An HTTP error, in the provider's own words and status, instead of a reply. */
  fail?: Failure;
  retryAfterSeconds?: number;
  /** After the content, in place of the ending: close, drop the socket, send an error event, or go silent. */
  cut?: "close" | "reset" | "error" | "hang";
  /** The pause before each frame. */
  frameMs?: number;
}

/** A string is a reply of that text. */
export type Reply =
  | string
  | ScriptedReply
  | ((request: SeenRequest) => string | ScriptedReply | Promise<string | ScriptedReply>);

export interface ModelServer extends Served {
  /** For `createAgent({ model })`. */
  config: { provider: WireFormat["provider"]; baseURL: string; model: string; apiKey: string };
  /** The chat requests that were accepted, in order. */
  requests: SeenRequest[];
  /** Adds replies. Each request takes the next; with none left it gets HTTP 400. */
  script(...replies: Reply[]): void;
}

function checkHistory({ messages, tools }: Chat, { toolName }: WireFormat) {
  demand(messages[0]?.role === "user", "The first message must be the user's.");
  const names = tools.map(({ name }) => name);
  demand(new Set(names).size === names.length, "Tool names must be unique.");
  for (const name of names) demand(toolName.test(name), `Invalid tool name: ${name}`);
  let open = new Set<string | undefined>();
  for (const message of messages) {
    if (message.role === "tool")
      demand(open.delete(message.toolCallId), "A tool result answers no tool call.");
    else {
      demand(open.size === 0, "A tool call has no result.");
      open = new Set(message.toolCalls?.map(({ id }) => id));
    }
  }
  demand(open.size === 0, "A tool call has no result.");
}

/**
 * A scripted model on loopback that speaks one provider's streaming protocol, and refuses what it refuses.
 * Some `model` names bring further rules: see each format.
 */
export async function serveModel(
  format: Format,
  replies: Reply[] = [],
  { cors = true, model = format === "google" ? "gemini-3-scripted" : "scripted" } = {},
): Promise<ModelServer> {
  const wire = WIRES[format];
  const apiKey = "sk-test-0123456789abcdef";
  const script = [...replies];
  const requests: SeenRequest[] = [];
  let callCount = 0;

  function refuse(response: ServerResponse, failure: Failure, detail = "", retryAfterSeconds?: number) {
    const { status, body } = wire.error(failure, detail);
    if (retryAfterSeconds !== undefined) response.setHeader("retry-after", retryAfterSeconds);
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  }

  async function play(response: ServerResponse, reply: ScriptedReply, body: unknown) {
    if (reply.fail) return refuse(response, reply.fail, model, reply.retryAfterSeconds);
    const { content, ending } = wire.frames(
      {
        text: pieces(reply.text ?? ""),
        reasoning: pieces(reply.reasoning ?? ""),
        toolCalls: (reply.toolCalls ?? []).map((call) => ({ id: `call_${++callCount}`, ...call })),
        truncated: reply.truncated ?? false,
      },
      body,
    );
    if (reply.cut === "error") content.push(wire.errorFrame(wire.error("server", "").body));
    response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
    for (const frame of reply.cut ? content : [...content, ...ending]) {
      if (reply.frameMs) await sleep(reply.frameMs);
      if (response.destroyed) return;
      response.write(frame);
    }
    if (reply.cut === "reset") response.socket?.end();
    else if (reply.cut !== "hang") response.end();
  }

  async function handle(request: IncomingMessage, response: ServerResponse) {
    const url = new URL(request.url ?? "/", "http://model");
    const { headers } = request;
    if (cors) {
      response.setHeader("access-control-allow-origin", "*");
      response.setHeader("access-control-allow-headers", wire.corsHeaders.join(", "));
      response.setHeader("access-control-expose-headers", "retry-after");
    }
    if (request.method === "OPTIONS") return response.writeHead(204).end();
    const key = wire.keyOf(headers);
    if (key !== apiKey) return refuse(response, "auth", String(key));
    if (url.pathname === `/${wire.basePath}/models`)
      return response
        .writeHead(200, { "content-type": "application/json" })
        .end(JSON.stringify(wire.modelList([model])));
    if (!wire.chatPath.test(url.pathname)) return response.writeHead(404).end();

    const body: unknown = JSON.parse(await readText(request), (_, part) => {
      demand(
        typeof part !== "string" || part.isWellFormed(),
        "The request body is not valid JSON: no low surrogate",
      );
      return part;
    });
    const chat = wire.parse(body, url, headers);
    if (chat.model !== model) return refuse(response, "not-found", chat.model);
    checkHistory(chat, wire);
    const closed = new Promise<void>((resolve) => response.once("close", resolve));
    const seen = { ...chat, last: chat.messages.at(-1)?.text ?? "", headers, body, closed };
    requests.push(seen);
    const next = script.shift();
    demand(next !== undefined, "The test's script has no reply left.");
    const reply = typeof next === "function" ? await next(seen) : next;
    await play(response, typeof reply === "string" ? { text: reply } : reply, body);
  }

  const server = await listen((request, response) =>
    handle(request, response).catch((error: Error) =>
      refuse(response, "invalid", error instanceof InvalidRequest ? error.message : `Test script: ${error}`),
    ),
  );
  return {
    ...server,
    config: { provider: wire.provider, baseURL: server.url + wire.basePath, model, apiKey },
    requests,
    script: (...more) => script.push(...more),
  };
}
