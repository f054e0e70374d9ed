import { request as forward } from "node:http";
import { buffer } from "node:stream/consumers";
import { listen } from "../site.ts";

export interface Cut {
  path: RegExp;
  /** How many responses pass first, and how many are then cut. */
  after: number;
  times: number;
  /** The share of the body that still arrives. */
  share: number;
  /** `end` looks like a whole response, as when a proxy gives up. */
  how: "reset" | "stall" | "end";
}

/** Stands before one of a test's own servers, and cuts the responses that `cut` names. */
export async function serveCutter(upstream: string) {
  const { origin, pathname } = new URL(upstream);
  const state: { cut?: Cut; cuts: string[] } = { cuts: [] };
  const server = await listen((request, response) => {
    const { method, headers, url = "" } = request;
    const onward = forward(origin + url, { method, headers }, async (reply) => {
      const { cut } = state;
      const isCut = method !== "OPTIONS" && cut?.path.test(url) && cut.after-- <= 0 && cut.times-- > 0;
      if (!isCut) return void reply.pipe(response.writeHead(reply.statusCode, reply.headers));
      state.cuts.push(url);
      const body = await buffer(reply);
      if (cut.how === "end") delete reply.headers["content-length"];
      response.writeHead(reply.statusCode, reply.headers).flushHeaders();
      response.write(body.subarray(0, Math.floor(body.length * cut.share)), () => {
        if (cut.how === "reset") response.socket?.end();
        if (cut.how === "end") response.end();
      });
    });
    request.pipe(onward).on("error", () => response.destroy());
  });
  return Object.assign(state, server, { url: new URL(pathname, server.url).href });
}
