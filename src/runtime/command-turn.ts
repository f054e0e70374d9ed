import { runToolCall } from "../agent/tool-call.ts";
import type { Turn } from "../agent/turn.ts";
import type { DoneReason, ToolCallEvent } from "../core/events.ts";
import type { Tool } from "../core/tool.ts";
import { budgetOf } from "../routing/tokens.ts";
import { runCommand } from "../tools/command-tools.ts";
import { keepOutput } from "../tools/file-tools.ts";
import { objectOf, STRING, type Workbench } from "../tools/toolkit.ts";
import type { SendOptions } from "./api.ts";

/** No model's window bounds the output, so `limits.toolOutputChars` does. */
const ANY_WINDOW = 1_000_000;

/** A turn that is one command of the user's. It is logged as a `bash` call, so that a model can go on from it. */
export async function answerWithCommand(
  turn: Turn,
  bench: Workbench,
  { line, skill }: NonNullable<SendOptions["command"]>,
): Promise<DoneReason> {
  const id = crypto.randomUUID();
  const call: ToolCallEvent = { type: "tool-call", id, name: "bash", input: { command: line } };
  const tool: Tool = {
    name: call.name,
    description: "",
    inputSchema: objectOf({ command: STRING }),
    run: (_, context) => runCommand(bench, line, context, skill),
  };
  turn.emit(call);
  await turn.saved();
  const result = await runToolCall(call, {
    tools: [tool],
    context: {
      signal: turn.signal,
      budget: budgetOf(ANY_WINDOW, bench.limits.toolOutputChars),
      loaded: [],
      sees: () => false,
      request: "",
    },
    keep: (text, signal) => keepOutput(bench, text, signal),
  });
  turn.emit(result);
  return "complete";
}
