/**
 * Models behind one protocol make opposite demands, and their names do not tell which. So a request is amended
 * when its refusal names one of these.
 */
import type { LanguageModelV3CallOptions, LanguageModelV3Message } from "@ai-sdk/provider";

type Call = LanguageModelV3CallOptions;
type Reply = Extract<LanguageModelV3Message, { role: "assistant" }>;

export interface Amendment {
  refusal: RegExp;
  amend(call: Call): Call;
}

const withReplies = (call: Call, change: (reply: Reply) => Reply["content"]): Call => ({
  ...call,
  prompt: call.prompt.map((it) => (it.role === "assistant" ? { ...it, content: change(it) } : it)),
});

const withOptions = (call: Call, options: Call["providerOptions"]): Call => ({
  ...call,
  providerOptions: { ...call.providerOptions, ...options },
});

/** Such properties are named in the description instead, so that the model still writes their real names. */
function withPlainProperties(tool: NonNullable<Call["tools"]>[number]) {
  if (tool.type !== "function") return tool;
  const { properties = {}, required = [] } = tool.inputSchema;
  const isPlain = (name: string) => /^[\w.-]{1,64}$/.test(name);
  const part = (plain: boolean) => ({
    properties: Object.fromEntries(Object.entries(properties).filter(([name]) => isPlain(name) === plain)),
    required: required.filter((name) => isPlain(name) === plain),
  });
  if (Object.keys(properties).every(isPlain)) return tool;
  return {
    ...tool,
    description: `${tool.description ?? ""}\nIt also takes these arguments: ${JSON.stringify(part(false))}`,
    inputSchema: { ...tool.inputSchema, ...part(true), additionalProperties: true },
  };
}

export const AMENDMENTS: readonly Amendment[] = [
  {
    // Claude's thinking is tied to the prompt before it, which changes with the date, the tools and compaction.
    refusal: /bound to a different conversation/,
    amend: (call) =>
      withOptions(call, {
        anthropic: { thinking: { blockBinding: { prefixMismatchBehavior: "drop_block" } } },
      }),
  },
  {
    // Claude, given a name such as `filter[id]` or one in Chinese.
    refusal: /Property keys should match pattern/,
    amend: (call) => ({ ...call, tools: call.tools?.map(withPlainProperties) }),
  },
  {
    // GPT-5.6 has tools or reasoning in this protocol, not both.
    refusal: /set reasoning_effort to 'none'/,
    amend: (call) => withOptions(call, { openaiCompatible: { reasoningEffort: "none" } }),
  },
  {
    // Groq, Cerebras and Mistral take back neither reasoning nor its signatures.
    refusal: /^(?=.*(reasoning|extra)_content)(?=.*(is unsupported|extra_forbidden))/,
    amend: (call) =>
      withReplies(call, ({ content }) =>
        content.flatMap(({ providerOptions: _, ...part }) => (part.type === "reasoning" ? [] : part)),
      ),
  },
  {
    // DeepSeek wants some with every reply, also one that another model wrote.
    refusal: /Missing `reasoning_content`|reasoning_content.*must be passed back/,
    amend: (call) =>
      withReplies(call, ({ content }) =>
        content.some((part) => part.type === "reasoning" && part.text)
          ? content
          : [{ type: "reasoning", text: " " }, ...content],
      ),
  },
  {
    // DeepSeek cannot be made to call a tool while it thinks.
    refusal: /does not support this tool_choice/,
    amend: (call) => (call.toolChoice?.type === "required" ? { ...call, toolChoice: undefined } : call),
  },
];
