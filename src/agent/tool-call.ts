import { abortable } from "../core/abort.ts";
import { messageOf } from "../core/errors.ts";
import type { ToolCallEvent, ToolResultEvent } from "../core/events.ts";
import type { Tool, ToolContext, ToolResult } from "../core/tool.ts";
import { validInput } from "../core/validate.ts";
import { cutMiddle, fits } from "../routing/tokens.ts";
import type { RawCall } from "./model-call.ts";

/** Saves a long output in the workspace and resolves to its path. */
export type KeepOutput = (text: string, signal: AbortSignal) => Promise<string>;

function parseInput(json: string): unknown {
  try {
    return JSON.parse(json.trim() || "{}");
  } catch {
    return json;
  }
}

/** Some servers give every call the same id, or one that another provider would refuse in the history. */
export function toCallEvent(
  { id, name, input, providerMetadata }: RawCall,
  usedIds: Set<string>,
): ToolCallEvent {
  // Nine letters and digits is the one form that every provider takes.
  const unique =
    /^[\w-]{1,40}$/.test(id) && !usedIds.has(id) ? id : crypto.randomUUID().replace("-", "").slice(0, 9);
  usedIds.add(unique);
  return {
    type: "tool-call",
    id: unique,
    name,
    input: parseInput(input),
    ...(providerMetadata && { providerMetadata }),
  };
}

function inputFor(tool: Tool, input: unknown): unknown {
  try {
    return validInput(tool, input);
  } catch (error) {
    throw new Error(`${messageOf(error)}\nCall it again with: ${JSON.stringify(tool.inputSchema)}`);
  }
}

async function cutLongOutput(
  result: ToolResult,
  context: ToolContext,
  keep: KeepOutput,
): Promise<ToolResult> {
  const { output } = result;
  const room = context.budget.output;
  if (fits(output, room)) return result;
  try {
    const path = await keep(output, context.signal);
    const note = (offset: number) => `[Cut. For the rest: read_file with path "${path}", offset ${offset}.]`;
    return { ...result, output: cutMiddle(output, room, note), fullOutput: path };
  } catch (error) {
    return { ...result, output: cutMiddle(output, room, () => `[Cut, and not saved: ${messageOf(error)}]`) };
  }
}

/** Throws only when the turn is stopped: any failure is a result, for the model to act on. */
export async function runToolCall(
  { id, name, input }: ToolCallEvent,
  { tools, context, keep }: { tools: readonly Tool[]; context: ToolContext; keep: KeepOutput },
): Promise<ToolResultEvent> {
  const start = performance.now();
  const run = async () => {
    const tool = tools.find((tool) => tool.name === name);
    if (tool) return tool.run(inputFor(tool, input), context);
    throw new Error(
      `There is no tool "${name}". The tools are: ${tools.map((tool) => tool.name).join(", ")}.`,
    );
  };
  context.signal.throwIfAborted();
  const { paged, ...whole } = await abortable(run(), context.signal).catch((error): ToolResult => {
    context.signal.throwIfAborted();
    return { output: `Error: ${messageOf(error)}`, isError: true };
  });
  const result = paged ? whole : await cutLongOutput(whole, context, keep);
  return {
    type: "tool-result",
    id,
    name,
    ...result,
    output: result.output.trim() ? result.output : "(no output)",
    isError: result.isError ?? false,
    durationMs: Math.round(performance.now() - start),
  };
}
