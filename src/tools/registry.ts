import type { JSONSchema7 } from "@ai-sdk/provider";
import { abortable } from "../core/abort.ts";
import { SkilltabError } from "../core/errors.ts";
import {
  type CallableSpec,
  type CallableTools,
  type CallOptions,
  type HostTool,
  type ToolOutcome,
  textOf,
} from "../core/tool.ts";
import type { Grants } from "../sandbox/grants.ts";

const MOST_NAMES = 20;

export interface Callable extends CallableSpec {
  needsApproval?: boolean;
  execute(
    input: Record<string, unknown>,
    options: Pick<CallOptions, "signal" | "onProgress">,
  ): Promise<ToolOutcome>;
}

/** Where the MCP tools come from. With a `name`, only its server need be reached, and failing to is an error. */
export type RemoteTools = (signal: AbortSignal, name?: string) => Promise<Callable[]>;

function callableOf(tool: HostTool): Callable {
  const { name, description, inputSchema, needsApproval } = tool;
  return {
    name,
    description,
    needsApproval,
    inputSchema: inputSchema as JSONSchema7,
    async execute(input, { signal }) {
      const value = await tool.execute(input, { signal });
      return { text: textOf(value), value, isError: false, files: [] };
    },
  };
}

/** The one way to a host or MCP tool, for the model, scripts and workflows: it checks the input and the grant. */
export class ToolRegistry implements CallableTools {
  readonly #host: Callable[];
  readonly #remote: RemoteTools;
  readonly #grants: Grants;

  constructor(host: readonly HostTool[], remote: RemoteTools, grants: Grants) {
    this.#host = host.map(callableOf);
    this.#remote = remote;
    this.#grants = grants;
  }

  async list(signal: AbortSignal): Promise<CallableSpec[]> {
    const remote = (await this.#remote(signal)).filter(({ name }) => !this.#hostTool(name));
    return [...this.#host, ...remote].map(({ execute: _, needsApproval: __, ...spec }) => spec);
  }

  async call(name: string, input: unknown, options: CallOptions): Promise<ToolOutcome> {
    const { principal, signal, onProgress } = options;
    const tool = this.#hostTool(name) ?? (await this.#remote(signal, name)).find((it) => it.name === name);
    if (!tool) {
      const names = (await this.list(signal)).slice(0, MOST_NAMES).map((it) => it.name);
      const hint = names.length > 0 ? `Some that exist: ${names.join(", ")}.` : "None is set up.";
      throw new SkilltabError(
        "no-such-tool",
        `There is no host or MCP tool ${JSON.stringify(name)}. ${hint}`,
      );
    }
    const valid = (await import("../core/validate.ts")).validInput(tool, input);
    const { isAllowed = (target) => this.#grants.allow({ kind: "tool", principal, target }) } = options;
    // The host gave its tools to the conversation, not to every skill in it.
    const mustAsk = tool.needsApproval || principal.kind === "skill" || options.isAllowed;
    if (mustAsk && !(await abortable(isAllowed(name), signal))) {
      throw new SkilltabError(
        "tool-denied",
        `The user did not allow ${name}. Do not call it again unless they ask.`,
      );
    }
    // An approval that comes after Stop must not start the tool.
    signal.throwIfAborted();
    return abortable(tool.execute(valid, { signal, onProgress }), signal);
  }

  #hostTool(name: string): Callable | undefined {
    return this.#host.find((tool) => tool.name === name);
  }
}
