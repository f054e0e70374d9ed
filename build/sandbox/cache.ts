import { createHash, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export function digest(...parts: (string | Uint8Array)[]): string {
  return parts.reduce((hash, part) => hash.update(part), createHash("sha256")).digest("hex");
}

/** The path of the file `name`, made by `make` unless it was made before under the same `key`. */
export async function cachedFile(
  key: string,
  name: string,
  make: () => Promise<string | Uint8Array>,
): Promise<string> {
  const path = join(ROOT, ".cache/sandbox", key.slice(0, 16), name);
  if (existsSync(path)) return path;
  const data = await make();
  await mkdir(dirname(path), { recursive: true });
  const draft = `${path}.${randomUUID()}`;
  await writeFile(draft, data);
  await rename(draft, path);
  return path;
}

/** The files under `dir` whose relative paths match, sorted. */
export async function readTree(dir: string, pattern: RegExp): Promise<[string, Buffer][]> {
  const names = (await readdir(dir, { recursive: true })).filter((name) => pattern.test(name)).sort();
  return Promise.all(
    names.map(async (name) => [name.replaceAll("\\", "/"), await readFile(join(dir, name))]),
  );
}
