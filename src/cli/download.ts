import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { messageOf, SkilltabError } from "../core/errors.ts";
import { formatBytes } from "../core/limits.ts";
import type { Output } from "./output.ts";

export interface Work {
  output: Output;
  signal: AbortSignal;
}

/** `login` is an index's URL. A name and password in it go to its own origin only. */
export async function request(
  address: string | URL,
  {
    signal,
    accept = "*/*",
    login = address,
  }: { signal?: AbortSignal; accept?: string; login?: string | URL },
): Promise<Response> {
  const url = new URL(address);
  const { origin, username, password } = new URL(login);
  const headers = new Headers({ accept });
  if (username && origin === url.origin) {
    const pair = Buffer.from(`${decodeURIComponent(username)}:${decodeURIComponent(password)}`);
    headers.set("authorization", `Basic ${pair.toString("base64")}`);
  }
  url.username = url.password = "";
  const response = await fetch(url, { signal, headers }).catch((error) => {
    signal?.throwIfAborted();
    throw new SkilltabError(
      "unreachable",
      `${url.host} could not be reached (${messageOf(error.cause ?? error)}).`,
    );
  });
  if (response.ok) return response;
  await response.body?.cancel();
  const code = response.status === 404 ? "not-found" : "download-failed";
  throw new SkilltabError(code, `${url.origin}${url.pathname} answered HTTP ${response.status}.`);
}

interface Download {
  label: string;
  url: string | URL;
  login?: string;
  /** In hexadecimal. */
  hash?: string;
  algorithm?: "sha256" | "sha512";
  maxBytes?: number;
}

/** Streams to the file `to`, which is there afterwards only if it is whole and has the hash. */
export async function download(file: Download, to: string, { output, signal }: Work): Promise<void> {
  const { label, url, login, algorithm = "sha256", maxBytes = Number.POSITIVE_INFINITY } = file;
  output.progress(`Downloading ${label}`);
  const { body, headers } = await request(url, { signal, login });
  const total = Number(headers.get("content-length"));
  const hash = createHash(algorithm);
  async function* chunks() {
    let bytes = 0;
    for await (const chunk of body ?? []) {
      bytes += chunk.length;
      if (bytes > maxBytes) throw new Error(`it is larger than the limit of ${formatBytes(maxBytes)}`);
      hash.update(chunk);
      output.progress(`Downloading ${label}`, total ? Math.min(bytes / total, 1) : undefined);
      yield chunk;
    }
  }
  try {
    await pipeline(chunks, createWriteStream(to));
    if (file.hash && hash.digest("hex") !== file.hash.toLowerCase())
      throw new Error("its hash is not the listed one");
  } catch (error) {
    await rm(to, { force: true });
    signal.throwIfAborted();
    throw new SkilltabError("download-damaged", `${label} could not be downloaded: ${messageOf(error)}.`);
  }
}
