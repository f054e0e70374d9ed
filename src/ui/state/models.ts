import { signal } from "@preact/signals";
import {
  type Agent,
  type LoadProgress,
  type LocalModel,
  type LocalModels,
  localModels,
  messageOf,
  PRESETS,
  type Preset,
  presetConfig,
} from "../../index.ts";
import type { ModelChoice, RemoteChoice, Settings } from "./settings.ts";

export interface Loading {
  model: LocalModel;
  progress?: LoadProgress;
  cancel(): void;
}

export function presetOf(id: string): Preset | undefined {
  return PRESETS.find((preset) => preset.id === id);
}

/** A key belongs to one provider at one URL. */
export function endpointOf({ preset, baseURL }: Pick<RemoteChoice, "preset" | "baseURL">): string {
  return `${preset} ${baseURL.trim().replace(/\/+$/, "")}`;
}

/** Which model answers. The agent is never given a local model that would download without a click. */
export class Models {
  readonly local = signal<LocalModels | undefined>();
  /** The model that the agent has. */
  readonly active = signal<ModelChoice | undefined>();
  readonly loading = signal<Loading | undefined>();
  readonly loadError = signal<string | undefined>();
  readonly #keys = new Map<string, string>();
  readonly #agent: Agent;
  readonly #settings: Settings;
  readonly #list: () => Promise<LocalModels>;

  constructor(agent: Agent, settings: Settings, list: () => Promise<LocalModels> = localModels) {
    this.#list = list;
    this.#agent = agent;
    this.#settings = settings;
    const { saved } = this;
    if (saved && "preset" in saved && (saved.apiKey || !saved.keyed)) this.#activate(saved);
  }

  get saved(): ModelChoice | undefined {
    const saved = this.#settings.get("model");
    return saved && ("local" in saved || presetOf(saved.preset)) ? saved : undefined;
  }

  /** The local model to offer first, if this device has any. */
  get suggested(): LocalModel | undefined {
    const { saved } = this;
    const models = this.local.value?.models ?? [];
    return (
      models.find(({ id }) => saved && "local" in saved && id === saved.local) ??
      models.find(({ cached }) => cached) ??
      models.find(({ recommended }) => recommended) ??
      models[0]
    );
  }

  get label(): string | undefined {
    if (this.loading.value) return this.loading.value.model.label;
    const active = this.active.value;
    if (!active || "preset" in active) return active?.model;
    return this.local.value?.models.find(({ id }) => id === active.local)?.label;
  }

  async discover(): Promise<void> {
    this.local.value = await this.#list().catch((error) => ({ models: [], reason: messageOf(error) }));
    const { saved, suggested } = this;
    if (this.active.value || this.loading.value || (saved && "preset" in saved) || !suggested?.cached) return;
    this.#activate({ local: suggested.id });
  }

  keyFor(endpoint: string): string {
    return this.#keys.get(endpoint) ?? "";
  }

  isRemembered(endpoint: string): boolean {
    const { saved } = this;
    return Boolean(saved && "preset" in saved && saved.apiKey && endpointOf(saved) === endpoint);
  }

  useRemote(choice: RemoteChoice, remember: boolean): void {
    this.loading.value?.cancel();
    this.loading.value = undefined;
    this.#activate(choice);
    const { apiKey, ...rest } = choice;
    this.#settings.set("model", { ...rest, keyed: Boolean(apiKey), ...(remember && { apiKey }) });
  }

  /** Takes the saved key off the disk. It stays in memory until the page closes. */
  forgetKey(): void {
    const { saved } = this;
    if (saved && "preset" in saved) this.#settings.set("model", { ...saved, apiKey: undefined });
  }

  /** Downloads the model if need be. After a failure or a cancel, the model before it is back. */
  async useLocal(model: LocalModel): Promise<boolean> {
    this.loading.value?.cancel();
    const controller = new AbortController();
    const { signal } = controller;
    const cancel = () => {
      controller.abort();
      this.#activate(this.active.value);
      this.loading.value = undefined;
    };
    this.loadError.value = undefined;
    this.loading.value = { model, cancel };
    try {
      this.#agent.setModel(model.config);
      await this.#agent.prepareModel({
        signal,
        onProgress: (progress) => {
          if (!signal.aborted) this.loading.value = { model, progress, cancel };
        },
      });
      signal.throwIfAborted();
    } catch (error) {
      if (signal.aborted) return false;
      this.loadError.value = messageOf(error);
      cancel();
      return false;
    }
    this.active.value = { local: model.id };
    this.#settings.set("model", this.active.value);
    this.loading.value = undefined;
    void this.discover();
    return true;
  }

  #activate(choice: ModelChoice | undefined): void {
    this.active.value = choice;
    if (choice && "preset" in choice) {
      this.#keys.set(endpointOf(choice), choice.apiKey ?? "");
      this.#agent.setModel(presetConfig(presetOf(choice.preset) as Preset, choice));
    } else {
      this.#agent.setModel(this.local.value?.models.find(({ id }) => id === choice?.local)?.config);
    }
  }
}
