import { effect, type Signal, signal } from "@preact/signals";
import type { Agent } from "../../index.ts";
import type { Library } from "./library.ts";
import type { Settings, SettingValues } from "./settings.ts";

/** Skills' environment variables. They are kept by id, so that another skill of the same name never gets them. */
export class Secrets {
  readonly values: Signal<SettingValues["secrets"]>;
  readonly dispose: () => void;
  readonly #settings: Settings;

  constructor(agent: Agent, library: Library, settings: Settings) {
    this.#settings = settings;
    this.values = signal(settings.get("secrets") ?? {});
    let given = false;
    this.dispose = effect(() => {
      const values = this.values.value;
      // Until the user sets one, those that the agent was created with stand.
      given ||= Object.keys(values).length > 0;
      if (!given) return;
      const named = library.skills.value.flatMap(({ id, name }) => (values[id] ? [[name, values[id]]] : []));
      agent.configure({ secrets: Object.fromEntries(named) });
    });
  }

  isRemembered(skillId: string, variable: string): boolean {
    return this.#settings.get("secrets")?.[skillId]?.[variable] !== undefined;
  }

  /** Without a value, removes it. */
  set(skillId: string, variable: string, value?: string, remember = false): void {
    const changed = (all: SettingValues["secrets"], to?: string) => {
      const { [variable]: _, ...others } = all[skillId] ?? {};
      return { ...all, [skillId]: to === undefined ? others : { ...others, [variable]: to } };
    };
    this.#settings.set("secrets", changed(this.#settings.get("secrets") ?? {}, remember ? value : undefined));
    this.values.value = changed(this.values.value, value);
  }

  forget(skillId: string): void {
    for (const variable of Object.keys(this.values.value[skillId] ?? {})) this.set(skillId, variable);
  }
}
