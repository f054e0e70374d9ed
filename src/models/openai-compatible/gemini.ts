/** Gemini refuses a history whose calls have lost their signatures. OpenRouter has its own place for them. */
import type { LanguageModelV3StreamPart } from "@ai-sdk/provider";

/** Google's stand-in, for a call that another model made. */
const UNSIGNED = "skip_thought_signature_validator";
const ENCRYPTED = "reasoning.encrypted";

export interface WireMessage {
  tool_calls?: { id: string; extra_content?: { google: { thought_signature: string } } }[];
}

interface WireChunk {
  choices?: { delta?: { reasoning_details?: { type?: string; data?: string }[] } }[];
}

/** Only the first call of a message has one. */
export function withSignature(message: WireMessage, isOpenRouter: boolean): object {
  const [first, ...others] = message.tool_calls ?? [];
  if (!first) return message;
  const { extra_content = { google: { thought_signature: UNSIGNED } }, ...call } = first;
  if (!isOpenRouter) return { ...message, tool_calls: [{ ...call, extra_content }, ...others] };
  const data = extra_content.google.thought_signature;
  const detail = { type: ENCRYPTED, data, id: call.id, format: "google-gemini-v1", index: 0 };
  return { ...message, tool_calls: [call, ...others], reasoning_details: [detail] };
}

/** For one reply: gives its first call the signature that OpenRouter sent, which the SDK passes over. */
export function signatureKeeper(): (part: LanguageModelV3StreamPart) => LanguageModelV3StreamPart {
  let thoughtSignature: string | undefined;
  return (part) => {
    if (part.type === "raw") {
      const details = (part.rawValue as WireChunk | undefined)?.choices?.[0]?.delta?.reasoning_details;
      thoughtSignature ??= details?.find(({ type }) => type === ENCRYPTED)?.data;
    }
    if (part.type !== "tool-call" || !thoughtSignature) return part;
    const providerMetadata = { google: { thoughtSignature } };
    thoughtSignature = undefined;
    return { ...part, providerMetadata };
  };
}
