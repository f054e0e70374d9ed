import type { McpKeys, SandboxSettings, WorkflowInfo } from "../../index.ts";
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

export type ModelChoice = RemoteChoice | { local: string; ownId?: boolean };

export type NetworkSettings = Partial<Record<Exclude<keyof SandboxSettings, "frame">, string>>;

export interface SettingValues {
  language: Language;
  theme: Theme;
  model: ModelChoice;
  undone: Record<string, { undone: boolean; next: string }>;
  /** By a skill's id: only those that the user ticked "remember" for. */
  secrets: Record<string, Record<string, string>>;
  /** The URL of the embedding model, for the host to give to `createAgent`. */
  embeddings: string;
  /** By an MCP server's name: only for those that the user ticked "remember" for. */
  mcpKeys: Record<string, McpKeys>;
  network: NetworkSettings;
  /** The id of the draft that is open in the studio. */
  draft: string | undefined;
  /** What is written in a conversation's message box, by its id. */
  [unsent: `unsent:${string}`]: string | undefined;
  /** Workflows that were edited and not saved. */
  unsavedFlows: { text: string; stored?: WorkflowInfo }[];
  /** By a skill's id, the digest of the version whose packages are on this device. */
  packagesKept: Record<string, string>;
  /** The browser has been asked once to keep the data. */
  askedToPersist: boolean;
}

/** Where the host keeps preferences. Neither call throws. */
export interface Settings {
  get<K extends keyof SettingValues>(name: K): SettingValues[K] | undefined;
  set<K extends keyof SettingValues>(name: K, value: SettingValues[K]): void;
}
