import { afterEach, expect, test, vi } from "vitest";
import { listen } from "../../tests/support/site.ts";
import { fetchOrGiveUp } from "./stall.ts";

afterEach(() => void vi.useRealTimers());

test("a download may be slow, but fails after a minute of silence", async () => {
  let send = (_: string) => {};
  const server = await listen(({ url }, response) => {
    if (url === "/mute") return;
    response.writeHead(200, { etag: "1" }).flushHeaders();
    send = (text) => response.write(text);
  });
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });

  const response = await fetchOrGiveUp(server.url);
  expect([response.url, response.headers.get("etag")]).toEqual([server.url, "1"]);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (const text of "abc") {
    await vi.advanceTimersByTimeAsync(40_000);
    send(text);
    expect((await reader.read()).value).toBe(text);
  }
  const outcomes = Promise.allSettled([reader.read(), fetchOrGiveUp(`${server.url}mute`)]);
  await vi.advanceTimersByTimeAsync(60_000);
  expect(await outcomes).toMatchObject(
    Array(2).fill({ reason: { message: "Nothing arrived for a minute" } }),
  );
  await server.close();
});
