/** Writes a conversation's successful calls down as a workflow. */
import { stringify } from "yaml";
import { afterEvent } from "../agent/event-log.ts";
import { SkilltabError } from "../core/errors.ts";
import type { AgentEvent, ToolResultEvent } from "../core/events.ts";
import { quoteCommand } from "../core/exec.ts";
import { isRecord } from "../core/signature.ts";
import { safeName } from "../skills/names.ts";
import { escapeBraces, mapTexts } from "./template.ts";

/** These change nothing, so there is nothing to repeat. */
const LOOKUPS = [
  "load_skill",
  "search_skills",
  "search_tools",
  "read_skill_resource",
  "read_file",
  "list_files",
];
/** A shorter text may equal an earlier result by chance. */
const LEAST_LINKED_CHARS = 8;
const EDIT = `import pathlib, sys
path, old, new = sys.argv[1:]
text = pathlib.Path(path).read_bytes().decode()
if text.count(old) != 1:
    sys.exit(f"{path} does not hold the text to replace exactly once.")
pathlib.Path(path).write_bytes(text.replace(old, new).encode())`;

export interface Known {
  /** By the name of a typed script's tool: what a step calls it. */
  typed: ReadonlyMap<string, string>;
  tools: ReadonlySet<string>;
}

function stepOf(
  result: ToolResultEvent,
  input: Record<string, unknown>,
  skill: string | undefined,
  known: Known,
) {
  const { name, command } = result;
  const path = String(input.path);
  if (known.tools.has(name)) return { tool: name, input };
  if (command) return { run: command, skill: result.ranAs ?? skill };
  if (known.typed.has(name)) return { skill: known.typed.get(name), input };
  if (name === "write_file") {
    const folder = path.replace(/\/?[^/]*$/, "");
    const write = `cat > ${quoteCommand([path])}`;
    return {
      run: folder ? `${quoteCommand(["mkdir", "-p", "--", folder])} && ${write}` : write,
      stdin: input.content,
    };
  }
  if (name !== "edit_file") return undefined;
  return { run: quoteCommand(["python", "-c", EDIT, path, String(input.old_text), String(input.new_text)]) };
}

function fieldsOf(output: string): [string, unknown][] {
  try {
    const value = JSON.parse(output);
    return isRecord(value) ? Object.entries(value).filter(([key]) => /^\w+$/.test(key)) : [];
  } catch {
    return [];
  }
}

/** A text that an earlier call returned becomes a reference to it. Throws `no-calls`. */
export function recordWorkflow(title: string, events: readonly AgentEvent[], known: Known): string {
  const inputs = new Map<string, unknown>();
  const links = new Map<unknown, string>();
  const steps: object[] = [];
  const omitted = new Set<string>();
  let loaded: readonly string[] = [];
  for (const event of events) {
    loaded = afterEvent(loaded, event);
    if (event.type === "tool-call") inputs.set(event.id, event.input);
    if (event.type !== "tool-result" || event.isError || LOOKUPS.includes(event.name)) continue;
    const step = stepOf(event, Object(inputs.get(event.id)), loaded.at(-1), known);
    if (!step) {
      omitted.add(event.name);
      continue;
    }
    const output = `step_${steps.length + 1}`;
    const link = (text: string, [key]: string[]) =>
      (key === "input" || key === "stdin") && text.length >= LEAST_LINKED_CHARS ? links.get(text) : undefined;
    steps.push({ ...Object(mapTexts(step, (text, path) => link(text, path) ?? escapeBraces(text))), output });
    links.set(event.output, `{{${output}}}`);
    if (!event.command)
      for (const [key, value] of fieldsOf(event.output)) links.set(value, `{{${output}.${key}}}`);
  }
  if (steps.length === 0)
    throw new SkilltabError("no-calls", "This conversation has no successful call to repeat.");
  const note =
    omitted.size > 0 ? `# Left out, since no step can call them: ${[...omitted].join(", ")}\n` : "";
  const name = safeName(title).replaceAll("-", "_").slice(0, 40) || "workflow";
  return (
    note + stringify({ name, description: title, steps }, { lineWidth: 0, aliasDuplicateObjects: false })
  );
}
