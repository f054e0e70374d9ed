import type { Mcp } from "../../index.ts";
import type { Settings } from "./settings.ts";

/** Gives the agent the keys that the user asked to be remembered, and follows them as tokens are refreshed. */
export function rememberMcpKeys(mcp: Mcp, settings: Settings, until: AbortSignal): void {
  const names = () => new Set(mcp.list().flatMap(({ name, isGiven }) => (isGiven ? [] : name)));
  for (const [name, keys] of Object.entries(settings.get("mcpKeys") ?? {})) {
    if (names().has(name)) mcp.setKeys(name, keys);
  }
  const stop = mcp.onChange(() => {
    const before = settings.get("mcpKeys") ?? {};
    const kept = Object.keys(before).filter((name) => names().has(name));
    const now = Object.fromEntries(kept.map((name) => [name, mcp.keys(name)]));
    if (JSON.stringify(now) !== JSON.stringify(before)) settings.set("mcpKeys", now);
  });
  until.addEventListener("abort", stop);
}

export function setRemembered(mcp: Mcp, settings: Settings, name: string, remember: boolean): void {
  const { [name]: _, ...others } = settings.get("mcpKeys") ?? {};
  settings.set("mcpKeys", remember ? { ...others, [name]: mcp.keys(name) } : others);
}
