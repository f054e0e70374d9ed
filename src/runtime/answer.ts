import { runLoop } from "../agent/loop.ts";
import { systemPrompt } from "../agent/system-prompt.ts";
import type { Turn } from "../agent/turn.ts";
import { abortable } from "../core/abort.ts";
import type { DoneReason } from "../core/events.ts";
import { conversationPrefix } from "../files/workspace.ts";
import { catalogueOf } from "../routing/catalogue.ts";
import { budgetOf } from "../routing/tokens.ts";
import { commandTools } from "../tools/command-tools.ts";
import { fileTools, keepOutput } from "../tools/file-tools.ts";
import { hostTool } from "../tools/host-tools.ts";
import { invokedSkill } from "../tools/skill-instructions.ts";
import { skillTools } from "../tools/skill-tools.ts";
import type { Workbench } from "../tools/toolkit.ts";
import type { Services } from "./services.ts";

/** The model acts as the conversation, so "always" lasts as long as that does. */
function toolApproval({ store, approve }: Services, id: string) {
  return async (name: string, signal: AbortSignal): Promise<boolean> => {
    const key = `${conversationPrefix(id)}allowed-tools/${name}`;
    if (await store.get(key)) return true;
    const answer = await approve?.({ kind: "tool", principal: { kind: "conversation", id }, target: name });
    if (answer === "always" && !signal.aborted) await store.write({ put: [{ key, value: true }] });
    return answer === "once" || answer === "always";
  };
}

/** Answers the latest message. Loaded with the first turn: a page that only runs commands never needs it. */
export function answer(
  turn: Turn,
  services: Services,
  bench: Workbench,
  conversationId: string,
): Promise<DoneReason> {
  const { library, limits, rank, instructions, tools: hostTools = [] } = services;
  return services.model.use(async (model) => {
    const { events } = turn;
    const requestIndex = events.findLastIndex(({ type }) => type === "user");
    const request = events[requestIndex];
    const query =
      request?.type === "user" ? [request.text, ...request.files.map(({ path }) => path)].join(" ") : "";
    // Also on `resume`, if the message failed before its skill was loaded.
    if (
      request?.type === "user" &&
      events.slice(requestIndex + 1).every(({ type }) => type === "error" || type === "done")
    ) {
      const room = budgetOf(model.contextTokens, limits.toolOutputChars).skill;
      const invoked = await abortable(invokedSkill(request.text, library, room), turn.signal);
      if (invoked) turn.emit(invoked);
    }

    const skills = await library.list();
    const isAllowed = toolApproval(services, conversationId);
    const all = [
      ...(skills.length > 0 ? skillTools(bench, library, rank) : []),
      ...commandTools(bench),
      ...fileTools(bench),
      ...hostTools.map((tool) => hostTool(tool, isAllowed)),
    ];
    const invocable = skills.filter((skill) => skill.modelInvocable);
    return runLoop(turn, {
      model,
      limits,
      // A host's tool replaces ours of the same name.
      tools: [...new Map(all.map((tool) => [tool.name, tool])).values()],
      system: async (tokens) =>
        systemPrompt(await catalogueOf(invocable, { tokens, rank, query }), instructions),
      keep: (text, signal) => keepOutput(bench, text, signal),
    });
  }, turn.signal);
}
