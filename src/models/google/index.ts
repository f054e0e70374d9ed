import { createGoogleGenerativeAI } from "@ai-sdk/google";
import type { Endpoint } from "../remote/endpoint.ts";
import { withCalls, withParts } from "../remote/rewrite.ts";
import type { Connection } from "../remote/sdk-model.ts";

// Gemini refuses a name such as `3d-print`. No tool of ours has a dot in its name, so the prefix is no tool's.
const PREFIX = "tool.";
const fitted = (name: string) => (/^[a-z_]/i.test(name) ? name : PREFIX + name);

export function connect({ baseURL, fetch }: Endpoint, model: string): Connection {
  const gemini = createGoogleGenerativeAI({ baseURL, fetch, apiKey: "set by the endpoint" })(model);
  return {
    async doStream({ prompt, tools, ...call }) {
      const result = await gemini.doStream({
        ...call,
        prompt: withCalls(prompt, ({ toolName }) => ({ toolName: fitted(toolName) })),
        tools: tools?.map((tool) => ({ ...tool, name: fitted(tool.name) })),
      });
      return withParts(result, (part) =>
        part.type === "tool-call" && part.toolName.startsWith(PREFIX)
          ? { ...part, toolName: part.toolName.slice(PREFIX.length) }
          : part,
      );
    },
  };
}
