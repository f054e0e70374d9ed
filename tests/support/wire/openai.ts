import {
  argumentPieces,
  dataFrame,
  demand,
  type SeenMessage,
  SIGNATURE,
  schemasIn,
  type WireFormat,
} from "./format.ts";

interface Message {
  role: "system" | SeenMessage["role"];
  content: string | { text: string }[] | null;
  tool_call_id?: string;
  tool_calls?: {
    id: string;
    function: { name: string; arguments: string };
    extra_content?: { google: { thought_signature: string } };
  }[];
  reasoning_content?: string;
  reasoning_details?: { data: string }[];
}

interface Body {
  model: string;
  messages: Message[];
  reasoning_effort?: string;
  tool_choice?: string;
  tools?: { function: { name: string; description?: string; parameters: unknown } }[];
}

const textOf = ({ content }: Message) =>
  Array.isArray(content) ? content.map((part) => part.text).join("\n") : (content ?? "");

const signed = (signature: (message: Message) => unknown) => (body: Body) =>
  demand(
    body.messages.every(
      (it) => !it.tool_calls || [SIGNATURE, "skip_thought_signature_validator"].includes(`${signature(it)}`),
    ),
    "Function call is missing a thought_signature in functionCall parts.",
  );

/** What particular services demand, by the name of a model that stands for them. */
const DIALECTS: Record<string, (body: Body) => void> = {
  "gpt-5.6": ({ tools, reasoning_effort }) =>
    demand(
      !tools || reasoning_effort === "none",
      "Function tools with reasoning_effort are not supported for gpt-5.6 in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
    ),
  groq: ({ messages }) =>
    demand(
      messages.every((it) => it.reasoning_content === undefined),
      "'messages.1' : property 'reasoning_content' is unsupported",
    ),
  deepseek({ messages, tool_choice }) {
    demand(tool_choice !== "required", "Thinking mode does not support this tool_choice");
    demand(
      messages.every((it) => !it.tool_calls || it.reasoning_content),
      "The `reasoning_content` in the thinking mode must be passed back to the API.",
    );
  },
  "gemini-3": signed((it) => it.tool_calls?.[0]?.extra_content?.google.thought_signature),
  // On OpenRouter.
  "google/gemini-3": signed((it) => it.reasoning_details?.[0]?.data),
};

function checkSchema(parameters: unknown) {
  const schemas = schemasIn(parameters);
  const [root = {}] = schemas;
  demand(
    root.type === "object" && !["oneOf", "anyOf", "allOf", "enum", "not"].some((key) => key in root),
    "Invalid schema: schema must have type 'object' and not have 'oneOf'/'anyOf'/'allOf'/'enum'/'not' at the top level.",
  );
  demand(root.properties, "Invalid schema: object schema missing properties.");
  for (const { type, items } of schemas)
    demand(![type].flat().includes("array") || items, "Invalid schema: array schema missing items.");
}

const chunk = (delta: object, finish_reason: string | null = null) =>
  dataFrame({
    id: "chatcmpl-1",
    object: "chat.completion.chunk",
    choices: [{ index: 0, delta, finish_reason }],
  });

export const openai: WireFormat = {
  provider: "openai-compatible",
  basePath: "v1",
  toolName: /^[\w-]{1,64}$/,
  chatPath: /^\/v1\/chat\/completions$/,
  corsHeaders: ["authorization", "content-type"],
  keyOf: (headers) => headers.authorization?.replace(/^Bearer /, ""),

  parse(body: Body) {
    const { model, messages, tools } = body;
    DIALECTS[model]?.(body);
    demand(tools || !body.tool_choice, "'tool_choice' is only allowed when 'tools' are specified.");
    demand((tools?.length ?? 0) <= 128, "Invalid 'tools': array too long.");
    for (const tool of tools ?? []) checkSchema(tool.function.parameters);
    demand(tools?.length !== 0, "Invalid 'tools': empty array.");
    for (const message of messages) {
      demand((message.tool_call_id?.length ?? 0) <= 40, "Invalid 'tool_call_id': string too long.");
      demand(message.tool_calls?.length !== 0, "Invalid 'tool_calls': empty array.");
      demand(
        message.content != null || message.tool_calls,
        "Invalid value for 'content': expected a string.",
      );
    }
    return {
      model,
      system: messages.flatMap((message) => (message.role === "system" ? textOf(message) : [])).join("\n"),
      messages: messages.flatMap((message) =>
        message.role === "system"
          ? []
          : {
              role: message.role,
              text: textOf(message),
              toolCallId: message.tool_call_id,
              toolCalls: message.tool_calls?.map(({ id, function: call }) => ({
                id,
                name: call.name,
                input: JSON.parse(call.arguments),
              })),
            },
      ),
      tools: (tools ?? []).map(({ function: { parameters, ...tool } }) => ({
        ...tool,
        inputSchema: parameters,
      })),
    };
  },

  frames: ({ text, reasoning, toolCalls, truncated }, { model }: Body) => ({
    content: [
      chunk({ role: "assistant", content: "" }),
      ...reasoning.map((reasoning_content) => chunk({ reasoning_content })),
      ...text.map((content) => chunk({ content })),
      ...(model === "google/gemini-3"
        ? [chunk({ reasoning_details: [{ type: "reasoning.encrypted", data: SIGNATURE }] })]
        : []),
      ...toolCalls.flatMap(({ id, name, input }, index) => [
        chunk({
          tool_calls: [
            {
              index,
              id,
              type: "function",
              function: { name, arguments: "" },
              ...(model === "gemini-3" &&
                index === 0 && { extra_content: { google: { thought_signature: SIGNATURE } } }),
            },
          ],
        }),
        ...argumentPieces(input).map((piece) =>
          chunk({ tool_calls: [{ index, function: { arguments: piece } }] }),
        ),
      ]),
    ],
    ending: [
      chunk({}, truncated ? "length" : toolCalls.length ? "tool_calls" : "stop"),
      dataFrame({ choices: [], usage: { prompt_tokens: 100, completion_tokens: 20, total_tokens: 120 } }),
      "data: [DONE]\n\n",
    ],
  }),

  error(failure, detail) {
    const [status, code, message] = (
      {
        auth: [401, "invalid_api_key", `Incorrect API key provided: ${detail}.`],
        "not-found": [
          404,
          "model_not_found",
          `The model \`${detail}\` does not exist or you do not have access to it.`,
        ],
        "rate-limit": [
          429,
          "rate_limit_exceeded",
          "Rate limit reached on requests per min (RPM): Limit 3, Used 3. Add a payment method at https://platform.openai.com/account/billing.",
        ],
        quota: [
          429,
          "insufficient_quota",
          "You exceeded your current quota, please check your plan and billing details.",
        ],
        overflow: [
          400,
          "context_length_exceeded",
          "This model's maximum context length is 8192 tokens. However, your messages resulted in 9000 tokens.",
        ],
        server: [500, "server_error", "The server had an error while processing your request."],
        invalid: [400, null, detail],
      } as const
    )[failure];
    const type = failure === "server" || failure === "quota" ? code : "invalid_request_error";
    return { status, body: { error: { message, type, param: null, code } } };
  },
  errorFrame: dataFrame,

  modelList: (models) => ({
    object: "list",
    data: [...models, "text-embedding-3-small"].map((id) => ({ id, object: "model" })),
  }),
};
