import { attach } from "../agent/attachments.ts";
import type { Principal } from "../core/exec.ts";
import type { CallableSpec, CallableTools, Tool } from "../core/tool.ts";
import type { Workbench } from "./toolkit.ts";

/** A host or MCP tool as the loop sees it. Its images and other files go to the workspace. */
export function outsideTool(
  { name, description, inputSchema }: CallableSpec,
  { registry, bench, principal }: { registry: CallableTools; bench: Workbench; principal: Principal },
): Tool {
  return {
    name,
    description,
    inputSchema,
    isHosts: true,
    async run(input, { signal, onProgress }) {
      const { text, isError, files } = await registry.call(name, input, {
        principal,
        signal,
        onProgress: ({ progress, total, message }) => {
          const fraction = total ? Math.min(progress / total, 1) : 0;
          onProgress?.({ phase: "load", fraction, tool: name, message });
        },
      });
      if (files.length === 0) return { output: text, isError };
      const entries = files.map((file): [string, File] => [`tool-output/${file.name}`, file]);
      const saved = await bench.withFiles((workspace) => attach(workspace, entries), signal);
      const changed = saved.map(({ path }) => path);
      return {
        output: `${text}\n[Saved in the workspace: ${changed.join(", ")}]`.trimStart(),
        isError,
        changed,
      };
    },
  };
}
