/** Keeps the sandbox's snapshot of a booted Python between runs, since each run's browser profile is new. */
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { hashOf } from "../site/seal.ts";

const FILE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "skilltab", "python-snapshot");

/** `key` names the build and browser that it suits. The sandbox makes a new one if it has none under its own key. */
export interface Snapshot<Content> {
  key: string;
  content: Content;
}

/** The file is a line with the hash and the key, then the bytes. Gives nothing if it is missing or damaged. */
export async function readSnapshot(): Promise<Snapshot<Uint8Array> | undefined> {
  const file = await readFile(FILE).catch(() => Buffer.of());
  const end = file.indexOf("\n");
  const [hash, key = ""] = file.toString("utf8", 0, end).split(" ");
  const content = file.subarray(end + 1);
  return hashOf(content) === hash ? { key, content } : undefined;
}

/** It only saves time, so a folder that cannot be written is no error. */
export async function writeSnapshot({ key, content: base64 }: Snapshot<string>): Promise<void> {
  const content = Buffer.from(base64, "base64");
  const write = async (draft: string) => {
    await mkdir(dirname(FILE), { recursive: true, mode: 0o700 });
    await writeFile(draft, [`${hashOf(content)} ${key}\n`, content]);
    await rename(draft, FILE);
  };
  await Promise.allSettled([write(`${FILE}.${process.pid}`)]);
}

export async function restoreInPage(
  cacheName: string,
  { key, content: url }: Snapshot<string>,
): Promise<void> {
  await (await caches.open(cacheName)).put(key, await fetch(url));
}

/** The snapshot that the sandbox has made, in base 64, unless it still uses the one under `known`. */
export async function newInPage(cacheName: string, known: string): Promise<Snapshot<string> | undefined> {
  let request: Request | undefined;
  // The sandbox stores it in the background, and a short command is over sooner.
  for (let tries = 0; !request && tries < 100; tries++) {
    if (tries > 0) await new Promise((resolve) => setTimeout(resolve, 50));
    [request] = await (await caches.open(cacheName)).keys();
  }
  if (!request || request.url === known) return undefined;
  const blob = await (await caches.match(request, { cacheName }))?.blob();
  if (!blob) return undefined;
  const reader = new FileReader();
  await new Promise((onloadend) => Object.assign(reader, { onloadend }).readAsDataURL(blob));
  return { key: request.url, content: String(reader.result).split(",")[1] ?? "" };
}
