import type { ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { serveStatelessMcp } from "../../tests/support/mcp-server.ts";
import { listen } from "../../tests/support/site.ts";
import { DEFAULT_LIMITS } from "../core/limits.ts";
import { Connection, type RemoteTool } from "./connection.ts";
import { endpointOf } from "./endpoint.ts";

/** With no time limit, so that only the fault itself can end a call. */
async function callFirstTool(url: string) {
  const life = new AbortController();
  onTestFinished(() => life.abort());
  const tools: RemoteTool[] = [];
  const connection = await Connection.open(endpointOf({ name: "s", url }), {
    limits: { ...DEFAULT_LIMITS, mcpConnectMs: Infinity, mcpSilenceMs: Infinity, responseBytes: 2048 },
    lifetime: life.signal,
    onTools: (listed) => tools.push(...listed),
    onKeys() {},
  });
  return connection.call(tools[0] as RemoteTool, { a: 1 }, { signal: life.signal });
}

/** A server of the 2025 protocol, which fails on any method that it does not know. */
async function serveOlder(onCall: (stream: ServerResponse, answer: (text: string) => string) => void) {
  const server = await listen(async (request, response) => {
    if (request.method !== "POST") return void response.writeHead(405).end();
    const { id, method } = JSON.parse(await text(request));
    const event = (result: object) => `data: ${JSON.stringify({ jsonrpc: "2.0", id, result })}\n\n`;
    if (id === undefined) return void response.writeHead(202).end();
    if (method === "server/discover") return void response.writeHead(500).end();
    response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
    if (method === "tools/call")
      return onCall(response, (text) => event({ content: [{ type: "text", text }] }));
    const greeting = {
      protocolVersion: "2025-06-18",
      capabilities: { tools: {} },
      serverInfo: { name: "s", version: "1" },
    };
    response.end(
      event(method === "initialize" ? greeting : { tools: [{ name: "t", inputSchema: { type: "object" } }] }),
    );
  });
  onTestFinished(server.close);
  return server.url;
}

test("speaks protocol 2026-07-28", async () => {
  const server = await serveStatelessMcp();
  onTestFinished(server.close);
  expect(await callFirstTool(server.url)).toMatchObject({ text: '{"a":1}' });
});

test("goes on to the older handshake when a server fails on the newer one", async () => {
  const url = await serveOlder((stream, answer) => stream.end(answer("ok")));
  expect(await callFirstTool(url)).toMatchObject({ text: "ok" });
});

test.each<[string, Parameters<typeof serveOlder>[0]]>([
  ["ends early", (stream, answer) => stream.end(answer("ok").slice(0, 20))],
  ["is reset", (stream) => stream.socket?.end()],
  ["is too large", (stream, answer) => stream.write(answer("x".repeat(4096)))],
])("a reply that %s fails at once", async (_, onCall) => {
  await expect(callFirstTool(await serveOlder(onCall))).rejects.toMatchObject({
    code: "mcp-failed",
    message: expect.stringMatching(/broke off its reply, or sent more than the limit of 2 kB/),
  });
});
