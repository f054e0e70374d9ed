import { abortable } from "../core/abort.ts";
import { SkilltabError } from "../core/errors.ts";
import type { Limits } from "../core/limits.ts";
import type { Model } from "../core/model.ts";
import { type ModelConfig, resolveModel } from "../models/index.ts";

interface Choice {
  config: ModelConfig;
  model?: Promise<Model>;
  users: number;
}

/** The agent's model: resolved on first use, and freed once it is replaced and its last turn has ended. */
export class ModelSlot {
  readonly #limits: Limits;
  #choice: Choice | undefined;

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  /** Never rejects. */
  async set(config: ModelConfig | undefined): Promise<void> {
    const old = this.#choice;
    if (config === old?.config) return;
    this.#choice = config && { config, users: 0 };
    if (old) await this.#freeIfUnused(old);
  }

  async use<T>(job: (model: Model) => Promise<T>, signal: AbortSignal): Promise<T> {
    const choice = this.#choice;
    if (!choice) throw new SkilltabError("no-model", "No model is set. Choose one, then try again.");
    choice.users++;
    try {
      choice.model ??= resolveModel(choice.config, this.#limits).catch((error) => {
        choice.model = undefined;
        throw error;
      });
      return await job(await abortable(choice.model, signal));
    } finally {
      choice.users--;
      void this.#freeIfUnused(choice);
    }
  }

  async #freeIfUnused(choice: Choice): Promise<void> {
    if (choice === this.#choice || choice.users > 0) return;
    await choice.model
      ?.then((model) => model.dispose())
      .catch((error) => console.warn("Skilltab could not free a model.", error));
  }
}
