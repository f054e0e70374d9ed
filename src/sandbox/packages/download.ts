/** Fetches from package indexes. Rejects with a `package-…` code, or with the signal's reason. */
import { SkilltabError } from "../../core/errors.ts";
import type { PackageProgress } from "../../core/exec.ts";
import { formatBytes } from "../../core/limits.ts";
import { fetchOrGiveUp } from "../../core/stall.ts";
import { toHex } from "../../files/contents.ts";

export interface PackageFile {
  /** For people: "openpyxl 3.1.5". */
  label: string;
  url: string;
  algorithm: "SHA-256" | "SHA-512";
  /** In hexadecimal. */
  hash: string;
  size?: number;
}

export interface Transfer {
  signal: AbortSignal;
  onProgress?(progress: PackageProgress): void;
}

export interface Fetched {
  /** After redirects. */
  url: string;
  type: string;
  bytes: Uint8Array<ArrayBuffer>;
}

export async function fetchWhole(
  { label, url, size }: Pick<PackageFile, "label" | "url" | "size">,
  { signal, onProgress, maxBytes, accept = "*/*" }: Transfer & { maxBytes: number; accept?: string },
): Promise<Fetched> {
  const { host } = new URL(url);
  const refuse = (code: string, message: string): never => {
    signal.throwIfAborted();
    throw new SkilltabError(code, message);
  };
  // We keep what is sound ourselves, and the browser's cache would serve a damaged file again.
  const init = { signal, headers: { accept }, cache: "no-store", referrerPolicy: "no-referrer" } as const;
  const response = await fetchOrGiveUp(url, { ...init, credentials: "omit" }).catch(() =>
    refuse(
      "package-offline",
      `${label} is not cached, and ${host} could not be reached. Connect and try again; a mirror must allow CORS.`,
    ),
  );
  if (response.status === 404) refuse("package-not-found", `${label} was not found on ${host}.`);
  if (!response.ok) {
    refuse(
      "package-download-failed",
      `${label} could not be downloaded: ${host} answered HTTP ${response.status}. Try again later.`,
    );
  }
  const cut = () => refuse("package-cut", `${label}: its download was cut short. Try again.`);
  const totalBytes = size ?? (Number(response.headers.get("content-length")) || undefined);
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let loadedBytes = 0;
  const reader = response.body?.getReader();
  for (let part = await reader?.read().catch(cut); part?.value; part = await reader?.read().catch(cut)) {
    loadedBytes += part.value.length;
    if (Math.max(loadedBytes, totalBytes ?? 0) > maxBytes) {
      await reader?.cancel();
      refuse("package-too-large", `${label} is larger than the limit of ${formatBytes(maxBytes)}.`);
    }
    chunks.push(part.value);
    const fraction = Math.min(loadedBytes / (totalBytes ?? Number.POSITIVE_INFINITY), 1);
    onProgress?.({ package: label, phase: "download", fraction, loadedBytes, totalBytes });
  }
  if (loadedBytes < (size ?? 0)) cut();
  const bytes = new Uint8Array(await new Blob(chunks).arrayBuffer());
  return { url: response.url || url, type: response.headers.get("content-type") ?? "", bytes };
}

export async function downloadChecked(
  file: PackageFile,
  transfer: Transfer & { maxBytes: number },
): Promise<Uint8Array<ArrayBuffer>> {
  const { bytes } = await fetchWhole(file, transfer);
  const actual = toHex(new Uint8Array(await crypto.subtle.digest(file.algorithm, bytes)));
  if (actual === file.hash.toLowerCase()) return bytes;
  throw new SkilltabError(
    "package-hash",
    `${file.label} was not installed: its ${file.algorithm} hash is ${actual.slice(0, 16)}…, not ${file.hash.slice(0, 16)}… as listed. The file on ${new URL(file.url).host} is damaged or was replaced.`,
  );
}
