import { runToolCall } from "../agent/tool-call.ts";
import type { Turn } from "../agent/turn.ts";
import { messageOf } from "../core/errors.ts";
import type { DoneReason, ToolCallEvent } from "../core/events.ts";
import type { ExecResult } from "../core/exec.ts";
import type { Skill } from "../core/skill.ts";
import type { Tool } from "../core/tool.ts";
import { budgetOf } from "../routing/tokens.ts";
import { parseSimpleCommand } from "../sandbox/command-line.ts";
import { TYPED_RUNNER } from "../sandbox/layout.ts";
import type { SkillLibrary } from "../skills/library.ts";
import { runCommand } from "../tools/command-tools.ts";
import { keepOutput } from "../tools/file-tools.ts";
import { objectOf, STRING, type Workbench } from "../tools/toolkit.ts";
import { conform, typedOf } from "../tools/typed.ts";
import type { SendOptions } from "./api.ts";

/** No model's window bounds the output, so `limits.toolOutputChars` does. */
const ANY_WINDOW = 1_000_000;

/** A typed script that is run alone, as its form runs it, fails if its result does not fit its `returns`. */
function checked(result: ExecResult, line: string, skill: Skill | undefined): ExecResult {
  const { words = [], redirects = [] } = parseSimpleCommand(line, new Map()) ?? {};
  const [program, script] = words.map(({ text }) => text);
  const typed = skill && typedOf(skill).find(({ path }) => script === `${skill.dir}/${path}`);
  if (result.exitCode !== 0 || program !== TYPED_RUNNER || redirects.length > 0 || !typed?.outputSchema)
    return result;
  try {
    conform(JSON.parse(result.stdout), typed.outputSchema, "result", typed.name);
    return result;
  } catch (error) {
    return { ...result, exitCode: 1, stderr: `${result.stderr}${messageOf(error)}\n` };
  }
}

/** A turn that is one command of the user's. It is logged as a `bash` call, so that a model can go on from it. */
export async function answerWithCommand(
  turn: Turn,
  bench: Workbench,
  { line, skill }: NonNullable<SendOptions["command"]>,
  library: SkillLibrary,
): Promise<DoneReason> {
  const active = await library.get(skill ?? "");
  const exec: Workbench["exec"] = async (...call) => checked(await bench.exec(...call), line, active);
  const id = crypto.randomUUID();
  const call: ToolCallEvent = { type: "tool-call", id, name: "bash", input: { command: line } };
  const tool: Tool = {
    name: call.name,
    description: "",
    inputSchema: objectOf({ command: STRING }),
    run: (_, context) => runCommand({ ...bench, exec }, line, context, skill),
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
