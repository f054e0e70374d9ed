/** What the build, `skilltab pack`, the service worker and the app agree on. */

/** The files that are cached, and shown, together. */
export type Part = "app" | "python" | "skills" | "packages" | "webllm" | "gguf";

/** One version of a site. It is the first line of `sw.js`. */
export interface Release {
  version: string;
  /** By path from the site's root. `index.html` has no hash: it holds `version`. */
  files: Record<string, [part: Part, size: number, sha256: string]>;
  /** The rest is cached on first use. */
  precache: Part[];
}

export interface SiteModel {
  id: string;
  label: string;
  downloadBytes: number;
  /** Its addresses are relative to the site. */
  config:
    | { provider: "gguf"; source: string }
    | { provider: "webllm"; model: string; weightsURL: string; libraryURL: string };
}

/** The JSON in `index.html`. */
export interface SiteConfig {
  /** Without it there is no service worker. */
  release?: string;
  /** Set by `skilltab pack`: packages and local models come from this site alone. */
  packed?: { models: SiteModel[] };
  /** Set by `skilltab serve`: an event stream that tells of changed skills. */
  changes?: string;
}

export interface CachedFile {
  path: string;
  part: Part;
  size: number;
  cached: boolean;
}

/** What the page asks the service worker, and the answers. */
export interface Questions {
  files: CachedFile[];
  /** Asked of a waiting worker. False if other tabs still run the old release. */
  activate: boolean;
  /** Told to the active worker, which ends its downloads so that the waiting one can take over. */
  yield: undefined;
}

/** What `skilltab serve` tells a cached page on its port. */
export const RETIRE = "skilltab-retire";

/** Escapes only what must be escaped, like the page's own requests for skill files. */
export function urlOf(path: string, root: string): string {
  return new URL(`./${encodeURI(path).replace(/[?#]/g, encodeURIComponent)}`, root).href;
}
