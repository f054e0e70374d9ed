import { loadedSkills } from "../agent/event-log.ts";
import { runLoop } from "../agent/loop.ts";
import { systemPrompt } from "../agent/system-prompt.ts";
import type { Turn } from "../agent/turn.ts";
import { abortable } from "../core/abort.ts";
import type { AgentEvent, DoneReason, UserEvent } from "../core/events.ts";
import type { Budget, CallableSpec, Tool } from "../core/tool.ts";
import { catalogueOf } from "../routing/catalogue.ts";
import { budgetOf } from "../routing/tokens.ts";
import { commandTools } from "../tools/command-tools.ts";
import { Disclosure } from "../tools/disclosure.ts";
import { fileTools, keepOutput } from "../tools/file-tools.ts";
import { Focus } from "../tools/focus.ts";
import { openingEvents } from "../tools/opening.ts";
import { outsideTool } from "../tools/outside-tools.ts";
import { skillTools } from "../tools/skill-tools.ts";
import type { Workbench } from "../tools/toolkit.ts";
import type { Services } from "./services.ts";
import { typedOfferOf } from "./workflows.ts";

function toolsOf({ library, skills }: Services, bench: Workbench, hosts: Tool[], hasSkills: boolean): Tool[] {
  const all = [
    ...(hasSkills ? skillTools(bench, library, skills.rank) : []),
    ...commandTools(bench),
    ...fileTools(bench),
    ...hosts,
  ];
  // A host's tool replaces ours of the same name.
  return [...new Map(all.map((tool) => [tool.name, tool])).values()];
}

/** What follows the latest message; after `resume`, only this turn, unless the model had done nothing yet. */
function sinceRequest(events: AgentEvent[]): AgentEvent[] {
  const since = events.slice(events.findLastIndex(({ type }) => type === "user") + 1);
  const didWork = since.some(({ type }) => type === "tool-call" || type === "text");
  return didWork ? since.slice(since.findLastIndex(({ type }) => type === "done") + 1) : since;
}

/** Answers the latest message. Loaded with the first turn: a page that only runs commands never needs it. */
export function answer(
  turn: Turn,
  services: Services,
  bench: Workbench,
  conversationId: string,
): Promise<DoneReason> {
  const { library, limits, instructions, registry, mcp } = services;
  const { rank, scripts } = services.skills;
  const { signal } = turn;
  return services.model.use(async (model) => {
    // First, since a server brings skills too.
    const outside = await registry.list(signal);
    const skills = await library.list();
    const invocable = skills.filter((skill) => skill.modelInvocable);
    const onOffer = ({ catalogueTokens }: Budget) => ({
      count: invocable.length,
      catalogue: catalogueOf(invocable, catalogueTokens),
    });
    const activeSkill = () => loadedSkills(turn.events).at(-1);
    const requestIndex = turn.events.findLastIndex(({ type }) => type === "user");
    const request = turn.events[requestIndex] as UserEvent;
    // Also on `resume`, if the message failed before this.
    if (turn.events.slice(requestIndex + 1).every(({ type }) => type === "error" || type === "done")) {
      const budget = budgetOf(model.contextTokens, limits.toolOutputChars);
      const isCatalogued = onOffer(budget).catalogue !== undefined;
      const situation = { bench, library, rank, budget, isCatalogued, activeSkill: activeSkill(), signal };
      for (const event of await abortable(openingEvents(request, situation), signal)) turn.emit(event);
    }

    // The model acts as the conversation, so "always" lasts as long as that does.
    const principal = { kind: "conversation", id: conversationId } as const;
    const wrap = (spec: CallableSpec) => outsideTool(spec, { registry, bench, principal });
    const hosts = outside.filter(({ server }) => !server).map(wrap);
    const tools = toolsOf(services, bench, hosts, skills.length > 0);
    const remote = outside.filter(({ server }) => server).map(wrap);
    const outages = mcp
      .list()
      .flatMap(({ name, state }) =>
        state === "connected"
          ? []
          : `[The MCP server ${name} is not connected. If the request needs it, say so.]`,
      );
    const disclosure = new Disclosure(remote, request.text, turn.events, outages);
    const typed = await typedOfferOf(services, bench, conversationId, request.text);
    const focus = new Focus({ bench, library, scripts, tools, signal });
    return runLoop(turn, {
      model,
      limits,
      system: (budget) => systemPrompt(onOffer(budget), instructions),
      offer: async (budget) => {
        const own = budget.isSmall
          ? await focus.offer(request, sinceRequest(turn.events), activeSkill())
          : { tools, declared: tools };
        const wider = typed?.addTo(own, budget.isSmall, loadedSkills(turn.events), tools);
        return disclosure.addTo(wider ?? own, budget);
      },
      keep: (text, signal) => keepOutput(bench, text, signal),
    });
  }, signal);
}
