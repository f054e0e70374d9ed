import {
  dataFrame,
  demand,
  isObject,
  type SeenMessage,
  SIGNATURE,
  schemasIn,
  type WireFormat,
} from "./format.ts";

interface Part {
  text?: string;
  thought?: boolean;
  thoughtSignature?: string;
  functionCall?: { name: string; args: unknown };
  functionResponse?: { name: string; response: { content: unknown } };
}

interface Body {
  systemInstruction?: { parts: Part[] };
  contents: { role: "user" | "model"; parts: Part[] }[];
  tools?: {
    functionDeclarations: {
      name: string;
      description?: string;
      parameters?: unknown;
      parametersJsonSchema?: unknown;
    }[];
  }[];
}

/** Gemini pairs calls and responses by position, so that and the name stand in for an id. */
function parseContent({ role, parts }: Body["contents"][number]): SeenMessage[] {
  demand(parts.length > 0, "contents.parts must not be empty.");
  const calls = parts.filter((part) => part.functionCall);
  demand(
    calls.length === 0 ||
      [SIGNATURE, "skip_thought_signature_validator"].includes(calls[0]?.thoughtSignature ?? ""),
    "Function call is missing a thought_signature in functionCall parts.",
  );
  const toolCalls = calls
    .flatMap((part) => part.functionCall ?? [])
    .map(({ name, args }, index) => {
      demand(isObject(args), "Invalid value at 'function_call.args' (google.protobuf.Struct)");
      return { id: `${name}-${index}`, name, input: args };
    });
  const results = parts
    .flatMap((part) => part.functionResponse ?? [])
    .map(({ name, response: { content } }, index) => ({
      role: "tool" as const,
      text: typeof content === "string" ? content : JSON.stringify(content),
      toolCallId: `${name}-${index}`,
    }));
  if (results.length === parts.length) return results;
  const text = parts.flatMap((part) => (part.thought ? [] : (part.text ?? []))).join("\n");
  return [
    ...results,
    { role: role === "model" ? "assistant" : "user", text, ...(calls.length > 0 && { toolCalls }) },
  ];
}

const SCHEMA_FIELDS =
  /^(type|format|title|description|nullable|enum|properties|required|items|anyOf|default|pattern|(min|max)(imum|Items|Length))$/;

function checkSchema(parameters: unknown) {
  for (const schema of schemasIn(parameters)) {
    for (const field of Object.keys(schema))
      demand(SCHEMA_FIELDS.test(field), `Unknown name "${field}": Cannot find field.`);
    const { type, items, properties = {}, required = [], format = "enum", anyOf } = schema;
    demand(type !== "array" || isObject(items), "items: missing field.");
    demand(!anyOf || !(items || type), "When using any_of, it must be the only field set.");
    for (const name of required as string[])
      demand(Object.hasOwn(properties as object, name), "required: property is not defined");
    demand(
      type !== "string" || format === "enum" || format === "date-time",
      "format: only 'enum' and 'date-time' are supported for STRING type",
    );
  }
}

const chunk = (parts: Part[], end?: object, usageMetadata?: object) =>
  dataFrame({ candidates: [{ content: { role: "model", parts }, index: 0, ...end }], usageMetadata });

export const google: WireFormat = {
  provider: "google",
  basePath: "v1beta",
  toolName: /^[a-z_][\w.:-]{0,127}$/i,
  chatPath: /^\/v1beta\/models\/[^/]+:streamGenerateContent$/,
  corsHeaders: ["x-goog-api-key", "content-type"],
  keyOf: (headers) => headers["x-goog-api-key"],

  parse(body: Body, url) {
    demand(url.searchParams.get("alt") === "sse", "Only alt=sse is scripted.");
    for (const { parameters } of body.tools?.[0]?.functionDeclarations ?? []) checkSchema(parameters);
    return {
      model: /models\/(.+):/.exec(url.pathname)?.[1] ?? "",
      system: (body.systemInstruction?.parts ?? []).map(({ text }) => text).join("\n"),
      messages: body.contents.flatMap(parseContent),
      tools: (body.tools ?? [])
        .flatMap((tool) => tool.functionDeclarations)
        .map(({ name, description, parameters, parametersJsonSchema }) => ({
          name,
          description,
          inputSchema: parameters ?? parametersJsonSchema,
        })),
    };
  },

  frames: ({ text, reasoning, toolCalls, truncated }) => ({
    content: [
      ...reasoning.map((text) => chunk([{ text, thought: true }])),
      ...text.map((text) => chunk([{ text }])),
      ...toolCalls.map(({ name, input }, index) =>
        chunk([{ functionCall: { name, args: input }, ...(index === 0 && { thoughtSignature: SIGNATURE }) }]),
      ),
    ],
    ending: [
      chunk(
        [{ text: "" }],
        { finishReason: truncated ? "MAX_TOKENS" : "STOP" },
        { promptTokenCount: 100, candidatesTokenCount: 20, totalTokenCount: 120 },
      ),
    ],
  }),

  error(failure, detail) {
    const exceeded = "You exceeded your current quota, please check your plan and billing details.";
    const violation = (quotaId: string) => ({
      "@type": "type.googleapis.com/google.rpc.QuotaFailure",
      violations: [{ quotaId }],
    });
    const [code, status, message, details] = (
      {
        auth: [
          400,
          "INVALID_ARGUMENT",
          "API key not valid. Please pass a valid API key.",
          [{ reason: "API_KEY_INVALID" }],
        ],
        "not-found": [404, "NOT_FOUND", `models/${detail} is not found for API version v1beta.`, []],
        "rate-limit": [
          429,
          "RESOURCE_EXHAUSTED",
          exceeded,
          [violation("GenerateRequestsPerMinutePerProjectPerModel-FreeTier")],
        ],
        quota: [
          429,
          "RESOURCE_EXHAUSTED",
          exceeded,
          [violation("GenerateRequestsPerDayPerProjectPerModel-FreeTier")],
        ],
        overflow: [
          400,
          "INVALID_ARGUMENT",
          "The input token count (9000) exceeds the maximum number of tokens allowed (8192).",
          [],
        ],
        server: [500, "INTERNAL", "An internal error has occurred.", []],
        invalid: [400, "INVALID_ARGUMENT", detail, []],
      } as const
    )[failure];
    return { status: code, body: { error: { code, message, status, details } } };
  },
  errorFrame: dataFrame,

  modelList: (models) => ({
    models: [
      ...models.map((id) => ({ name: `models/${id}`, supportedGenerationMethods: ["generateContent"] })),
      { name: "models/aqa", supportedGenerationMethods: ["generateAnswer"] },
    ],
  }),
};
