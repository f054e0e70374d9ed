/** The frame's script. It holds the compiled runtime and starts workers; it never runs skill code or listens to one. */
import type { Boot, FromFrame, SharedBytes, ToFrame } from "../../src/sandbox/protocol.ts";
import { shareBytes } from "./shared-bytes.ts";

function serve(page: MessagePort): void {
  const tell = (message: FromFrame) => page.postMessage(message);
  const workers = new Map<number, Worker>();
  let runtime: { worker: Blob; module: Promise<WebAssembly.Module>; stdlib: Promise<SharedBytes> };
  let snapshot: Promise<SharedBytes | undefined> | undefined;

  async function spawn(id: number, role: Boot["role"], port: MessagePort): Promise<void> {
    // A URL each, since skill code could revoke one that is shared.
    const url = URL.createObjectURL(runtime.worker);
    const worker = new Worker(url);
    URL.revokeObjectURL(url);
    workers.set(id, worker);
    worker.onerror = (event) =>
      tell({ type: "failed", id, message: event.message ?? "its worker did not start." });
    const boot: Boot = {
      role,
      stdlib: await runtime.stdlib,
      snapshot: await snapshot,
      module: await runtime.module,
    };
    worker.postMessage(boot, [port]);
  }

  page.onmessage = ({ data, ports: [port] }: MessageEvent<ToFrame>) => {
    switch (data.type) {
      case "runtime":
        runtime = {
          worker: new Blob([data.worker], { type: "text/javascript" }),
          module: WebAssembly.compileStreaming(
            new Response(data.wasm, { headers: { "content-type": "application/wasm" } }),
          ),
          stdlib: shareBytes(data.stdlib),
        };
        return;
      case "snapshot":
        // One that was evicted meanwhile only costs time.
        snapshot = shareBytes(data.snapshot).catch(() => undefined);
        return;
      case "spawn":
        return spawn(data.id, data.role, port as MessagePort).catch((error) =>
          tell({ type: "failed", message: String(error) }),
        );
      case "kill":
        workers.get(data.id)?.terminate();
        return workers.delete(data.id);
      case "ping":
        return tell({ type: "pong" });
    }
  };

  // A `srcdoc` frame also has its page's CSP. It says hello only if a worker can do what ours will.
  const probe = new Worker(
    URL.createObjectURL(new Blob(["postMessage(eval('1'))"], { type: "text/javascript" })),
  );
  probe.onmessage = () => {
    probe.terminate();
    tell({ type: "hello", origin: self.origin });
  };
}

// Opened without the sandbox attribute, this page would run any embedder's code with the site's origin.
if (self.origin === "null") {
  const { parent } = self as unknown as { parent: unknown };
  self.onmessage = ({ source, ports: [page] }: MessageEvent) => {
    if (source !== parent || !page) return;
    self.onmessage = null;
    serve(page);
  };
}
