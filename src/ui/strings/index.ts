import { en } from "./en.ts";
import { zh } from "./zh.ts";

export type Strings = typeof en;
export type Language = "en" | "zh-CN";

export const STRINGS: Record<Language, Strings> = { en, "zh-CN": zh };

/** The first of the wished-for language tags that we speak. */
export function languageOf(tags: readonly string[]): Language {
  return tags.find((tag) => /^(en|zh)\b/i.test(tag))?.startsWith("zh") ? "zh-CN" : "en";
}
