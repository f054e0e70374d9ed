/** Typed scripts and workflows as the model's tools. */
import type { JSONSchema7 } from "@ai-sdk/provider";
import type { Limits } from "../core/limits.ts";
import type { Skill } from "../core/skill.ts";
import type { Offer, Tool, ToolSpec } from "../core/tool.ts";
import { rankAbilities } from "../routing/rank.ts";
import { contendersOf } from "../routing/verdict.ts";
import { type Typed, typedOf, typedTool } from "../tools/typed.ts";
import type { Stage } from "./actions.ts";
import type { WorkflowInfo } from "./types.ts";

/** Up to this many, a large model is told of all that stand by themselves. */
const MOST_DECLARED = 24;
const MOST_RANKED = 8;

interface Ability {
  tool: Tool;
  /** Loading this skill brings it. */
  skill?: string;
  /** A part of a skill is not on offer before that is loaded. */
  isPart: boolean;
  isWorkflow: boolean;
}

/** Providers take only these characters, and each name once. */
function namer(): (name: string) => string {
  const taken = new Set<string>();
  return (wanted) => {
    const stem = wanted.replace(/[^\w-]/g, "_").slice(0, 60);
    let name = stem;
    for (let number = 2; taken.has(name); number++) name = `${stem}_${number}`;
    taken.add(name);
    return name;
  };
}

export function typedTools(skills: readonly Skill[], nameFor = namer()): (Typed & { toolName: string })[] {
  const all = skills.flatMap(typedOf).sort((a, b) => Number(!a.isMain) - Number(!b.isMain));
  return all.map((typed) => ({ ...typed, toolName: nameFor(typed.name) }));
}

function workflowTool(stage: Stage, limits: Limits, info: WorkflowInfo, name: string): Tool {
  const { text, skill, description, inputSchema } = info;
  return {
    name,
    description: `Runs the workflow ${info.name}. ${description}`.trim(),
    inputSchema,
    async run(trigger, { signal }) {
      const changed = new Set<string>();
      const exec: Stage["exec"] = async (line, options) => {
        const result = await stage.exec(line, options);
        for (const path of result.changed) changed.add(path);
        for (const path of result.removed) changed.delete(path);
        return result;
      };
      const { runWorkflow } = await import("./engine.ts");
      const { status, error, outputs, steps } = await runWorkflow({ ...stage, exec }, limits, text, trigger, {
        skill,
        signal,
      });
      const failedSteps = steps.flatMap(({ name, error, continued }) => (continued ? { name, error } : []));
      const log = steps.flatMap(({ index, name, status, attempts }) => [
        `${index + 1}. ${name}: ${status}`,
        ...attempts.flatMap(({ log, error }) => log?.trimEnd() ?? error ?? []),
      ]);
      return {
        output: JSON.stringify({ status, error, ...(failedSteps.length > 0 && { failedSteps }), outputs }),
        isError: status !== "ok",
        changed: [...changed].sort(),
        log: log.join("\n"),
      };
    },
  };
}

/** Lasts for one turn. */
export class TypedOffer {
  readonly #abilities: Ability[];
  readonly #skills: readonly Skill[];
  readonly #ranked: string[];
  readonly #contenders: string[];

  constructor(
    stage: Stage,
    limits: Limits,
    skills: readonly Skill[],
    workflows: WorkflowInfo[],
    request: string,
  ) {
    const nameFor = namer();
    this.#skills = skills;
    this.#abilities = [
      ...typedTools(skills, nameFor).map((typed) => ({
        tool: { ...typedTool(stage, typed), name: typed.toolName },
        skill: typed.skill.name,
        isPart: !typed.isMain,
        isWorkflow: false,
      })),
      ...workflows.map((info) => ({
        tool: workflowTool(stage, limits, info, nameFor(info.name)),
        skill: info.skill,
        isPart: false,
        isWorkflow: true,
      })),
    ];
    const ranked = rankAbilities(
      this.#abilities.flatMap(({ tool, isPart }) => (isPart ? [] : { ...tool, body: "" })),
      request,
    );
    this.#ranked = ranked.slice(0, MOST_RANKED).map(({ name }) => name);
    this.#contenders = contendersOf(ranked, request);
  }

  addTo(offer: Offer, isSmall: boolean, loaded: readonly string[], general: readonly Tool[]): Offer {
    const usable = this.#abilities.filter(({ tool, skill: name }) => {
      const skill = this.#skills.find((it) => it.name === name);
      const isAllowed = !skill || skill.modelInvocable || (!skill.disabled && loaded.includes(skill.name));
      return isAllowed && !general.some((other) => other.name === tool.name);
    });
    if (usable.length === 0) return offer;
    const standalone = usable.filter(({ isPart }) => !isPart).length;
    const shown = usable.filter(({ tool, skill = "", isPart, isWorkflow }) => {
      // A small model is shown the active skill's typed scripts among its other scripts.
      if (isSmall) return isWorkflow && (this.#contenders.includes(tool.name) || skill === loaded.at(-1));
      return (
        loaded.includes(skill) ||
        (!isPart && (standalone <= MOST_DECLARED || this.#ranked.includes(tool.name)))
      );
    });
    const specs = shown.map(({ tool }) => tool);
    // They check their own input, more strictly than the loop, which would turn 30 into "30".
    const tools = usable.map(({ tool }) => ({ ...tool, inputSchema: { type: "object" } as JSONSchema7 }));
    const exact = (spec: ToolSpec): ToolSpec => {
      const real = usable.find(({ tool }) => tool.name === spec.name)?.tool.inputSchema;
      const asked = Object.entries(real?.properties ?? {}).filter(
        ([name]) => spec.inputSchema.properties?.[name],
      );
      return real ? { ...spec, inputSchema: { ...real, properties: Object.fromEntries(asked) } } : spec;
    };
    return {
      ...offer,
      tools: [...tools, ...offer.tools.filter(({ name }) => !tools.some((tool) => tool.name === name))],
      declared: [...offer.declared, ...specs],
      ...(offer.callable && { callable: [...specs, ...offer.callable.map(exact)] }),
    };
  }
}
