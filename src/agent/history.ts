import type { LanguageModelV3Message, LanguageModelV3Prompt } from "@ai-sdk/provider";
import type { AgentEvent, TextEvent, ToolCallEvent, ToolResultEvent, UserEvent } from "../core/events.ts";
import { formatBytes } from "../core/limits.ts";
import { isRecord } from "../core/signature.ts";

const MOST_ATTACHMENTS_NAMED = 30;
const CONTINUE = "[Go on from exactly where your last message stopped. Repeat nothing.]";
const WITHDRAWN = "[The user stopped this request.]";
const NO_ANSWER = "[Stopped before answering.]";

/** Text that came from a tool or a skill. Fitting the window may shorten it. */
export interface Material {
  output: string;
  /** The skill that it makes the active one. It holds that skill's instructions, unless `alreadyLoaded`. */
  loadedSkill?: string;
  alreadyLoaded?: boolean;
}

export const isInstructions = ({ loadedSkill, alreadyLoaded }: Material): boolean =>
  loadedSkill !== undefined && !alreadyLoaded;

/** What fitting keeps or drops whole, so that no tool call loses its result. */
export type Unit =
  | { role: "user"; text: string; materials: Material[] }
  | { role: "assistant"; parts: (TextEvent | ToolCallEvent)[]; materials: ToolResultEvent[] };

type AssistantUnit = Unit & { role: "assistant" };

function userText({ text, files }: UserEvent): string {
  if (files.length === 0) return text;
  const names = files
    .slice(0, MOST_ATTACHMENTS_NAMED)
    .map(({ path, size }) => `${JSON.stringify(path)} (${formatBytes(size)})`);
  if (files.length > names.length) names.push(`${files.length - names.length} more (see list_files)`);
  return `${text}\n\nAttached, in /workspace: ${names.join(", ")}`.trimStart();
}

function addPart({ parts }: AssistantUnit, part: TextEvent | ToolCallEvent, afterRetry: boolean): void {
  const last = parts.at(-1);
  if (part.type === "text" && last?.type === "text") {
    parts[parts.length - 1] = { ...last, ...part, text: last.text + part.text };
  } else if (part.type === "reasoning" && afterRetry) {
    // Anthropic wants a message's reasoning ahead of the text that an earlier attempt left.
    parts.splice(parts.findLastIndex(({ type }) => type === "reasoning") + 1, 0, part);
  } else parts.push(part);
}

/** It goes with the message that the model has yet to answer: the user's, or a tool's result. */
function addMaterial(unit: Unit | undefined, material: Material): void {
  if (unit?.role === "user") unit.materials.push(material);
  const result = unit?.role === "assistant" && unit.materials.pop();
  if (result) unit.materials.push({ ...result, output: `${result.output}\n\n${material.output}` });
}

/** The model's view of the log. */
export function unitsOf(events: readonly AgentEvent[]): Unit[] {
  const units: Unit[] = [];
  let stopped: Unit | undefined;
  let step: AssistantUnit | undefined;
  let afterRetry = false;
  for (const event of events) {
    switch (event.type) {
      case "user":
        if (stopped?.role === "user") stopped.text += `\n${WITHDRAWN}`;
        stopped = undefined;
        units.push({ role: "user", text: userText(event), materials: [] });
        break;
      case "skill":
      case "hint":
        addMaterial(
          units.at(-1),
          event.type === "hint"
            ? { output: event.text }
            : { output: event.instructions, loadedSkill: event.name },
        );
        break;
      case "text":
      case "reasoning":
      case "tool-call":
        if (!step || step.materials.length > 0) {
          step = { role: "assistant", parts: [], materials: [] };
          units.push(step);
          afterRetry = false;
        }
        addPart(step, event, afterRetry);
        break;
      case "tool-result":
        step?.materials.push(event);
        break;
      case "retry":
        if (step?.materials.length === 0) step.parts = step.parts.filter(({ type }) => type === "text");
        afterRetry = true;
        break;
      case "done":
        step = undefined;
        stopped = event.reason === "aborted" ? units.at(-1) : undefined;
        break;
    }
  }
  for (const unit of units) {
    // Providers refuse blank text, and a message of reasoning alone.
    if (unit.role === "assistant")
      unit.parts = unit.parts.filter((part) => part.type !== "text" || part.text.trim());
  }
  return units.filter((unit) => unit.role === "user" || unit.parts.some(({ type }) => type !== "reasoning"));
}

/** Providers refuse a history with a name that no tool could have, even one that their model made up. */
const safeName = (name: string): string => name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed";

function messagesOf({ parts, materials }: AssistantUnit): LanguageModelV3Message[] {
  const assistant: LanguageModelV3Message = {
    role: "assistant",
    content: parts.map((part) => {
      const options = part.providerMetadata && { providerOptions: part.providerMetadata };
      if (part.type !== "tool-call") return { type: part.type, text: part.text, ...options };
      const input = isRecord(part.input) ? part.input : {};
      return { type: "tool-call", toolCallId: part.id, toolName: safeName(part.name), input, ...options };
    }),
  };
  if (materials.length === 0) return [assistant];
  const content = materials.map(({ id, name, output, isError }) => ({
    type: "tool-result" as const,
    toolCallId: id,
    toolName: safeName(name),
    output: { type: isError ? ("error-text" as const) : ("text" as const), value: output },
  }));
  return [assistant, { role: "tool", content }];
}

/** Roles alternate, from the user's to the user's or a tool's, which the strictest chat templates demand. */
export function promptOf(system: string, units: readonly Unit[]): LanguageModelV3Prompt {
  const prompt: LanguageModelV3Prompt = [{ role: "system", content: system }];
  const say = (role: "user" | "assistant", text: string) =>
    prompt.push({ role, content: [{ type: "text", text }] });
  for (const unit of units) {
    const last = prompt.at(-1);
    if (unit.role === "assistant") {
      if (last?.role === "assistant") say("user", CONTINUE);
      prompt.push(...messagesOf(unit));
      continue;
    }
    const text = [...unit.materials.map(({ output }) => output), unit.text].join("\n\n");
    const unanswered = last?.role === "user" ? last.content[0] : undefined;
    if (last?.role === "tool") say("assistant", NO_ANSWER);
    if (unanswered?.type === "text") unanswered.text += `\n\n${text}`;
    else say("user", text);
  }
  if (prompt.at(-1)?.role === "assistant") say("user", CONTINUE);
  return prompt;
}
