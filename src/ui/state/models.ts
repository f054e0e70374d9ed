import { signal } from "@preact/signals";
import {
  type Agent,
  deleteLocalModel,
  downloadState,
  ggufModels,
  type LoadProgress,
  type LocalModel,
  type LocalModelConfig,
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

/** A file on the user's disk, which is read in place and never stored. */
export function isFile({ config }: LocalModel): boolean {
  return config.provider === "gguf" && config.source instanceof Blob;
}

/** WebLLM's models come first. `reason` says why there are none of those. */
async function usualModels(): Promise<LocalModels> {
  const [{ models, reason }, gguf] = await Promise.all([localModels(), ggufModels()]);
  return {
    reason,
    models: [
      ...models,
      ...gguf.map((model) => ({ ...model, recommended: model.recommended && models.length === 0 })),
    ],
  };
}

/** `source` is a GGUF file, its URL or a WebLLM id. */
export async function describeLocal(source: string | File): Promise<LocalModel> {
  const isId = typeof source === "string" && !/^https?:/i.test(source);
  const config: LocalModelConfig = isId
    ? { provider: "webllm", model: source }
    : { provider: "gguf", source };
  const { cached, downloadBytes = 0 } = await downloadState(config);
  const id = typeof source !== "string" ? `file:${source.name}` : isId ? source : new URL(source).href;
  const label = id.replace(/[?#].*/, "").replace(/.*[/:]|\.gguf$/gi, "");
  return { id, label, config, cached, downloadBytes, hint: "", memoryBytes: 0, recommended: false };
}

/** Which model answers. The agent is never given a local model that would download without a click. */
export class Models {
  readonly local = signal<LocalModels | undefined>();
  /** The model that the agent has. */
  readonly active = signal<ModelChoice | undefined>();
  /** The host page has set the agent's model, and the user cannot change it. */
  readonly locked = signal(false);
  readonly loading = signal<Loading | undefined>();
  readonly loadError = signal<string | undefined>();
  /** The host has chosen which local models there are. */
  readonly isFixed: boolean;
  /** Those that the user named or opened. */
  #added: LocalModel[] = [];
  /** Whether skills are ranked by meaning too. */
  readonly embeds = signal(false);
  readonly #keys = new Map<string, string>();
  readonly #agent: Agent;
  readonly #settings: Settings;
  readonly #list: () => Promise<LocalModels>;

  constructor(agent: Agent, settings: Settings, list?: () => Promise<LocalModels>) {
    this.#list = list ?? usualModels;
    this.isFixed = list !== undefined;
    this.#agent = agent;
    this.#settings = settings;
    this.embeds.value = Boolean(settings.get("embeddings"));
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
    const { models, reason }: LocalModels = await this.#list().catch((error) => ({
      models: [],
      reason: messageOf(error),
    }));
    const isListed = (id: string) => models.some((model) => model.id === id);
    const last = this.saved;
    // No list knows a WebLLM id of the user's own.
    if (last && "local" in last && last.ownId && !this.isFixed && this.#added.length === 0)
      this.#added = await describeLocal(last.local).then(
        (model) => [model],
        () => [],
      );
    // The agent loads a model anew when it is given another config object.
    const known = new Map(this.isFixed ? [] : this.local.value?.models.map(({ id, config }) => [id, config]));
    const listed = models.map((model) => ({ ...model, config: known.get(model.id) ?? model.config }));
    this.local.value = { reason, models: [...listed, ...this.#added.filter(({ id }) => !isListed(id))] };
    const { saved, suggested } = this;
    if (this.active.value || this.loading.value || (saved && "preset" in saved) || !suggested?.cached) return;
    this.#activate({ local: suggested.id });
  }

  /** Lists a model, and finds its size. Nothing is downloaded. */
  async add(source: string | File): Promise<LocalModel> {
    const model = await describeLocal(source);
    this.#added = [...this.#added.filter(({ id }) => id !== model.id), model];
    await this.discover();
    return model;
  }

  /** Deletes its files. It is no longer the agent's, which would download it again unasked. */
  async remove({ id, config }: LocalModel): Promise<void> {
    const active = this.active.value;
    if (active && "local" in active && active.local === id) this.#activate(undefined);
    await deleteLocalModel(config);
    this.#setCached(id, false);
    this.loadError.value = undefined;
    await this.discover();
  }

  #setCached(id: string, cached: boolean): void {
    this.#added = this.#added.map((model) => (model.id === id ? { ...model, cached } : model));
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
    this.#setCached(model.id, true);
    const ownId = model.config.provider === "webllm" && this.#added.some(({ id }) => id === model.id);
    this.active.value = { local: model.id, ...(ownId && { ownId }) };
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
