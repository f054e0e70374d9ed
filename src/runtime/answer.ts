import { loadedSkills } from "../agent/event-log.ts";
import { runLoop } from "../agent/loop.ts";
import { systemPrompt } from "../agent/system-prompt.ts";
import type { Turn } from "../agent/turn.ts";
import { abortable } from "../core/abort.ts";
import type { AgentEvent, DoneReason, UserEvent } from "../core/events.ts";
import type { Budget, Tool } from "../core/tool.ts";
import { catalogueOf } from "../routing/catalogue.ts";
import { budgetOf } from "../routing/tokens.ts";
import { Grants } from "../sandbox/grants.ts";
import { commandTools } from "../tools/command-tools.ts";
import { fileTools, keepOutput } from "../tools/file-tools.ts";
import { Focus } from "../tools/focus.ts";
import { hostTool } from "../tools/host-tools.ts";
import { openingEvents } from "../tools/opening.ts";
import { skillTools } from "../tools/skill-tools.ts";
import type { Workbench } from "../tools/toolkit.ts";
import type { Services } from "./services.ts";

function toolsOf(services: Services, bench: Workbench, id: string, hasSkills: boolean): Tool[] {
  const { library, skills, store, approve, tools: hostTools = [] } = services;
  const grants = new Grants(store, approve);
  // The model acts as the conversation, so "always" lasts as long as that does.
  const isAllowed = (target: string) =>
    grants.allow({ kind: "tool", principal: { kind: "conversation", id }, target });
  const all = [
    ...(hasSkills ? skillTools(bench, library, skills.rank) : []),
    ...commandTools(bench),
    ...fileTools(bench),
    ...hostTools.map((tool) => hostTool(tool, isAllowed)),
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
  const { library, limits, instructions } = services;
  const { rank, scripts } = services.skills;
  const { signal } = turn;
  return services.model.use(async (model) => {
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

    const tools = toolsOf(services, bench, conversationId, skills.length > 0);
    const focus = new Focus({ bench, library, scripts, tools, signal });
    return runLoop(turn, {
      model,
      limits,
      system: (budget) => systemPrompt(onOffer(budget), instructions),
      offer: async ({ isSmall }) =>
        isSmall ? focus.offer(request, sinceRequest(turn.events), activeSkill()) : { tools, declared: tools },
      keep: (text, signal) => keepOutput(bench, text, signal),
    });
  }, signal);
}
