import { type Signal, signal } from "@preact/signals";
import type { Settings, SettingValues } from "./settings.ts";

const REMEMBERED = 200;

/** Which commands' changes are taken back, and the id that reverses each. It outlasts a reload, so Redo does too. */
export class Undone {
  readonly #changes: Signal<SettingValues["undone"]>;
  readonly #settings: Settings;
  #busy = false;

  constructor(settings: Settings) {
    this.#settings = settings;
    this.#changes = signal(settings.get("undone") ?? {});
  }

  has(changeId: string): boolean {
    return this.#changes.value[changeId]?.undone === true;
  }

  async toggle(changeId: string, reverse: (id: string) => Promise<string>): Promise<void> {
    if (this.#busy) return;
    this.#busy = true;
    const next = await reverse(this.#changes.value[changeId]?.next ?? changeId).finally(
      () => (this.#busy = false),
    );
    const all = { ...this.#settings.get("undone"), [changeId]: { next, undone: !this.has(changeId) } };
    this.#changes.value = Object.fromEntries(Object.entries(all).slice(-REMEMBERED));
    this.#settings.set("undone", this.#changes.value);
  }
}
