import { type CacheManager, type LoadModelParams, Wllama } from "@wllama/wllama";
import wasmUrl from "@wllama/wllama/esm/wasm/wllama.wasm?url";
import compatScriptUrl from "@wllama/wllama-compat/wasm/wllama.js?url";
import compatWasmUrl from "@wllama/wllama-compat/wasm/wllama.wasm?url";
import { messageOf } from "../../core/errors.ts";
import { crashError } from "../local/engine.ts";

const absolute = (url: string) => new URL(url, import.meta.url).href;
const ignore = () => {};

export interface Llama {
  wllama: Wllama;
  /** Adds what llama.cpp logged to a failure: wllama's own error for a refused request says nothing of it. */
  explained<T>(work: Promise<T>): Promise<T>;
}

/**
 * Loads a file into a wllama of its own, which lasts until `life` is aborted and aborts it if its worker fails.
 * A failed load throws what llama.cpp logged.
 */
export async function openWllama(file: Blob, params: LoadModelParams, life: AbortController): Promise<Llama> {
  life.signal.throwIfAborted();
  const logged: string[] = [];
  const error = (entry: unknown) => {
    // The worker's error event goes to the log alone, and its calls would wait for ever.
    if (entry instanceof Event)
      life.abort(crashError((entry as ErrorEvent).message || "its worker did not start"));
    else if (entry && logged.length < 2) logged.push(messageOf(entry).trim());
  };
  // A message's later lines have no level, and a template's error ends with its cause.
  const log = (line: unknown) => String(line).startsWith("Error: ") && error(line);
  const wllama = new Wllama(
    { default: absolute(wasmUrl) },
    // We hand it files, and its own store refuses to start where a browser has no OPFS.
    { logger: { debug: ignore, log, warn: ignore, error }, cacheManager: {} as CacheManager },
  );
  // For a browser without JSPI or Memory64. By default these come from a CDN.
  wllama.setCompat({ worker: absolute(compatScriptUrl), wasm: absolute(compatWasmUrl) }, "firefox_safari");
  life.signal.addEventListener("abort", () => wllama.exit());
  const failure = await wllama.loadModel([file], params).then(
    // A model that llama.cpp refuses resolves too.
    () => (wllama.getModelMetadata().hparams.nVocab ? undefined : "llama.cpp refused it"),
    messageOf,
  );
  const explained: Llama["explained"] = (work) => {
    logged.length = 0;
    return work.catch((cause) => Promise.reject(new Error([...logged, messageOf(cause)].join("; "))));
  };
  if (failure === undefined && !life.signal.aborted) return { wllama, explained };
  await wllama.exit();
  life.signal.throwIfAborted();
  throw new Error(logged.join("; ") || failure);
}
