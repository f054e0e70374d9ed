import { assetUrls, runtimeVersion } from "virtual:sandbox-assets";
import { fetchNamingCsp } from "../core/csp.ts";
import { messageOf, SkilltabError } from "../core/errors.ts";
import { SNAPSHOT_CACHE } from "./layout.ts";

/** Reads one of the sandbox's own files. */
export async function fetchAsset(name: keyof typeof assetUrls): Promise<Blob> {
  try {
    return await fetchNamingCsp(assetUrls[name]);
  } catch (error) {
    const message =
      error instanceof SkilltabError
        ? error.message
        : `The sandbox could not load ${assetUrls[name]} (${messageOf(error)}). Check the connection and try again.`;
    throw new SkilltabError("sandbox-unavailable", message, { cause: error });
  }
}

/** A snapshot remembers whether the browser had JSPI. */
const snapshotKey = (): string => `https://snapshot.invalid/${runtimeVersion}/${"Suspending" in WebAssembly}`;

/** The snapshot only saves time, so blocked or full storage is no error here. */
export async function loadSnapshot(): Promise<Blob | undefined> {
  try {
    return await (await caches.match(snapshotKey(), { cacheName: SNAPSHOT_CACHE }))?.blob();
  } catch {
    return undefined;
  }
}

export async function saveSnapshot(snapshot: Blob): Promise<void> {
  try {
    const response = new Response(snapshot);
    await caches.delete(SNAPSHOT_CACHE);
    await (await caches.open(SNAPSHOT_CACHE)).put(snapshotKey(), response);
  } catch (error) {
    console.info("Skilltab could not keep its Python snapshot, so the next visit starts slower.", error);
  }
}
