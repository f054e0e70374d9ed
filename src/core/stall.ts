/** A killed worker and a dead connection raise no event: only their silence shows them. */
import { during } from "./abort.ts";
import { LONGEST_TIMER_MS } from "./limits.ts";

const DOWNLOAD_SILENCE_MS = 60_000;
const STALLED = "Nothing arrived for a minute";

/** Calls `onSilence` if `work` takes longer than `ms`. */
export function watched<T>(work: Promise<T>, ms: number, onSilence: () => void): Promise<T> {
  const timer = setTimeout(onSilence, Math.min(ms, LONGEST_TIMER_MS));
  return work.finally(() => clearTimeout(timer));
}

/** `fetch` for a download. It fails as a broken connection does, once nothing has arrived for a minute. */
export async function fetchOrGiveUp(url: string | URL, init: RequestInit = {}): Promise<Response> {
  const stalled = new AbortController();
  const watch = <T>(step: Promise<T>) =>
    watched(step, DOWNLOAD_SILENCE_MS, () => stalled.abort(new TypeError(STALLED)));
  const signal = during(stalled.signal, init.signal);
  const response = await watch(fetch(url, { ...init, signal }));
  const reader = [200, 206].includes(response.status) && response.body?.getReader();
  if (!reader) return response;
  const body = new ReadableStream<Uint8Array>({
    async pull(chunks) {
      const { done, value } = await watch(reader.read());
      if (done) chunks.close();
      else chunks.enqueue(value);
    },
    cancel: (reason) => reader.cancel(reason),
  });
  return Object.defineProperty(new Response(body, response), "url", { value: response.url });
}

/** The same for a file that start-up waits for. Unlike `fetch`, this hears of progress without handling the bytes. */
export function blobOrGiveUp(url: string): Promise<Blob> {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    let timer: ReturnType<typeof setTimeout> | undefined;
    request.onloadstart = request.onprogress = () => {
      clearTimeout(timer);
      timer = setTimeout(() => request.abort(), DOWNLOAD_SILENCE_MS);
    };
    request.onabort = () => reject(new TypeError(STALLED));
    request.onloadend = () => {
      clearTimeout(timer);
      if (request.status === 200 && request.response) resolve(request.response);
      else reject(new TypeError(request.status > 200 ? `HTTP ${request.status}` : "The connection failed"));
    };
    request.open("GET", url);
    request.responseType = "blob";
    request.send();
  });
}
