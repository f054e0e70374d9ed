import { SkilltabError } from "../core/errors.ts";
import type { HostTool } from "../core/tool.ts";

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
