/** `fetch` and the `http` client. Both ask the page, which checks the grant; a reply arrives whole. */
import type { HttpRequest, HttpResponse } from "../../../../src/sandbox/protocol.ts";
import { coded, unavailable } from "../errors.ts";
import type { Runtime } from "../runtime.ts";
import type { Any, Callback } from "../types.ts";

function send(
  runtime: Runtime,
  request: Omit<HttpRequest, "kind">,
  signal: AbortSignal,
): Promise<HttpResponse> {
  const { kernel } = runtime.life;
  return new Promise((resolve, reject) => {
    runtime.checkRunning();
    signal.throwIfAborted();
    const work = () => kernel.page.request({ kind: "http", ...request });
    const task = runtime.loop.perform(`${request.method} ${request.url}`, work, (error: Any, response) => {
      if (!error) return resolve(response);
      // Scripts often hide the cause behind a message of their own.
      kernel.notes.add(error.message);
      reject(coded(error.code, error.message));
    });
    signal.addEventListener("abort", () => {
      runtime.loop.cancel(task);
      reject(signal.reason);
    });
  });
}

export function createFetch(runtime: Runtime): typeof fetch {
  return async (input, init) => {
    const request = new Request(input, init);
    const { url, method, signal } = request;
    // A Request drops the headers that a page may not set; the page decides about those.
    const headers = [...new Map([...request.headers, ...new Headers(init?.headers)])];
    const body = /^(GET|HEAD)$/.test(method) ? undefined : new Uint8Array(await request.arrayBuffer());
    const reply = await send(runtime, { url, method, headers, body }, signal).catch((cause) => {
      throw signal.aborted ? cause : new TypeError(`fetch failed: ${cause.message}`, { cause });
    });
    const stream = new ReadableStream({
      start(controller) {
        controller.enqueue(reply.body.slice());
        controller.close();
      },
    });
    const response = new Response([204, 205, 304].includes(reply.status) ? null : stream, reply);
    return Object.defineProperties(response, {
      url: { value: reply.url },
      redirected: { value: reply.url !== url },
    });
  };
}

export function createHttp(runtime: Runtime, defaultProtocol: string): Any {
  const { Readable, Writable } = runtime.streams;
  const EventEmitter = runtime.builtins.get("events");

  function request(...args: Any[]): Any {
    const onResponse: Callback | undefined = typeof args.at(-1) === "function" ? args.pop() : undefined;
    const address = typeof args[0] === "string" || args[0] instanceof URL ? new URL(args.shift()) : undefined;
    const options = { ...(address && runtime.builtins.get("url").urlToHttpOptions(address)), ...args[0] };
    const { protocol, hostname, host, port, path, method = "GET", auth } = options;
    const url = `${protocol ?? defaultProtocol}//${hostname ?? host ?? "localhost"}${port ? `:${port}` : ""}${path ?? "/"}`;
    const headers = new Headers(options.headers);
    if (auth) headers.set("authorization", `Basic ${runtime.Buffer.from(auth).toString("base64")}`);
    const chunks: Uint8Array<ArrayBuffer>[] = [];
    const stop = new AbortController();
    let timer: Any;

    const answer = ({ status, statusText, headers: pairs, body }: HttpResponse) => {
      timer?.close();
      const fields = {
        statusCode: status,
        statusMessage: statusText,
        headers: Object.fromEntries(pairs),
        rawHeaders: pairs.flat(),
        complete: true,
      };
      const response = Object.assign(new Readable({ read() {} }), fields);
      response.push(runtime.present(body));
      response.push(null);
      client.emit(
        "response",
        response.on("close", () => client.destroy()),
      );
    };
    const client: Any = new Writable({
      autoDestroy: false,
      write: (chunk: Uint8Array<ArrayBuffer>, _encoding: string, done: Callback) =>
        done(void chunks.push(chunk)),
      final(done: Callback) {
        const body = new Uint8Array(runtime.Buffer.concat(chunks));
        send(runtime, { url, method: method.toUpperCase(), headers: [...headers], body }, stop.signal).then(
          (reply) => runtime.enter(() => answer(reply)),
          (error) => client.destroy(error),
        );
        done();
      },
      destroy(error: unknown, done: Callback) {
        timer?.close();
        stop.abort();
        done(error);
      },
    });
    Object.assign(client, {
      setHeader: (name: string, value: string) => headers.set(name, value) ?? client,
      getHeader: (name: string) => headers.get(name) ?? undefined,
      removeHeader: (name: string) => headers.delete(name),
      abort: () => client.destroy(),
      setTimeout(ms: number, onTimeout?: Callback) {
        if (onTimeout) client.once("timeout", onTimeout);
        timer?.close();
        timer =
          ms > 0
            ? runtime.builtins
                .get("timers")
                .setTimeout(() => client.emit("timeout"), ms)
                .unref()
            : undefined;
        return client;
      },
    });
    options.signal?.addEventListener("abort", () => client.destroy(options.signal.reason));
    if (onResponse) client.once("response", onResponse);
    return client.setTimeout(options.timeout);
  }

  return {
    request,
    get: (...args: unknown[]) => request(...args).end(),
    Agent: EventEmitter,
    globalAgent: new EventEmitter(),
    createServer: unavailable(
      "A server",
      "A browser tab cannot listen on a port: write the result to a file.",
    ),
  };
}
