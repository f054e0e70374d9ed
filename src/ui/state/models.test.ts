import { expect, onTestFinished, test, vi } from "vitest";
import type { Agent } from "../../index.ts";
import { Models } from "./models.ts";
import type { Settings } from "./settings.ts";

// Only the build makes this module.
vi.mock("virtual:sandbox-assets", () => ({}));

test("a model keeps its config object when the list is read again, and so stays loaded", async () => {
  vi.stubGlobal("navigator", { gpu: { requestAdapter: async () => ({ features: new Set() }) } });
  onTestFinished(() => void vi.unstubAllGlobals());
  const models = new Models({} as Agent, new Map() as unknown as Settings);
  await models.discover();
  const first = models.suggested?.config;
  await models.discover();
  expect(first).toMatchObject({ provider: "webllm" });
  expect(models.suggested?.config).toBe(first);
});
