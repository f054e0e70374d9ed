import type { JSONSchema7 } from "@ai-sdk/provider";
import { SkilltabError } from "../core/errors.ts";
import type { HostTool, Tool } from "../core/tool.ts";

/** A provider would refuse every request over one bad tool, so this fails early and names it. */
export function checkHostTools(tools: readonly HostTool[]): void {
  const names = new Set<string>();
  for (const { name, inputSchema, execute } of tools) {
    const problem =
      (!/^[\w-]{1,64}$/.test(name ?? "") && "needs a name of 1 to 64 letters, digits, _ and -") ||
      (names.has(name) && "is given twice") ||
      (inputSchema?.type !== "object" && 'needs an inputSchema with type: "object"') ||
      (typeof execute !== "function" && "needs an execute function");
    if (problem) throw new SkilltabError("bad-tool", `The tool ${JSON.stringify(name)} ${problem}.`);
    names.add(name);
  }
}

export function hostTool(
  tool: HostTool,
  isAllowed: (name: string, signal: AbortSignal) => Promise<boolean>,
): Tool {
  const { name, description } = tool;
  return {
    name,
    description,
    isHosts: true,
    inputSchema: tool.inputSchema as JSONSchema7,
    async run(input, { signal }) {
      if (tool.needsApproval && !(await isAllowed(name, signal))) {
        throw new Error(`The user did not allow ${name}. Do not call it again unless they ask.`);
      }
      // An approval that comes after Stop must not start the tool.
      signal.throwIfAborted();
      const value = await tool.execute(input, { signal });
      return { output: typeof value === "string" ? value : (JSON.stringify(value) ?? "") };
    },
  };
}
