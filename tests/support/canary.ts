import { createServer, type IncomingMessage, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";

export interface Canary {
  /** Without a slash at the end. */
  origin: string;
  /** Everything that arrived, WebSocket handshakes too. */
  requests: IncomingMessage[];
  /** Also those that carried no request, such as a preconnect. */
  readonly connections: number;
  paths(): string[];
  close(): void;
}

/** A loopback server that records whoever reaches it. By default it answers anything, with CORS. */
export async function serveCanary(handler?: RequestListener): Promise<Canary> {
  const requests: IncomingMessage[] = [];
  const server = createServer((request, response) => {
    requests.push(request);
    if (handler) return handler(request, response);
    response
      .writeHead(200, { "access-control-allow-origin": "*", "content-type": "text/javascript" })
      .end("1");
  });
  let connections = 0;
  server.on("connection", () => connections++);
  server.on("upgrade", (request, socket) => {
    requests.push(request);
    socket.destroy();
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    get connections() {
      return connections;
    },
    paths: () => [...new Set(requests.map(({ url }) => url ?? ""))].sort(),
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
