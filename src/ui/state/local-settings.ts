import type { Settings, SettingValues } from "./settings.ts";

/** Settings in localStorage, or in memory without a `prefix` and where the browser refuses them. */
export function localSettings(prefix?: string): Settings {
  const unstored = new Map<keyof SettingValues, unknown>();
  return {
    get(name) {
      if (!prefix || unstored.has(name)) return unstored.get(name) as never;
      try {
        // Read each time, since another tab may have changed it.
        return JSON.parse(localStorage.getItem(prefix + name) ?? "null") ?? undefined;
      } catch {
        return undefined;
      }
    },
    set(name, value) {
      unstored.set(name, value);
      if (!prefix) return;
      try {
        if (value === undefined) localStorage.removeItem(prefix + name);
        else localStorage.setItem(prefix + name, JSON.stringify(value));
        unstored.delete(name);
      } catch {
        // What blocks this blocks the agent's store too, and the app already says so.
      }
    },
  };
}
