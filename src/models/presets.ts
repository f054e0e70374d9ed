import type { RemoteModelConfig } from "./config.ts";

export interface Preset {
  id: string;
  label: string;
  provider: RemoteModelConfig["provider"];
  /** Empty where the user must give one. */
  baseURL: string;
  needsKey: boolean;
  hint: string;
  /** The window assumed for its models. */
  contextTokens: number;
}

export const PRESETS: readonly Preset[] = [
  {
    id: "openai",
    label: "OpenAI",
    provider: "openai-compatible",
    baseURL: "https://api.openai.com/v1",
    needsKey: true,
    hint: "Create a key at platform.openai.com/api-keys.",
    contextTokens: 128_000,
  },
  {
    id: "anthropic",
    label: "Anthropic",
    provider: "anthropic",
    baseURL: "https://api.anthropic.com/v1",
    needsKey: true,
    hint: "Create a key at console.anthropic.com.",
    contextTokens: 200_000,
  },
  {
    id: "google",
    label: "Google",
    provider: "google",
    baseURL: "https://generativelanguage.googleapis.com/v1beta",
    needsKey: true,
    hint: "Create a key at aistudio.google.com/apikey.",
    contextTokens: 1_000_000,
  },
  {
    id: "openrouter",
    label: "OpenRouter",
    provider: "openai-compatible",
    baseURL: "https://openrouter.ai/api/v1",
    needsKey: true,
    hint: "Create a key at openrouter.ai/keys.",
    contextTokens: 128_000,
  },
  {
    id: "deepseek",
    label: "DeepSeek",
    provider: "openai-compatible",
    baseURL: "https://api.deepseek.com/v1",
    needsKey: true,
    hint: "Create a key at platform.deepseek.com.",
    contextTokens: 128_000,
  },
  {
    id: "azure",
    label: "Azure OpenAI",
    provider: "openai-compatible",
    baseURL: "",
    needsKey: true,
    hint: "The URL is your resource's endpoint, such as https://NAME.openai.azure.com. The model is your deployment's name.",
    contextTokens: 128_000,
  },
  {
    id: "ollama",
    label: "Ollama",
    provider: "openai-compatible",
    baseURL: "http://localhost:11434/v1",
    needsKey: false,
    hint: "Start Ollama with OLLAMA_ORIGINS set to this page's origin.",
    contextTokens: 4096,
  },
  {
    id: "lmstudio",
    label: "LM Studio",
    provider: "openai-compatible",
    baseURL: "http://localhost:1234/v1",
    needsKey: false,
    hint: "In LM Studio, start the server and turn on Enable CORS in its settings.",
    contextTokens: 4096,
  },
  {
    id: "custom",
    label: "Other OpenAI-compatible server",
    provider: "openai-compatible",
    baseURL: "",
    needsKey: false,
    hint: "The URL is what comes before /chat/completions. The server must allow this page's origin (CORS).",
    contextTokens: 32_768,
  },
];

/** Turns a picker's fields into a config. Fields left empty take the preset's values. */
export function presetConfig(
  preset: Preset,
  fields: { model?: string; apiKey?: string; baseURL?: string; contextTokens?: number },
): RemoteModelConfig {
  return {
    provider: preset.provider,
    model: fields.model?.trim() ?? "",
    baseURL: fields.baseURL?.trim() || preset.baseURL,
    apiKey: fields.apiKey?.trim() || undefined,
    contextTokens: fields.contextTokens || preset.contextTokens,
  };
}
