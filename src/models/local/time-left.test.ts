import { expect, onTestFinished, test, vi } from "vitest";
import { withTimeLeft } from "./time-left.ts";

test("estimates a resumed download from its speed since it resumed", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const left: (number | undefined)[] = [];
  const report = withTimeLeft(({ secondsLeft }) => left.push(secondsLeft));
  report({ phase: "download", fraction: 0.1 });
  for (const fraction of [0.5, 0.5, 0.625, 1]) {
    report({ phase: "download", fraction });
    vi.advanceTimersByTime(5000);
  }
  report({ phase: "load", fraction: 0.5 });
  expect(left).toEqual([undefined, undefined, undefined, 30, 0, undefined]);
});
