import { createHash } from "node:crypto";
import {
  argumentPieces,
  dataFrame,
  demand,
  isObject,
  type SeenMessage,
  SIGNATURE,
  schemasIn,
  type WireFormat,
} from "./format.ts";

type Block =
  | { type: "text"; text: string }
  | { type: "thinking"; signature: string }
  | { type: "tool_use"; id: string; name: string; input: unknown }
  | { type: "tool_result"; tool_use_id: string; content: string; is_error?: boolean };

interface Body {
  model: string;
  max_tokens?: number;
  thinking?: { block_binding?: { prefix_mismatch_behavior: string } };
  system?: { text: string }[];
  messages: { role: "user" | "assistant"; content: Block[] }[];
  tools?: { name: string; description?: string; input_schema: unknown }[];
}

const event = (type: string, data: object = {}) => `event: ${type}\n${dataFrame({ type, ...data })}`;

/** Thinking is signed together with all that came before it, cache marks and other thinking aside. */
function signatureAfter({ system, tools, messages }: Body, count: number): string {
  const before = JSON.stringify([system, tools, messages.slice(0, count)], (key, part) => {
    if (key === "cache_control") return undefined;
    return Array.isArray(part) ? part.filter((block) => block?.type !== "thinking") : part;
  });
  return SIGNATURE + createHash("sha256").update(before).digest("base64");
}

function checkThinking(body: Body, betas: string) {
  const binding = body.thinking?.block_binding;
  demand(
    !binding || betas.includes("thinking-binding-controls"),
    "block_binding: Extra inputs are not permitted",
  );
  if (binding?.prefix_mismatch_behavior === "drop_block") return;
  for (const [index, { content }] of body.messages.entries())
    demand(
      content.every((block) => block.type !== "thinking" || block.signature === signatureAfter(body, index)),
      `messages.${index}.content.0: Invalid \`signature\` in \`thinking\` block. The block is bound to a different conversation.`,
    );
}

function checkSchema(schema: unknown) {
  const [root = {}, ...inner] = schemasIn(schema);
  demand(root.type === "object", "input_schema.type: Input should be 'object'");
  demand(
    !(root.oneOf || root.allOf || root.anyOf),
    "input_schema does not support oneOf, allOf, or anyOf at the top level",
  );
  demand(
    Object.keys(root.properties ?? {}).every((name) => /^[\w.-]{1,64}$/.test(name)),
    "input_schema.properties: Property keys should match pattern '^[a-zA-Z0-9_.-]{1,64}$'",
  );
  for (const { items, required = [] } of inner)
    demand(
      !Array.isArray(items) && Array.isArray(required),
      "input_schema: JSON schema is invalid. It must match JSON Schema draft 2020-12",
    );
}

function parseMessage({ role, content }: Body["messages"][number]): SeenMessage[] {
  demand(content.length > 0, "messages: all messages must have non-empty content");
  const results: SeenMessage[] = [];
  const texts: string[] = [];
  const toolCalls = [];
  for (const block of content) {
    if (block.type === "text") {
      demand(block.text.trim(), "messages: text content blocks must contain non-whitespace text");
      texts.push(block.text);
    } else if (block.type === "thinking") {
      demand(block.signature.startsWith(SIGNATURE), "Invalid `signature` in `thinking` block");
    } else if (block.type === "tool_use") {
      demand(/^[\w-]+$/.test(block.id), "tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'");
      demand(isObject(block.input), "tool_use.input: Input should be a valid dictionary");
      toolCalls.push({ id: block.id, name: block.name, input: block.input });
    } else {
      demand(texts.length === 0, "`tool_result` blocks must come first in their message");
      demand(block.content || !block.is_error, "tool_result: content cannot be empty if `is_error` is true");
      results.push({ role: "tool", text: block.content, toolCallId: block.tool_use_id });
    }
  }
  if (results.length > 0 && texts.length === 0) return results;
  return [...results, { role, text: texts.join("\n"), ...(toolCalls.length > 0 && { toolCalls }) }];
}

export const anthropic: WireFormat = {
  provider: "anthropic",
  basePath: "v1",
  toolName: /^[\w-]{1,128}$/,
  chatPath: /^\/v1\/messages$/,
  corsHeaders: [
    "x-api-key",
    "content-type",
    "anthropic-version",
    "anthropic-beta",
    "anthropic-dangerous-direct-browser-access",
  ],
  keyOf: (headers) =>
    headers.origin && headers["anthropic-dangerous-direct-browser-access"] !== "true"
      ? undefined
      : headers["x-api-key"],

  parse(body: Body, _url, headers) {
    demand(headers["anthropic-version"], "anthropic-version: header is required");
    demand(body.max_tokens, "max_tokens: Field required");
    const marks = JSON.stringify(body).match(/"cache_control":\{/g) ?? [];
    demand(marks.length <= 4, "A maximum of 4 blocks with cache_control may be provided.");
    checkThinking(body, String(headers["anthropic-beta"]));
    for (const { input_schema } of body.tools ?? []) checkSchema(input_schema);
    return {
      model: body.model,
      system: (body.system ?? []).map(({ text }) => text).join("\n"),
      messages: body.messages.flatMap(parseMessage),
      tools: (body.tools ?? []).map(({ name, description, input_schema }) => ({
        name,
        description,
        inputSchema: input_schema,
      })),
    };
  },

  frames({ text, reasoning, toolCalls, truncated }, body: Body) {
    const blocks: [start: object, deltas: object[]][] = [];
    if (reasoning.length > 0)
      blocks.push([
        { type: "thinking", thinking: "" },
        [
          ...reasoning.map((thinking) => ({ type: "thinking_delta", thinking })),
          { type: "signature_delta", signature: signatureAfter(body, body.messages.length) },
        ],
      ]);
    if (text.length > 0)
      blocks.push([{ type: "text", text: "" }, text.map((text) => ({ type: "text_delta", text }))]);
    for (const { id, name, input } of toolCalls)
      blocks.push([
        { type: "tool_use", id, name, input: {} },
        argumentPieces(input).map((partial_json) => ({ type: "input_json_delta", partial_json })),
      ]);
    const stop_reason = truncated ? "max_tokens" : toolCalls.length ? "tool_use" : "end_turn";
    return {
      content: [
        event("message_start", {
          message: {
            id: "msg_1",
            type: "message",
            role: "assistant",
            content: [],
            usage: { input_tokens: 100, output_tokens: 1 },
          },
        }),
        event("ping"),
        ...blocks.flatMap(([content_block, deltas], index) => [
          event("content_block_start", { index, content_block }),
          ...deltas.map((delta) => event("content_block_delta", { index, delta })),
          event("content_block_stop", { index }),
        ]),
      ],
      ending: [
        event("message_delta", { delta: { stop_reason, stop_sequence: null }, usage: { output_tokens: 20 } }),
        event("message_stop"),
      ],
    };
  },

  error(failure, detail) {
    const [status, type, message] = (
      {
        auth: [401, "authentication_error", "invalid x-api-key"],
        "not-found": [404, "not_found_error", `model: ${detail}`],
        "rate-limit": [
          429,
          "rate_limit_error",
          "This request would exceed your organization's rate limit of 30,000 input tokens per minute. Reduce the prompt length or the maximum tokens requested, or try again later.",
        ],
        quota: [400, "invalid_request_error", "Your credit balance is too low to access the Anthropic API."],
        overflow: [400, "invalid_request_error", "prompt is too long: 9000 tokens > 8192 maximum"],
        server: [529, "overloaded_error", "Overloaded"],
        invalid: [400, "invalid_request_error", detail],
      } as const
    )[failure];
    return { status, body: { type: "error", error: { type, message } } };
  },
  errorFrame: (body) => event("error", body),

  modelList: (models) => ({ data: models.map((id) => ({ id, type: "model" })), has_more: false }),
};
