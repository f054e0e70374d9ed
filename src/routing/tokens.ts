import type { Budget, Room } from "../core/tool.ts";

const SMALL_WINDOW_TOKENS = 16_384;

/** Tokens per character, on the safe side of common tokenizers: many give each digit or Chinese character one. */
function weightOf(code: number): number {
  if (code >= 0x800) return 1;
  if (code >= 0x80) return 0.5;
  if (code === 32 || (code >= 97 && code <= 122)) return 0.22;
  return code >= 48 && code <= 57 ? 1 : 0.55;
}

export function estimateTokens(text: string): number {
  let tokens = 0;
  for (let index = 0; index < text.length; index++) tokens += weightOf(text.charCodeAt(index));
  return Math.ceil(tokens);
}

/** How many characters fit, from the start or from the end. */
function lengthWithin(text: string, room: Room, fromEnd = false): number {
  const most = Math.min(text.length, Math.floor(room.chars));
  let tokens = 0;
  for (let length = 0; length < most; length++) {
    tokens += weightOf(text.charCodeAt(fromEnd ? text.length - 1 - length : length));
    if (tokens > room.tokens) return length;
  }
  return most;
}

export function fits(text: string, room: Room): boolean {
  return lengthWithin(text, room) === text.length;
}

/** The start of `text` that fits: whole lines where that costs less than half, and never half a character. */
export function headWithin(text: string, room: Room): string {
  const head = text.slice(0, lengthWithin(text, room));
  if (head.length === text.length) return text;
  const lineEnd = head.lastIndexOf("\n") + 1;
  return lineEnd > head.length / 2 ? head.slice(0, lineEnd) : head.replace(/[\ud800-\udbff]$/, "");
}

export function scaleRoom({ tokens, chars }: Room, share: number): Room {
  return { tokens: tokens * share, chars: chars * share };
}

/** Keeps both ends, because a failure and a summary come last. `note` says where the middle went. */
export function cutMiddle(text: string, room: Room, note: (headLength: number) => string): string {
  if (fits(text, room)) return text;
  const sample = `\n${note(text.length)}\n`;
  const left = {
    tokens: room.tokens - estimateTokens(sample),
    chars: Math.max(room.chars - sample.length, 0),
  };
  const head = headWithin(text, scaleRoom(left, 0.6));
  const tail = text.slice(text.length - lengthWithin(text, scaleRoom(left, 0.4), true));
  return `${head}\n${note(head.length)}\n${tail.replace(/^[\udc00-\udfff]/, "")}`;
}

export function budgetOf(contextTokens: number, toolOutputChars: number): Budget {
  const isSmall = contextTokens <= SMALL_WINDOW_TOKENS;
  return {
    isSmall,
    promptTokens: contextTokens - Math.min(contextTokens * 0.15, 16_000),
    catalogueTokens: Math.min(contextTokens * 0.1, 10_000),
    shortListTokens: Math.min(contextTokens * 0.07, 500),
    previews: { tokens: Math.min(contextTokens * 0.06, 1500), chars: toolOutputChars },
    skill: { tokens: contextTokens * (isSmall ? 0.2 : 0.3), chars: Number.POSITIVE_INFINITY },
    output: { tokens: contextTokens * 0.15, chars: toolOutputChars },
  };
}
