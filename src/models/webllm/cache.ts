import { messageOf } from "../../core/errors.ts";
import { downloadError } from "../local/engine.ts";

/** Where a model's files come from, as WebLLM's model records name it. */
export interface ModelFiles {
  model: string;
  model_lib: string;
}

interface Manifest {
  records: { dataPath: string; nbytes: number }[];
}

const MANIFEST = "tensor-cache.json";
const CACHES = ["webllm/config", "webllm/wasm", "webllm/model"];

function folderOf({ model }: ModelFiles): string {
  const folder = model.replace(/\/?$/, "/");
  return /\/resolve\/.+\//.test(folder) ? folder : `${folder}resolve/main/`;
}

/** WebLLM's own `hasModelInCache` looks at the weights alone, and needs the whole engine loaded. */
export async function isCached(files: ModelFiles): Promise<boolean> {
  const folder = folderOf(files);
  const find = (path: string) => caches.match(new URL(path, folder));
  try {
    const manifest: Manifest | undefined = await (await find(MANIFEST))?.json();
    if (!manifest) return false;
    // WebLLM never stores a library whose address says "localhost".
    const library = files.model_lib.includes("localhost") ? [] : [files.model_lib];
    const paths = ["mlc-chat-config.json", ...library, ...manifest.records.map(({ dataPath }) => dataPath)];
    const tokenizer = (await find("tokenizer.json")) ?? (await find("tokenizer.model"));
    return [tokenizer, ...(await Promise.all(paths.map(find)))].every(Boolean);
  } catch {
    // Storage is blocked or the manifest is damaged: either way it takes a download.
    return false;
  }
}

/** The size of the weights, from their manifest. The tokenizer and the library come on top. */
export async function weightsSize(files: ModelFiles, signal?: AbortSignal): Promise<number> {
  const url = new URL(MANIFEST, folderOf(files));
  try {
    const response = (await caches.match(url)) ?? (await fetch(url, { signal }));
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    const { records }: Manifest = await response.json();
    return records.reduce((sum, { nbytes }) => sum + nbytes, 0);
  } catch (error) {
    signal?.throwIfAborted();
    throw downloadError(url.origin + url.pathname, messageOf(error));
  }
}

/** Unlike WebLLM's own deletion, this does not depend on a readable manifest. */
export async function evict(files: ModelFiles): Promise<void> {
  const folder = folderOf(files);
  for (const name of CACHES) {
    const cache = await caches.open(name);
    const entries = (await cache.keys()).filter(
      ({ url }) => url.startsWith(folder) || url === files.model_lib,
    );
    await Promise.all(entries.map((entry) => cache.delete(entry)));
  }
}
