import type { Mcp } from "../../index.ts";
import type { Settings } from "./settings.ts";

/** Gives the agent the keys that the user asked to be remembered, and follows them as tokens are refreshed. */
export function rememberMcpKeys(mcp: Mcp, settings: Settings, until: AbortSignal): void {
  const names = () => new Set(mcp.list().flatMap(({ name, isGiven }) => (isGiven ? [] : name)));
  for (const [name, keys] of Object.entries(settings.get("mcpKeys") ?? {})) {
    if (names().has(name)) mcp.setKeys(name, keys);
  }
  const live = () => new Map(Array.from(names(), (name) => [name, JSON.stringify(mcp.keys(name))]));
  let seen = live();
  const stop = mcp.onChange(() => {
    const [before, now] = [seen, live()];
    seen = now;
    // Only what changed here: another tab may have remembered a key that this one never had.
    for (const name of Object.keys(settings.get("mcpKeys") ?? {})) {
      if (before.has(name) && before.get(name) !== now.get(name))
        setRemembered(mcp, settings, name, now.has(name));
    }
  });
  until.addEventListener("abort", stop);
}

export function setRemembered(mcp: Mcp, settings: Settings, name: string, remember: boolean): void {
  const { [name]: _, ...others } = settings.get("mcpKeys") ?? {};
  settings.set("mcpKeys", remember ? { ...others, [name]: mcp.keys(name) } : others);
}
