import type { ComponentType } from "preact";
import type { IconName } from "../parts/icon.tsx";
import { lazy } from "../parts/lazy.tsx";
import type { Language } from "../strings/index.ts";

export interface Page {
  id: string;
  /** `main` is listed in the sidebar and replaces the chat, `panel` is a tab beside it, `settings` a tab of Settings. */
  place: "main" | "panel" | "settings";
  icon: IconName;
  title: Record<Language, string>;
  View: ComponentType;
}

function page(
  place: Page["place"],
  id: string,
  icon: IconName,
  [en, zh]: [string, string],
  load: () => Promise<ComponentType>,
): Page {
  return { id, place, icon, title: { en, "zh-CN": zh }, View: lazy(load) };
}

/** A page's code, strings (`defineStrings`) and CSS (`useStyles`) load when it is first shown. */
// biome-ignore format: one line for each page.
export const PAGES: readonly Page[] = [
  page("panel", "skills", "book", ["Skills", "技能"], async () => (await import("../library/skill-list.tsx")).SkillList),
  page("panel", "files", "folder", ["Files", "文件"], async () => (await import("../panels/files.tsx")).FileList),
  page("panel", "trace", "trace", ["Trace", "过程"], async () => (await import("../trace/trace.tsx")).Trace),
  page("main", "studio", "pencil", ["Studio", "工作室"], async () => (await import("../studio/studio.tsx")).StudioPage),
  page("main", "workflows", "flow", ["Workflows", "工作流"], async () => (await import("../flows/flows.tsx")).FlowsPage),
  page("settings", "general", "theme", ["General", "通用"], async () => (await import("../settings/general.tsx")).General),
  page("settings", "permissions", "shield", ["Permissions", "权限"], async () => (await import("../settings/permissions.tsx")).Permissions),
  page("settings", "mcp", "plug", ["MCP servers", "MCP 服务器"], async () => (await import("../servers/servers.tsx")).Servers),
  page("settings", "storage", "box", ["Storage", "存储"], async () => (await import("../settings/storage.tsx")).Storage),
  page("settings", "network", "globe", ["Network", "网络"], async () => (await import("../settings/network.tsx")).Network),
];
