import { effect } from "@preact/signals";
import { h } from "preact";
import type { Page } from "../../ui/pages/table.ts";
import { lazy } from "../../ui/parts/lazy.tsx";
import type { Ui } from "../../ui/state/ui.ts";
import { enginesOf } from "./engine.ts";
import { followSkillChanges, startSiteModel } from "./site.ts";
import { SiteCache } from "./site-cache.ts";

/** Long enough for Python to boot from the files that have just arrived. */
const SETTLE_MS = 2000;

const UPDATE = {
  en: {
    ready: "A new version is ready.",
    apply: "Reload",
    blocked: "Close Skilltab's other tabs first: they still run this version.",
    stuck: "The browser has not switched yet. Close this tab and open Skilltab again to get the new version.",
  },
  "zh-CN": {
    ready: "新版本已就绪。",
    apply: "重新加载",
    blocked: "请先关闭 Skilltab 的其他标签页，它们仍在运行当前版本。",
    stuck: "浏览器尚未切换。请关闭这个标签页，再重新打开 Skilltab，即可使用新版本。",
  },
};

const cache = new SiteCache();
const Readiness = lazy(async () => (await import("./screen.tsx")).Readiness);

export const OFFLINE_PAGE: Page = {
  id: "offline",
  place: "settings",
  icon: "download",
  title: { en: "Offline", "zh-CN": "离线" },
  View: () => h(Readiness, { cache }),
};

function offerUpdate(ui: Ui, cause: "ready" | "blocked" | "stuck"): void {
  const strings = UPDATE[ui.language.peek()];
  const run = async () => {
    const obstacle = await cache.applyUpdate();
    if (obstacle) offerUpdate(ui, obstacle);
  };
  ui.notices.show({
    tone: "success",
    text: strings[cause],
    action: { label: strings.apply, run },
    stays: true,
  });
}

/** On a first visit, caching waits until it takes nothing from the first result. */
async function keepSite(ui: Ui): Promise<void> {
  if (!navigator.serviceWorker.controller) {
    await ui.agent.ready;
    do await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
    while (ui.busy);
  }
  cache.update.subscribe((worker) => worker && offerUpdate(ui, "ready"));
  // An engine that loaded before the worker was there has not passed through it.
  effect(() => {
    const engines = enginesOf(ui.models);
    cache
      .files()
      .then((files) => cache.fetch(files.filter(({ part, cached }) => engines.includes(part) && !cached)))
      .catch((error) => console.info("Skilltab could not save itself for offline use.", error));
  });
}

export function startOffline(ui: Ui): void {
  followSkillChanges(ui);
  void startSiteModel(ui);
  if (cache.isPossible) void keepSite(ui);
}
