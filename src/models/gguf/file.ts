import { formatBytes } from "../../core/limits.ts";
import { ModelError } from "../../core/model.ts";
import type { GgufConfig } from "../config.ts";

/** wllama's own limit. */
const MAX_BYTES = 2 ** 31 - 1;

/** A file as it is, or an absolute URL. */
export function sourceOf({ source }: GgufConfig): Blob | string {
  if (source instanceof Blob) return source;
  const address = typeof source === "string" || source instanceof URL ? String(source).trim() : "";
  const base = globalThis.document?.baseURI ?? globalThis.location?.href;
  const url = address && URL.canParse(address, base) ? new URL(address, base) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new ModelError("model-config", "A GGUF model's `source` must be a File, a Blob or an http(s) URL.");
  // What people copy from the address bar is the file's page.
  if (url.host === "huggingface.co")
    url.pathname = url.pathname.replace(/^((?:\/[^/]+){2})\/blob\//, "$1/resolve/");
  url.hash = "";
  return url.href;
}

/** It leaves out a URL's query, which may hold a token. */
export function nameOf(source: Blob | string): string {
  if (typeof source !== "string") return source instanceof File ? source.name : "the model file";
  const { pathname, host } = new URL(source);
  return pathname.split("/").at(-1) || host;
}

export function checkSize(bytes: number, name: string) {
  if (bytes > MAX_BYTES)
    throw new ModelError(
      "model-memory",
      `${name} has ${formatBytes(bytes)}, and a GGUF model may have ${formatBytes(MAX_BYTES + 1)} at most. Choose a smaller model or a lower quantisation.`,
    );
}

export async function checkHeader(file: Blob, name: string) {
  const start = await file.slice(0, 64).text();
  if (start.startsWith("GGUF")) return;
  const what = /^\s*</.test(start)
    ? "a web page, not a GGUF model. Use the address that downloads the file"
    : start.startsWith("version https://git-lfs")
      ? "a Git LFS pointer, not the model. Download the file itself"
      : "not a GGUF model. Choose a .gguf file";
  throw new ModelError("model-config", `${name} is ${what}.`);
}
