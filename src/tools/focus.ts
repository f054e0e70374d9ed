/**
 * How a model with a small window is led. Its system prompt declares a few general tools and never changes. The
 * active skill's scripts are described where the history ends, and a grammar allows only what makes sense next.
 */
import type { JSONSchema7 } from "@ai-sdk/provider";
import type { AgentEvent, ToolResultEvent, UserEvent } from "../core/events.ts";
import type { Script, ScriptParameter } from "../core/script.ts";
import type { Skill } from "../core/skill.ts";
import type { Offer, Tool, ToolSpec } from "../core/tool.ts";
import { estimateTokens } from "../routing/tokens.ts";
import { interpreterByEnding } from "../sandbox/layout.ts";
import { runCommand } from "./command-tools.ts";
import { asksForMore, type Narrowed, narrowScripts } from "./scripts/narrow.ts";
import { resourcesOf } from "./skill-instructions.ts";
import { objectOf, type SkillReader, STRING, type Workbench } from "./toolkit.ts";

/** The others still run when they are called, and `bash` does all that they do. */
const UNDECLARED = ["read_skill_resource", "run_skill_script", "edit_file", "list_files"];
/** These prepare the work; they are not the work. */
const LOOKUPS = ["load_skill", "search_skills", "read_skill_resource"];
/** Left to it, a small model searches until its steps run out. Searches that found nothing do not count. */
const MOST_SEARCHES = 2;
const BRIEF_TOKENS = 700;
const MOST_CHOICES = 60;
const HELP_CHARS = 90;
const ANSWER_NOW =
  "[Make no more calls. Answer the user from the results above, and say so if they show a failure.]";

export interface FocusOptions {
  bench: Workbench;
  library: SkillReader;
  scripts(name: string): Promise<Script[]>;
  tools: readonly Tool[];
  signal: AbortSignal;
}

function parameterLine({ name, type, list, required, choices, description }: ScriptParameter): string {
  const one =
    choices && choices.length <= 8 ? choices.map((choice) => JSON.stringify(choice)).join(" | ") : type;
  const help = description && `: ${description.slice(0, HELP_CHARS)}`;
  return `  - ${name} (${list && type !== "boolean" ? `list of ${one}` : one}${required ? "" : ", optional"})${help}`;
}

function withEnum(spec: ToolSpec, choices: Record<string, string[]>): ToolSpec {
  const properties = { ...spec.inputSchema.properties };
  for (const [name, values] of Object.entries(choices)) {
    if (values.length > 0 && values.length <= MOST_CHOICES)
      properties[name] = { type: "string", enum: values };
  }
  return { ...spec, inputSchema: { ...spec.inputSchema, properties } };
}

/** A checker that finds faults prints its report and exits with 1. There is nothing to repair. */
const isVerdict = ({ exitCode, output }: ToolResultEvent): boolean =>
  exitCode === 1 &&
  !output.includes("[stderr]") &&
  !/^\W*(error|usage)/i.test(output) &&
  output.split("\n").length > 3;

/** What has happened since the request. */
function progressOf(events: readonly AgentEvent[]) {
  const calls = events.flatMap((event) =>
    event.type === "tool-call" ? JSON.stringify([event.name, event.input]) : [],
  );
  const results = events.filter((event) => event.type === "tool-result");
  const work = results.filter(({ name, isError }) => isError || !LOOKUPS.includes(name));
  const failuresInARow =
    work.length - 1 - work.findLastIndex((result) => !result.isError || isVerdict(result));
  return {
    isRepeating: calls.length > 1 && calls.at(-1) === calls.at(-2),
    failuresInARow,
    calls,
    searches: results.filter(({ name, output }) => name === "search_skills" && output.startsWith("- "))
      .length,
    lastSuccess: failuresInARow === 0 ? work.at(-1)?.name : undefined,
    hasSucceeded: work.length > failuresInARow,
    hasLoaded:
      events.some((event) => event.type === "skill") || results.some(({ loadedSkill }) => loadedSkill),
    contenders:
      results.length > 0 ? [] : (events.findLast((event) => event.type === "ranking")?.contenders ?? []),
  };
}

/** Leads one turn. */
export class Focus {
  readonly #options: FocusOptions;
  readonly #declared: ToolSpec[];
  #described: Skill | undefined;

  constructor(options: FocusOptions) {
    this.#options = options;
    const codeOnly: JSONSchema7 = objectOf({ code: STRING });
    this.#declared = options.tools
      .filter(({ name, isHosts }) => isHosts || !UNDECLARED.includes(name))
      .map((tool) =>
        tool.name === "execute_python" && !tool.isHosts
          ? { ...tool, description: "Run Python source.", inputSchema: codeOnly }
          : tool,
      );
  }

  /** `since` is what followed the request, or the start of the turn if that was resumed. */
  async offer(
    request: UserEvent,
    since: readonly AgentEvent[],
    activeSkill: string | undefined,
  ): Promise<Offer> {
    const { library, tools } = this.#options;
    const declared = this.#declared;
    const skills = await library.list();
    const skill = skills.find(({ name, disabled }) => name === activeSkill && !disabled);
    const progress = progressOf(since);
    const load = tools.find(({ name }) => name === "load_skill");
    if (load && progress.contenders.length > 1) {
      return {
        tools,
        declared,
        callable: [withEnum(load, { skill_name: progress.contenders })],
        toolChoice: "required",
      };
    }

    const scripts = skill ? await this.#scriptsFor(skill, request) : [];
    const all = [...tools, ...scripts.map(({ tool }) => tool)];
    const typed = scripts.map(({ tool, schema }) => ({ ...tool, inputSchema: schema }));
    const names = skills.flatMap(({ name, modelInvocable }) => (modelInvocable ? name : []));
    const general = declared
      .filter(({ name }) => name !== "search_skills" || progress.searches < MOST_SEARCHES)
      .map((spec) => (spec === load ? withEnum(spec, { skill_name: names }) : spec));
    const callable = [...typed, ...general, ...(skill ? this.#skillFileTools(skill) : [])];
    // One failure earns one repair.
    if (progress.failuresInARow > 1 || progress.isRepeating) {
      return { tools: all, declared, callable, toolChoice: "none", hint: ANSWER_NOW };
    }
    const lines = scripts.flatMap(({ tool, parameters }) => [
      `- ${tool.name}: ${tool.description}`,
      ...parameters.map(parameterLine),
    ]);
    const isNew = lines.length > 0 && skill !== this.#described;
    const hint = isNew ? `Functions that run this skill's scripts:\n${lines.join("\n")}` : undefined;
    this.#described = skill;
    // Left to choose, a small model makes the same call again or echoes the result.
    const hasRun = scripts.some(({ tool, isCalledFor }) => isCalledFor && tool.name === progress.lastSuccess);
    if (hasRun && !asksForMore(request.text, progress.calls.join())) {
      return { tools: all, declared, callable, toolChoice: "none" };
    }
    const mustRun = progress.hasLoaded && !progress.hasSucceeded && scripts[0]?.isCalledFor;
    return {
      tools: all,
      declared,
      hint,
      ...(mustRun ? { callable: typed, toolChoice: "required" } : { callable }),
    };
  }

  async #scriptsFor(skill: Skill, { text, files }: UserEvent): Promise<(Narrowed & { tool: Tool })[]> {
    const { bench, library, scripts, tools, signal } = this.#options;
    const [found, body, listed] = await Promise.all([
      scripts(skill.name),
      library.body(skill.name),
      bench.withFiles(async (workspace) => workspace.list().map(({ path }) => path), signal),
    ]);
    const attached = files.map(({ path }) => path);
    const request = {
      text,
      attached,
      files: [...new Set([...attached, ...listed.filter((path) => !path.startsWith("tool-output/"))])],
      samples: skill.files.filter((path) => /^(assets|examples?|samples?)\//.test(path)),
    };
    return narrowScripts(found, request, body, estimateTokens(body) <= BRIEF_TOKENS).map((narrowed) => {
      const { name, description, inputSchema, commandLine } = narrowed.script;
      const tool: Tool<Record<string, unknown>> = {
        name: tools.some((other) => other.name === name) ? `${name}_script` : name,
        description,
        inputSchema,
        run: (input, context) => runCommand(bench, commandLine(input), context, skill.name),
      };
      return { ...narrowed, tool };
    });
  }

  /** The instructions name these where they are needed, so they are allowed without being declared. */
  #skillFileTools(skill: Skill): ToolSpec[] {
    const scripts = skill.files.filter(interpreterByEnding);
    return this.#options.tools.flatMap((tool) => {
      if (tool.name === "read_skill_resource") {
        return withEnum(tool, {
          skill_name: [skill.name],
          resource_name: ["SKILL.md", ...resourcesOf(skill)],
        });
      }
      const runs = tool.name === "run_skill_script" && scripts.length > 0;
      return runs ? withEnum(tool, { skill_name: [skill.name], script_name: scripts }) : [];
    });
  }
}
