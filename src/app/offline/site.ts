/** What `skilltab pack` and `skilltab serve` tell the app. */
import { type AgentOptions, localModels } from "../../index.ts";
import type { Ui, UiOptions } from "../../ui/state/ui.ts";
import type { SiteConfig } from "./release.ts";

export const site: SiteConfig = JSON.parse(document.getElementById("site")?.textContent ?? "{}");

export const siteSkills = { hosted: new URL("skills/", document.baseURI) };

/** A packed site's list of packages stands in for Pyodide's too, whose files are on a CDN. */
export const siteSandbox: AgentOptions["sandbox"] = site.packed && {
  pypiIndex: false,
  npmRegistry: false,
  pyodideLockFile: "packages/index.json",
};

const packedModels = site.packed?.models;

export const siteModels: UiOptions["localModels"] =
  packedModels &&
  (async () =>
    packedModels.length > 0
      ? localModels(packedModels)
      : { models: [], reason: "This site was packed without a model." });

/** From this machine, a packed model is no download to ask about. */
export async function startSiteModel({ models }: Ui): Promise<void> {
  if (!site.packed || !["127.0.0.1", "localhost"].includes(location.hostname)) return;
  await models.discover();
  const { saved, suggested } = models;
  if (suggested && !models.active.value && !(saved && "preset" in saved)) await models.useLocal(suggested);
}

/** Swaps the skills in place: a reload would lose the draft and a key that is not remembered. */
export function followSkillChanges({ agent: { skills }, notices }: Ui): void {
  if (!site.changes) return;
  let version = site.changes.split("?")[1];
  new EventSource(site.changes).onmessage = ({ data }) => {
    if (data === version) return;
    version = data;
    void notices.guard(async () => {
      const { installed, diagnostics } = await skills.install(siteSkills);
      const ids = new Set(installed.map(({ id }) => id));
      for (const { id, name, origin } of await skills.list())
        if (origin === "bundled" && !ids.has(id)) await skills.remove(name);
      for (const { severity, path, message } of diagnostics)
        if (severity === "error")
          notices.show({ tone: "error", text: path ? `${path}: ${message}` : message });
    });
  };
}
