import type { Language } from "../strings/index.ts";

export type Theme = "auto" | "light" | "dark";

/** A remote model as it is stored: `apiKey` is there only if the user ticked "remember". */
export interface RemoteChoice {
  preset: string;
  baseURL: string;
  model: string;
  contextTokens?: number;
  apiKey?: string;
  /** It was used with a key, so it cannot start without one. */
  keyed?: boolean;
}

export type ModelChoice = RemoteChoice | { local: string };

export interface SettingValues {
  language: Language;
  theme: Theme;
  model: ModelChoice;
}

/** Where the host keeps preferences. Neither call throws. */
export interface Settings {
  get<K extends keyof SettingValues>(name: K): SettingValues[K] | undefined;
  set<K extends keyof SettingValues>(name: K, value: SettingValues[K]): void;
}
