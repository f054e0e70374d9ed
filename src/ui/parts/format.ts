import { formatBytes } from "../../index.ts";

export function formatDuration(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

/** Names come from models and skills, so `constructor` must find nothing. */
export function lookUp<T>(table: Record<string, T>, name: string): T | undefined {
  return Object.hasOwn(table, name) ? table[name] : undefined;
}

/** The name to save something under, from a title that may hold anything. */
export function fileNameOf(title: string, ending: string): string {
  return `${title.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "") || "conversation"}${ending}`;
}

/** For an estimate, whose tenths of a megabyte would mean nothing. */
export function roughBytes(bytes: number): string {
  return formatBytes(bytes).replace(/^\d{2,}\.\d/, (size) => Number(size).toFixed(0));
}
