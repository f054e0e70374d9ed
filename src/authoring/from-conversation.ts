import type { AgentEvent } from "../core/events.ts";
import { quoteCommand } from "../core/exec.ts";
import { WORKSPACE } from "../files/paths.ts";
import { interpreterByEnding } from "../sandbox/layout.ts";
import type { Outline } from "./templates.ts";

const MOST_REQUEST_CHARS = 200;

const brief = (text: string) => [...text.trim().replace(/\s+/g, " ")].slice(0, MOST_REQUEST_CHARS).join("");

function fenced(command: string): string {
  const fence = "`".repeat(
    (command.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3),
  );
  return `${fence}sh\n${command}\n${fence}`;
}

/** The requests, and the commands that worked. `readScript` gives a workspace file's text, if it is there. */
export async function outlineOf(
  events: readonly AgentEvent[],
  readScript: (path: string) => Promise<string | undefined>,
): Promise<Outline | undefined> {
  const files: Record<string, string> = {};
  const inputs = new Map<string, { code?: unknown; args?: unknown } | null>();
  const requests: string[] = [];
  const parts: string[] = [];

  /** Takes the scripts that a command runs into the skill. */
  const withScripts = async (command: string) => {
    const words = command.split(/([\s;|&"']+)/);
    for (const [at, word] of words.entries()) {
      const path = word.replace(`${WORKSPACE}/`, "").replace(/^\.\//, "");
      const source = interpreterByEnding(path) && (await readScript(path));
      if (!source) continue;
      const own = `scripts/${path.replace(/^scripts\//, "")}`;
      files[own] = source;
      words[at] = own;
    }
    return words.join("");
  };

  for (const event of events) {
    if (event.type === "user" && event.text.trim()) {
      requests.push(brief(event.text));
      parts.push(`## ${brief(event.text)}`);
    }
    if (event.type === "tool-call") inputs.set(event.id, event.input as { code?: unknown });
    if (event.type !== "tool-result" || event.isError || event.exitCode !== 0 || !event.command) continue;
    const { code, args } = inputs.get(event.id) ?? {};
    if (typeof code === "string") {
      const path = `scripts/step${Object.keys(files).length + 1}.py`;
      files[path] = code;
      parts.push(fenced(quoteCommand(["python", path, ...(Array.isArray(args) ? args.map(String) : [])])));
    } else {
      if (event.ranAs) parts.push(`With the skill ${event.ranAs}:`);
      parts.push(fenced(await withScripts(event.command)));
    }
    if (event.changed?.length) parts.push(`This writes ${event.changed.join(", ")}.`);
  }
  const [first] = requests;
  if (first === undefined) return undefined;
  const lead = "These steps worked before. Change the names of files and the values to suit the request.";
  const answer = events.findLast((event) => event.type === "text");
  if (answer?.type === "text") parts.push("## An answer to model yours on", answer.text.trim());
  return {
    description: `Use when asked something like: ${first.replace(/[<>]/g, "")}`,
    body: [lead, ...parts].join("\n\n"),
    requests: [first],
    files,
  };
}
