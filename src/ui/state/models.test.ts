import { expect, test, vi } from "vitest";
import type { Agent, LocalModel, ModelConfig, PrepareOptions } from "../../index.ts";
import { Models } from "./models.ts";
import type { Settings } from "./settings.ts";

const small = vi.hoisted(
  () =>
    ({
      id: "small",
      config: { provider: "webllm", model: "small" },
      cached: false,
      recommended: true,
    }) as LocalModel,
);
vi.mock("../../runtime/create-agent.ts", () => ({}));
vi.mock("../../models/webllm/catalogue.ts", () => ({ suitableModels: async () => ({ models: [small] }) }));

function setUp(prepareModel: (options: PrepareOptions) => Promise<void>, saved?: object) {
  const given: (ModelConfig | undefined)[] = [];
  const agent = { setModel: (config) => void given.push(config), prepareModel } as Agent;
  const values = new Map([["model", saved]]);
  const models = new Models(agent, values as unknown as Settings);
  return { models, given };
}

const remote = { preset: "custom", baseURL: "http://127.0.0.1/v1", model: "m" };

test("a saved local model that left the cache is not used until it is asked for again", async () => {
  const { models, given } = setUp(async () => {}, { local: "small" });
  await models.discover();
  expect(given).toEqual([]);
  expect(await models.useLocal(small)).toBe(true);
  expect(given).toEqual([{ provider: "webllm", model: "small" }]);
});

test("a failed download brings the earlier model back, and says why", async () => {
  const { models, given } = setUp(() => Promise.reject(new Error("No room.")), remote);
  expect(await models.useLocal(small)).toBe(false);
  expect(models.loadError.value).toBe("No room.");
  expect(given.at(-1)).toMatchObject({ model: "m" });
});

test("a download shows its progress, and cancelling it is no error", async () => {
  const { models, given } = setUp(({ signal, onProgress }) => {
    onProgress?.({ phase: "download", fraction: 0.5 });
    return new Promise((_resolve, reject) => signal?.addEventListener("abort", reject));
  });
  const used = models.useLocal(small);
  expect(models.loading.value?.progress?.fraction).toBe(0.5);
  models.loading.value?.cancel();
  expect(await used).toBe(false);
  expect([models.loading.value, models.loadError.value, given.at(-1)]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
});
