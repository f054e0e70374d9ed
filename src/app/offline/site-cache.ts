/** The page's side of the service worker. */
import { signal } from "@preact/signals";
import { type CachedFile, type Questions, RETIRE, urlOf } from "./release.ts";
import { site } from "./site.ts";

const TAKE_OVER_MS = 10_000;

function ask<Name extends keyof Questions>(worker: ServiceWorker, name: Name): Promise<Questions[Name]> {
  const { port1, port2 } = new MessageChannel();
  worker.postMessage(name, [port2]);
  return new Promise((resolve) => (port1.onmessage = ({ data }) => resolve(data)));
}

async function reached(worker: ServiceWorker, state: ServiceWorkerState): Promise<boolean> {
  while (worker.state !== state && worker.state !== "redundant")
    await new Promise((resolve) => worker.addEventListener("statechange", resolve, { once: true }));
  return worker.state === state;
}

export class SiteCache {
  /** Not so in development, under `skilltab serve <skills>`, on plain http or in some private windows. */
  readonly isPossible = Boolean(site.release && "serviceWorker" in navigator);
  /** A newer release, cached whole and waiting. */
  readonly update = signal<ServiceWorker | undefined>();
  #isReloading = false;
  #opening: Promise<ServiceWorkerRegistration> | undefined;

  constructor() {
    const { serviceWorker } = navigator;
    if (!this.isPossible) return;
    let { controller } = serviceWorker;
    // Whenever a newer release takes over, this page's files are no longer served.
    serviceWorker.addEventListener("controllerchange", () => {
      if (controller?.scriptURL === serviceWorker.controller?.scriptURL) this.#reload();
      ({ controller } = serviceWorker);
    });
  }

  /** Resolves once the app is cached. After a failure, the next call tries again and keeps what it has. */
  open(): Promise<ServiceWorkerRegistration> {
    this.#opening ??= this.#register().catch((error) => {
      this.#opening = undefined;
      throw error;
    });
    return this.#opening;
  }

  async files(): Promise<CachedFile[]> {
    return ask((await this.open()).active as ServiceWorker, "files");
  }

  /** The worker keeps what passes through it. The page asks, since a worker is stopped after a few minutes. */
  async fetch(files: CachedFile[], signal?: AbortSignal, onFile?: () => void): Promise<void> {
    for (const { path } of files) {
      const response = await fetch(urlOf(path, document.baseURI), { signal });
      await response.body?.cancel();
      if (!response.ok) throw new Error(`${path}: HTTP ${response.status}`);
      onFile?.();
    }
  }

  /** Reloads the page with the new release, or says what is in the way. */
  async applyUpdate(): Promise<"blocked" | "stuck" | undefined> {
    const worker = this.update.value;
    const takeOver = async () => {
      if (worker?.state === "installed") {
        if (!(await ask(worker, "activate"))) return "blocked";
        navigator.serviceWorker.controller?.postMessage("yield" satisfies keyof Questions);
        await reached(worker, "activated");
      }
      this.#reload();
      return undefined;
    };
    return Promise.race([
      takeOver(),
      new Promise<"stuck">((resolve) => setTimeout(resolve, TAKE_OVER_MS, "stuck")),
    ]);
  }

  /** Once, or a user who chose to stay with a running answer would be asked twice. */
  #reload(): void {
    if (!this.#isReloading) location.reload();
    this.#isReloading = true;
  }

  async #register(): Promise<ServiceWorkerRegistration> {
    const { serviceWorker } = navigator;
    // Registering needs the server, and the browser looks for an update by itself.
    const known = serviceWorker.controller?.scriptURL === urlOf("sw.js", document.baseURI);
    const registration = known ? await serviceWorker.ready : await serviceWorker.register("sw.js");
    serviceWorker.onmessage = ({ data }) => {
      if (data === RETIRE) void registration.unregister().then(() => location.reload());
    };
    const watch = async () => {
      const worker = registration.installing ?? registration.waiting;
      if (worker && registration.active && (await reached(worker, "installed"))) this.update.value = worker;
    };
    registration.addEventListener("updatefound", watch);
    void watch();
    const first = registration.active ?? registration.waiting ?? registration.installing;
    if (!first || !(await reached(first, "activated"))) throw new Error("Its files could not all be saved.");
    if (known) void Promise.allSettled([registration.update()]);
    return registration;
  }
}
