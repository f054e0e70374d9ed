import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import sirv from "sirv";

export interface Served {
  /** Ends with a slash. */
  url: string;
  close(): Promise<void>;
}

export async function listen(handler: RequestListener): Promise<Served> {
  const server = createServer(handler);
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

const SUB_PATH = "/some/sub-path/";

/**
 * Serves a folder as a plain static host would, under a sub-path. `blank.html` there is an empty page;
 * its `csp` parameter becomes its Content-Security-Policy.
 */
export async function serveSite(dir = process.env.SKILLTAB_DIST ?? "dist"): Promise<Served> {
  const files = sirv(dir, { etag: true, maxAge: 600, dotfiles: true });
  const server = await listen((request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? "/", "http://site");
    response.setHeader("access-control-allow-origin", "*");
    if (pathname === `${SUB_PATH}blank.html`) {
      const csp = searchParams.get("csp");
      response.writeHead(200, {
        "content-type": "text/html",
        ...(csp && { "content-security-policy": csp }),
      });
      response.end("<!doctype html><title>Blank</title><body>");
    } else if (pathname.startsWith(SUB_PATH)) {
      request.url = pathname.slice(SUB_PATH.length - 1);
      files(request, response);
    } else response.writeHead(404).end();
  });
  return { ...server, url: new URL(SUB_PATH, server.url).href };
}
