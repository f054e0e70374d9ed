/** Turns the element's attributes and properties into an agent's options. */
import {
  type AgentOptions,
  defineSkill,
  type HostTool,
  type LocalModelConfig,
  type ModelConfig,
  type SkillDefinition,
  type SkillSource,
  SkilltabError,
} from "../index.ts";
import type { SkillTab } from "./element.ts";

const PROVIDERS = ["openai-compatible", "anthropic", "google", "webllm", "gguf"];

/** What an agent and its interface take once. A change to any of it means a new agent. */
export interface Config {
  agent: Pick<
    AgentOptions,
    "skills" | "tools" | "mcp" | "instructions" | "storage" | "secrets" | "limits" | "sandbox"
  >;
  installs: boolean;
  model?: ModelConfig;
}

const absolute = (address: string) => new URL(address, document.baseURI).href;

function oneOf<T extends string>(attribute: string, value: string | null, allowed: readonly T[]): T {
  const found = allowed.find((choice) => choice === (value?.trim().toLowerCase() || allowed[0]));
  if (found) return found;
  throw new SkilltabError("bad-attribute", `${attribute}="${value}" is not one of: ${allowed.join(", ")}.`);
}

export const themeOf = (element: SkillTab) => oneOf("theme", element.theme, ["auto", "light", "dark"]);
export const approvalsOf = (element: SkillTab) => oneOf("approvals", element.approvals, ["ask", "deny"]);

export function isLocal(model: ModelConfig): model is LocalModelConfig {
  return !("doStream" in model) && (model.provider === "webllm" || model.provider === "gguf");
}

function namedModel({ model, provider: given, baseUrl }: SkillTab): ModelConfig | undefined {
  if (model && typeof model !== "string") return model;
  if (!model && !given && !baseUrl) return undefined;
  if (!model)
    throw new SkilltabError("bad-attribute", "provider and base-url need a model attribute beside them.");
  const provider = oneOf("provider", given, PROVIDERS);
  if (provider === "gguf") return { provider, source: model };
  if (provider === "openai-compatible" && !baseUrl) {
    throw new SkilltabError("bad-attribute", `model="${model}" needs a base-url or a provider beside it.`);
  }
  return { provider, model, ...(baseUrl && { baseURL: baseUrl }) } as ModelConfig;
}

function modelOf(element: SkillTab): ModelConfig | undefined {
  const model = namedModel(element);
  if (!model || "doStream" in model || model.provider === "webllm") return model;
  if (model.provider === "gguf")
    return typeof model.source === "string" ? { ...model, source: absolute(model.source) } : model;
  const send: typeof fetch = (input, init) => {
    const latest = element.fetch ?? (element.model as { fetch?: typeof fetch } | undefined)?.fetch ?? fetch;
    return latest(input, init);
  };
  return { ...model, ...(model.baseURL && { baseURL: absolute(model.baseURL) }), fetch: send };
}

function skillsOf({ skills = [] }: SkillTab): SkillSource[] {
  const given = typeof skills === "string" ? skills.split(/,?\s+/).filter(Boolean) : [skills].flat();
  const isDefinition = (skill: unknown): skill is SkillDefinition =>
    typeof (skill as Partial<SkillDefinition> | null)?.instructions === "string";
  return given.map((skill) => (isDefinition(skill) ? defineSkill(skill) : skill));
}

function toolsOf(element: SkillTab): HostTool[] {
  if (!Array.isArray(element.tools ?? [])) {
    throw new SkilltabError(
      "bad-tool",
      "tools must be a list of { name, description, inputSchema, execute }.",
    );
  }
  return (element.tools ?? []).map((tool) => {
    if (typeof tool?.execute !== "function") return tool;
    const latest = () => element.tools?.find(({ name }) => name === tool.name) ?? tool;
    return { ...tool, execute: (input, options) => latest().execute(input, options) };
  });
}

/** Its functions call whichever the element has at the time. */
export function configOf(element: SkillTab): Config {
  const { instructions, storage, secrets, limits, sandbox } = element;
  approvalsOf(element);
  return {
    agent: {
      skills: skillsOf(element),
      tools: toolsOf(element),
      mcp: element.mcp,
      instructions: instructions ?? undefined,
      storage: storage ?? undefined,
      secrets,
      limits,
      sandbox,
    },
    installs: element.allowInstall,
    model: modelOf(element),
  };
}

/** A framework makes new lists and functions at each render, which must not count as a change. */
export function isSame(a: unknown, b: unknown): boolean {
  if (a === b || (typeof a === "function" && typeof b === "function")) return true;
  if (a instanceof URL && b instanceof URL) return a.href === b.href;
  const isPlain = (value: unknown): value is Record<string, unknown> =>
    Array.isArray(value) || value?.constructor === Object;
  if (!isPlain(a) || !isPlain(b)) return false;
  return [...Object.keys(a), ...Object.keys(b).filter((key) => !(key in a))].every((key) =>
    isSame(a[key], b[key]),
  );
}
