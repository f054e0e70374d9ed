/** A static server for this machine alone. It is also all of a packed site's `serve.mjs`. */
import { once } from "node:events";
import { createReadStream } from "node:fs";
import { realpath, stat } from "node:fs/promises";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join, relative, sep } from "node:path";
import { pipeline } from "node:stream/promises";
import { lookup } from "mrmime";
import { messageOf, SkilltabError } from "../../core/errors.ts";
import { isPlainPath } from "../../files/paths.ts";

/** A browser keeps conversations and models by port, so it is the same one each time. */
export const DEFAULT_PORT = 7545;
/** Any other name is that of a site which has pointed its DNS here, to read this one. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost)(:\d+)?$/i;

/** `path` is decoded, relative and has no `..`. */
export type Handler = (path: string, request: IncomingMessage, response: ServerResponse) => Promise<void>;

export interface Listening {
  url: string;
  close(): void;
}

export function refuse(response: ServerResponse, status: number, message: string): void {
  response.writeHead(status, { "content-type": "text/plain; charset=utf-8" }).end(`${message}\n`);
}

function typeHeaders(path: string): Record<string, string> {
  const type = lookup(path) ?? "application/octet-stream";
  return {
    "content-type": type.startsWith("text/") ? `${type}; charset=utf-8` : type,
    // A skill's own page, opened by its address, must not run with the app's storage.
    ...(/^(skills|\.well-known)\//i.test(path) && { "content-security-policy": "sandbox" }),
  };
}

export function sendBytes(path: string, body: string | Uint8Array, response: ServerResponse): void {
  response.writeHead(200, { ...typeHeaders(path), "content-length": Buffer.byteLength(body) }).end(body);
}

/** The path from `root` to `file`, both real, with forward slashes; nothing if it lies outside. */
export function pathWithin(root: string, file: string): string | undefined {
  const path = relative(root, file).replaceAll(sep, "/");
  return path === "" || (isPlainPath(path) && join(root, path) === file) ? path : undefined;
}

function rangeOf({ headers }: IncomingMessage, etag: string, size: number): [number, number] | undefined {
  const [, first, last] = /^bytes=(\d*)-(\d*)$/.exec(headers.range ?? "") ?? [];
  if (!(first || last) || (headers["if-range"] ?? etag) !== etag) return undefined;
  if (!first) return [Math.max(size - Number(last), 0), size - 1];
  return [Number(first), Math.min(last ? Number(last) : size, size - 1)];
}

/** Serves the files in `folder` that `isPublic`. A link that leaves the folder is not followed. */
export function serveFolder(folder: string, isPublic: (path: string) => boolean): Handler {
  return async (asked, request, response) => {
    const root = await realpath(folder);
    const file = await realpath(join(root, asked)).catch(() => undefined);
    const path = file && pathWithin(root, file);
    if (!path || !isPublic(path)) return refuse(response, 404, "Not found.");
    const info = await stat(file);
    if (!info.isFile()) return refuse(response, 404, "Not found.");
    const etag = `"${info.size}-${info.mtimeMs}"`;
    const headers = { ...typeHeaders(path), etag, "accept-ranges": "bytes" };
    if (request.headers["if-none-match"] === etag) return void response.writeHead(304, headers).end();
    const range = rangeOf(request, etag, info.size);
    const [start, end] = range ?? [0, info.size - 1];
    if (range && start > end)
      return void response.writeHead(416, { "content-range": `bytes */${info.size}` }).end();
    response.writeHead(range ? 206 : 200, {
      ...headers,
      "content-length": end - start + 1,
      ...(range && { "content-range": `bytes ${start}-${end}/${info.size}` }),
    });
    if (request.method === "HEAD" || info.size === 0) response.end();
    else await pipeline(createReadStream(file, { start, end }), response);
  };
}

/** A packed site may have become a git repository, or have got a `.env`. */
export function servePackedSite(folder: string): Handler {
  return serveFolder(folder, (path) => !path.startsWith(".") || path.startsWith(".well-known/"));
}

function pathOf({ url = "" }: IncomingMessage): string | undefined {
  try {
    const path = decodeURIComponent(url.replace(/\?.*/, "")).slice(1) || "index.html";
    return isPlainPath(path) && !path.includes("\\") ? path : undefined;
  } catch {
    return undefined;
  }
}

export function parsePort(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text) && Number(text) < 65536) return Number(text);
  throw new SkilltabError("usage", `The port must be a number from 0 to 65535, not "${text}".`);
}

export async function listen(handler: Handler, port = DEFAULT_PORT): Promise<Listening> {
  const server = createServer((request, response) => {
    response.setHeader("cache-control", "no-cache").setHeader("x-content-type-options", "nosniff");
    const path = pathOf(request);
    if (!LOOPBACK_HOST.test(request.headers.host ?? "")) refuse(response, 403, "Use 127.0.0.1 or localhost.");
    else if (request.method !== "GET" && request.method !== "HEAD")
      refuse(response.setHeader("allow", "GET, HEAD"), 405, "Only GET and HEAD are served.");
    else if (!path) refuse(response, 404, "Not found.");
    else {
      handler(path, request, response).catch((error) =>
        response.headersSent ? response.destroy() : refuse(response, 500, messageOf(error)),
      );
    }
  });
  await once(server.listen(port, "127.0.0.1"), "listening").catch((error) => {
    if (error.code !== "EADDRINUSE") throw error;
    throw new SkilltabError("port-in-use", `Port ${port} is in use. Choose another with --port.`);
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
