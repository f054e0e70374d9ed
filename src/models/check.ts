import type { LanguageModelV3FunctionTool } from "@ai-sdk/provider";
import type { Model, ModelPart, ModelRequest, PrepareOptions, TokenUsage } from "../core/model.ts";
import type { ModelCheck } from "./config.ts";

const WEATHER: LanguageModelV3FunctionTool = {
  type: "function",
  name: "get_weather",
  description: "Gets the weather in a city.",
  inputSchema: { type: "object", properties: { city: { type: "string" } }, required: ["city"] },
};
const MAX_TOKENS = 48;

/** Times are in seconds. */
async function timedReply(model: Model, question: string, request: Omit<ModelRequest, "prompt">) {
  const prompt: ModelRequest["prompt"] = [{ role: "user", content: [{ type: "text", text: question }] }];
  const parts: ModelPart[] = [];
  let usage: TokenUsage = {};
  let first: number | undefined;
  const start = performance.now();
  for await (const part of model.stream({ prompt, maxOutputTokens: MAX_TOKENS, ...request })) {
    if (part.type === "finish") usage = part.usage;
    else if (part.type !== "progress") first ??= performance.now();
    parts.push(part);
  }
  const end = performance.now();
  first ??= end;
  return { parts, usage, waited: (first - start) / 1000, wrote: (end - first) / 1000 };
}

const rate = (tokens: number, seconds: number) => (tokens > 0 && seconds > 0 ? tokens / seconds : undefined);

export async function checkModel(model: Model, options: PrepareOptions): Promise<ModelCheck> {
  const { signal } = options;
  await model.prepare(options);
  const prose = await timedReply(model, "Describe the sea in three sentences.", { tools: [], signal });
  const tool = await timedReply(model, "What is the weather in Lisbon?", {
    tools: [WEATHER],
    toolChoice: "required",
    signal,
  });
  const call = tool.parts.find((part) => part.type === "tool-call");
  return {
    text: prose.parts.map((part) => (part.type === "text" ? part.text : "")).join(""),
    firstTokenSeconds: prose.waited,
    // The first token ends the wait, so it is not among those timed.
    tokensPerSecond: rate((prose.usage.outputTokens ?? 0) - 1, prose.wrote),
    toolCall: {
      ok: call?.name === WEATHER.name && /^\{\s*"city":\s*"Lisbo[^"]*"\s*\}$/i.test(call.input),
      written: call ? `${call.name} ${call.input}` : "",
      seconds: tool.waited + tool.wrote,
    },
  };
}
