import {
  type Approve,
  type LocalModelConfig,
  type LocalModels,
  type ModelConfig,
  PRESETS,
} from "../index.ts";
import { PAGES } from "../ui/pages/table.ts";
import { Approvals } from "../ui/state/approvals.ts";
import { localSettings } from "../ui/state/local-settings.ts";
import { describeLocal } from "../ui/state/models.ts";
import { openAgent } from "../ui/state/open-agent.ts";
import type { RemoteChoice, Settings } from "../ui/state/settings.ts";
import { Ui, type UiOptions } from "../ui/state/ui.ts";
import { approvalsOf, type Config, isLocal } from "./config.ts";
import type { SkillTab } from "./element.ts";

const TABS = ["skills", "files", "trace", "permissions"];

/** The page's own local model is offered like any other: the visitor sees its size, and clicks. */
async function offer(config: LocalModelConfig): Promise<LocalModels> {
  const source = config.provider === "webllm" ? config.model : config.source;
  const named =
    source instanceof Blob ? new File([source], (source as File).name ?? "model.gguf") : String(source);
  return { models: [{ ...(await describeLocal(named)), config }] };
}

/** For the header, which says where messages go. */
function choiceOf(model: Exclude<ModelConfig, LocalModelConfig>): RemoteChoice {
  if ("doStream" in model) return { preset: "", baseURL: model.provider, model: model.modelId };
  const baseURL = model.baseURL ?? PRESETS.find(({ id }) => id === model.provider)?.baseURL ?? "";
  return { preset: "", baseURL, model: model.model };
}

function settingsFor({ agent: { storage }, model }: Config): Settings {
  const own = localSettings(storage && `skilltab-widget:${storage}:`);
  // Whether to ask the browser for lasting storage is the site's decision, and so is the model if it names one.
  const given: Record<string, unknown> = { askedToPersist: true, ...(model && { model: undefined }) };
  return { ...own, get: (name) => (name in given ? (given[name] as never) : own.get(name)) };
}

/** Keeps the model that the visitor chose, whose key may be in memory alone. */
function carryModel({ models: from }: Ui, { models: to }: Ui): void {
  const choice = from.active.value;
  if (choice && "preset" in choice && !from.locked.value && !to.active.value) to.useRemote(choice, false);
}

export async function startUi(
  element: SkillTab,
  config: Config,
  before: Ui | undefined,
  onEvent: UiOptions["onEvent"],
): Promise<Ui> {
  const { model, installs } = config;
  const approvals = new Approvals();
  const approve: Approve = async (request) => {
    const answer = await element.approve?.(request);
    if (answer) return answer;
    if (approvalsOf(element) === "deny") return "deny";
    if (element.launcher) element.open = true;
    return approvals.ask(request);
  };
  const { agent, storageError } = await openAgent({ ...config.agent, approve });
  const ownModels = async () => (model && isLocal(model) ? offer(model) : { models: [] });
  try {
    const ui = await Ui.start({
      agent,
      approvals,
      storageError,
      installs,
      onEvent,
      limits: config.agent.limits,
      settings: settingsFor(config),
      pages: PAGES.filter(({ id }) => TABS.includes(id) && (installs || id !== "skills")).map((page) => ({
        ...page,
        place: "panel",
      })),
      localModels: model && ownModels,
    });
    ui.columnOpen.value = false;
    if (model && !isLocal(model)) {
      agent.setModel(model);
      ui.models.active.value = choiceOf(model);
      ui.models.locked.value = true;
    } else if (before && !model) carryModel(before, ui);
    return ui;
  } catch (error) {
    await agent.dispose();
    throw error;
  }
}
