import type { Settings, SettingValues } from "./settings.ts";

/** Settings in localStorage, or in memory without a `prefix` and where the browser blocks it. */
export function localSettings(prefix?: string): Settings {
  const memory: Partial<SettingValues> = {};
  return {
    get(name) {
      try {
        if (prefix) memory[name] ??= JSON.parse(localStorage.getItem(prefix + name) ?? "null") ?? undefined;
      } catch {
        // Blocked or damaged: the default applies.
      }
      return memory[name];
    },
    set(name, value) {
      memory[name] = value;
      try {
        if (prefix) localStorage.setItem(prefix + name, JSON.stringify(value));
      } catch {
        // What blocks this blocks the agent's store too, and the app already says so.
      }
    },
  };
}
