import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { WorkerPool } from "./pool.ts";
import type { ToFrame } from "./protocol.ts";

/** A frame whose workers answer at once, until they or it are killed. */
const frame = vi.hoisted(() => ({ isAlive: true, workersAreAlive: true }));

vi.mock("./runtime-files.ts", () => ({
  fetchAsset: async () => new Blob(),
  loadSnapshot: async () => new Blob(),
}));
vi.mock("./frame.ts", () => ({
  async openFrame() {
    const port = {
      onmessage(_: unknown) {},
      postMessage({ type }: ToFrame, [worker]: MessagePort[]) {
        if (frame.isAlive && type === "ping") port.onmessage({ data: { type: "pong" } });
        if (type !== "spawn") return;
        const answer = () => frame.workersAreAlive && worker.postMessage({ type: "ready" });
        worker.onmessage = ({ data }) => data.type === "ping" && answer();
        answer();
      },
    };
    return { port, remove() {} };
  },
}));

const open = () => WorkerPool.open(undefined, async () => new Blob());

beforeEach(() => {
  Object.assign(frame, { isAlive: true, workersAreAlive: true });
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "setInterval", "clearInterval"] });
});
afterEach(() => void vi.useRealTimers());

test("a spare whose frame died while it waited is not handed out as ready", async () => {
  const pool = await open();
  expect((await pool.take()).failure).toBeUndefined();
  await vi.advanceTimersByTimeAsync(1000);
  expect((await pool.take()).failure).toBeUndefined();
  Object.assign(frame, { isAlive: false, workersAreAlive: false });
  const taking = pool.take();
  await vi.advanceTimersByTimeAsync(10_000);
  expect([(await taking).failure, pool.dead]).toEqual([expect.stringContaining("crashed"), true]);
});

test("a worker that dies as it boots ends the wait after a minute", async () => {
  frame.workersAreAlive = false;
  const pool = await open();
  const taking = pool.take();
  await vi.advanceTimersByTimeAsync(60_000);
  expect([(await taking).failure, pool.dead]).toEqual([expect.stringContaining("did not start"), true]);
});
