/**
 * Serves one release of the site. Files are kept by hash and checked before they are kept, so a page never gets
 * another release's file, and an update downloads only what changed. It touches no cache but its own.
 */
import { type CachedFile, type Questions, type Release, urlOf } from "../src/app/offline/release.ts";
import { readAll } from "../src/files/archives/listing.ts";
import { sha256 } from "../src/files/contents.ts";

declare const self: ServiceWorkerGlobalScope;
declare const RELEASE: Release;

const PAGE = "index.html";
const { scope } = self.registration;
const CACHE = `skilltab-site ${scope}`;

/** The next release cannot take over while this one is still answering a request. */
let downloads = new AbortController();

const files = new Map(
  Object.entries(RELEASE.files).map(([path, [part, size, hash]]) => [
    path,
    {
      path,
      part,
      size,
      hash,
      key: `https://site.invalid/${part}/${hash || RELEASE.version}/${suffixOf(path)}`,
    },
  ]),
);
type SiteFile = NonNullable<ReturnType<typeof files.get>>;

/** The same bytes have another media type under another suffix. */
function suffixOf(path: string): string {
  return /\.(\w+)$/.exec(path)?.[1] ?? "";
}

function fileAt(address: string): SiteFile | undefined {
  if (!address.startsWith(scope)) return undefined;
  try {
    return files.get(decodeURIComponent(address.slice(scope.length).replace(/[?#].*/, "")) || PAGE);
  } catch {
    return undefined;
  }
}

/** Hosts add their own tags to a page, so it is known by the version in it. */
async function isIntact({ hash }: SiteFile, body: Blob): Promise<boolean> {
  return hash ? (await sha256(body)) === hash : (await body.text()).includes(RELEASE.version);
}

/** This release's file, the host's refusal, or 409 if the host has another file there. */
async function download(file: SiteFile, priority: RequestPriority): Promise<Response> {
  for (const cache of ["default", "reload"] as const) {
    const response = await fetch(urlOf(file.path, scope), { cache, priority, signal: downloads.signal });
    if (!response.ok) return response;
    const body = await response.blob();
    const headers = new Headers(response.headers);
    for (const name of ["content-encoding", "content-length", "vary"]) headers.delete(name);
    if (await isIntact(file, body)) return new Response(body, { headers });
  }
  return new Response("The site has changed. Update the app to get this file.", { status: 409 });
}

async function keptKeys(): Promise<Set<string>> {
  return new Set((await (await caches.open(CACHE)).keys()).map(({ url }) => url));
}

/** What an earlier release had cached on demand is cached again, so that an update costs no readiness. */
async function install(): Promise<void> {
  const [cache, kept] = await Promise.all([caches.open(CACHE), keptKeys()]);
  const parts = new Set([...RELEASE.precache, ...Array.from(kept, (key) => key.split("/")[3])]);
  const missing = [...files.values()].filter(({ part, key }) => parts.has(part) && !kept.has(key));
  await readAll(missing, async (file) => {
    const response = await download(file, "low");
    if (response.ok) return cache.put(file.key, response);
    // Some hosts refuse dot files. The readiness screen shows them as missing.
    const isRefused = file.part === "skills" && [403, 404].includes(response.status);
    if (!isRefused) throw new Error(`${file.path}: HTTP ${response.status}`);
  });
}

async function prune(): Promise<void> {
  const [cache, kept] = await Promise.all([caches.open(CACHE), keptKeys()]);
  for (const { key } of files.values()) kept.delete(key);
  for (const key of kept) {
    // The next release is filling the same cache, and will prune in its turn.
    if (self.registration.installing || self.registration.waiting) return;
    await cache.delete(key);
  }
}

async function respond(file: SiteFile, event: FetchEvent): Promise<Response> {
  const kept = await caches.match(file.key, { cacheName: CACHE });
  if (kept) return kept;
  const response = await download(file, "auto");
  if (response.ok) {
    // With storage full, the file is still served.
    await Promise.allSettled([caches.open(CACHE).then((cache) => cache.put(file.key, response.clone()))]);
  } else event.waitUntil(Promise.allSettled([self.registration.update()]));
  return response;
}

const ANSWERS: { [Name in keyof Questions]: () => Promise<Questions[Name]> } = {
  async files() {
    const kept = await keptKeys();
    return Array.from(
      files.values(),
      ({ path, part, size, key }): CachedFile => ({ path, part, size, cached: kept.has(key) }),
    );
  },
  async yield() {
    downloads.abort();
    downloads = new AbortController();
  },
  async activate() {
    const windows = await self.clients.matchAll({ includeUncontrolled: true });
    const isAlone = windows.filter(({ url }) => fileAt(url)?.path === PAGE).length <= 1;
    if (isAlone) void self.skipWaiting();
    return isAlone;
  },
};

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim().then(prune)));
self.addEventListener("fetch", (event) => {
  const file = event.request.method === "GET" && fileAt(event.request.url);
  if (file) event.respondWith(respond(file, event));
});
self.addEventListener("message", (event) => {
  const answer = ANSWERS[event.data as keyof Questions]();
  event.waitUntil(answer.then((value) => event.ports[0]?.postMessage(value)));
});
