import type { AgentEvent, ModelCallEvent, SentToModel } from "../core/events.ts";

const isSame = (a: unknown, b: unknown): boolean => a === b || JSON.stringify(a) === JSON.stringify(b);

/** What each of the `model-call` events sent, whole and in their order. */
export function sentToModel(events: readonly AgentEvent[]): SentToModel[] {
  const all: SentToModel[] = [];
  for (const event of events) {
    if (event.type !== "model-call") continue;
    const { keptMessages, prompt, tools, callable, ...rest } = event.sent;
    const before = all.at(-1);
    const kept = before?.prompt.slice(0, keptMessages) ?? [];
    all.push({
      ...rest,
      prompt: [...kept, ...prompt],
      tools: tools === "unchanged" ? (before?.tools ?? []) : tools,
      ...(callable && { callable: callable === "unchanged" ? before?.callable : callable }),
    });
  }
  return all;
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
