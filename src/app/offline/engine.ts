import type { LocalModel } from "../../index.ts";
import type { Models } from "../../ui/state/models.ts";
import type { Part } from "./release.ts";

/** The model that would answer with no network: the one in use, else the one to offer. */
export function offlineModel(models: Models): LocalModel | undefined {
  const active = models.active.value;
  const inUse = models.local.value?.models.find(
    ({ id }) => active && "local" in active && id === active.local,
  );
  return inUse ?? models.suggested;
}

/** The engines that downloaded models need. */
export function enginesOf(models: Models): Part[] {
  const model = offlineModel(models);
  return [
    ...(model?.cached ? [model.config.provider] : []),
    ...(models.embeds.value ? ["gguf" as const] : []),
  ];
}
