import type { AgentEvent, ModelCallEvent, SentToModel } from "../core/events.ts";

const isSame = (a: unknown, b: unknown): boolean => a === b || JSON.stringify(a) === JSON.stringify(b);

/** Uses up `before`, whose prompt becomes this one's. */
function following(before: SentToModel | undefined, { sent }: ModelCallEvent): SentToModel {
  const { keptMessages, prompt: added, tools, callable, ...rest } = sent;
  const prompt = before?.prompt ?? [];
  prompt.splice(keptMessages);
  for (const message of added) prompt.push(message);
  return {
    ...rest,
    prompt,
    tools: tools === "unchanged" ? (before?.tools ?? []) : tools,
    ...(callable && { callable: callable === "unchanged" ? before?.callable : callable }),
  };
}

const callsOf = (events: readonly AgentEvent[]) => events.filter((event) => event.type === "model-call");

/** What each of the `model-call` events sent, whole and in their order. */
export function sentToModel(events: readonly AgentEvent[]): SentToModel[] {
  let latest: SentToModel | undefined;
  return callsOf(events).map((call) => {
    latest = following(latest, call);
    return { ...latest, prompt: [...latest.prompt] };
  });
}

/** The last of `sentToModel`, without the cost of copying every earlier prompt. */
export function lastSentToModel(events: readonly AgentEvent[]): SentToModel | undefined {
  return callsOf(events).reduce<SentToModel | undefined>(following, undefined);
}

/** What is new in `now`, so that the log grows with the conversation and not with its square. */
export function changeOf(before: SentToModel | undefined, now: SentToModel): ModelCallEvent["sent"] {
  const { prompt, tools, callable, ...rest } = now;
  const firstNew = prompt.findIndex((message, index) => !isSame(message, before?.prompt[index]));
  const keptMessages = firstNew < 0 ? prompt.length : firstNew;
  return {
    ...rest,
    keptMessages,
    prompt: prompt.slice(keptMessages),
    tools: isSame(tools, before?.tools) ? "unchanged" : tools,
    ...(callable && { callable: isSame(callable, before?.callable) ? "unchanged" : callable }),
  };
}
