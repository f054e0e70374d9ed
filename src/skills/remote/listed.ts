import type { Limits } from "../../core/limits.ts";
import type { Diagnostic } from "../../core/skill.ts";
import type { OnProgress } from "../../files/archives/listing.ts";
import { download } from "../download.ts";

export interface Job {
  limits: Limits;
  signal: AbortSignal;
  onProgress?: OnProgress;
}

/** One pack that a URL led to: an archive or SKILL.md, or loose files. */
export interface Listed {
  /** Names the pack for certain, so that a later version replaces it. */
  url: URL;
  name?: string;
  content?: Blob | Record<string, Blob>;
  diagnostics: Diagnostic[];
}

/** With no cookies and no referrer. */
export function fetchPublic(url: URL, { limits, signal }: Job, headers?: HeadersInit): Promise<Blob> {
  return download(url, limits.archiveBytes, {
    credentials: "omit",
    referrerPolicy: "no-referrer",
    cache: "no-cache",
    signal,
    headers,
  });
}

export function encodePath(path: string): string {
  return path.split("/").map(encodeURIComponent).join("/");
}
