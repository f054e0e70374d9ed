import type { Room } from "../core/tool.ts";
import { rankShards } from "./rank.ts";
import { buildShard, type Shard } from "./shard.ts";
import { estimateTokens, headWithin } from "./tokens.ts";

/** Indexed in one go; the page gets a turn before the next. */
const SLICE_CHARS = 20_000;
const LEAST_PIECE_TOKENS = 80;
/** A section that shows how to run a script is worth about two words of the request. */
const COMMAND_SCORE = 3;
const COMMAND = /\b(python3?|node|bash|uv run) +\S+\.\w+|\bscripts\//;

export interface Section {
  /** Empty for the text before the first heading. */
  heading: string;
  start: number;
  text: string;
}

/** A `#` in a fenced block is a comment, not a heading. */
export function sectionsOf(body: string): Section[] {
  const starts = [{ heading: "", start: 0 }];
  let fence: string | undefined;
  for (const { 1: marks, 2: rest, 3: heading, index } of body.matchAll(
    /^(?:[ \t]*(`{3,}|~{3,})(.*)|#{1,6} +(.+))$/gm,
  )) {
    if (marks && fence) fence = marks.startsWith(fence) && !rest?.trim() ? undefined : fence;
    else if (marks) fence = rest?.includes("`") ? undefined : marks;
    else if (heading && !fence) starts.push({ heading: heading.trim(), start: index });
  }
  return starts
    .map((section, index) => ({ ...section, text: body.slice(section.start, starts[index + 1]?.start) }))
    .filter(({ text }) => text.trim());
}

/** The score of each section for `query`. */
export async function scoreSections(sections: readonly Section[], query: string): Promise<number[]> {
  const shards: Shard[] = [];
  for (let from = 0; from < sections.length; ) {
    if (from > 0) await new Promise((resolve) => setTimeout(resolve));
    const slice = [];
    for (let chars = 0; chars < SLICE_CHARS && from < sections.length; from++) {
      const { heading, text } = sections[from] as Section;
      slice.push({ name: String(from), title: "", description: heading, body: text });
      chars += text.length;
    }
    shards.push(buildShard(slice));
  }
  const scores = new Map(rankShards(shards, query).map(({ name, score }) => [name, score]));
  return shards.flatMap(({ names }) => names.map((name) => scores.get(name) ?? 0));
}

export interface Excerpt extends Section {
  /** The length of the whole section, of which `text` may be only the start. */
  length: number;
}

/** The opening and the sections that suit `query` best, as many as fit, in the order of the text. */
export async function excerptsOf(
  sections: readonly Section[],
  query: string,
  room: Room,
): Promise<Excerpt[]> {
  const scores = await scoreSections(sections, query);
  const worth = (index: number) =>
    index === 0
      ? Number.MAX_VALUE
      : (scores[index] ?? 0) + (COMMAND.test(sections[index]?.text ?? "") ? COMMAND_SCORE : 0);
  const order = sections
    .map((section, index) => ({ section, worth: worth(index) }))
    .sort((a, b) => b.worth - a.worth);
  const excerpts: Excerpt[] = [];
  let left = room.tokens;
  for (const [place, { section }] of order.entries()) {
    if (left < LEAST_PIECE_TOKENS) break;
    // The opening leaves room for others; the best of those may be cut, and the rest come whole or not at all.
    const tokens = place === 0 && sections.length > 1 ? left / 2 : left;
    const text = headWithin(section.text, { tokens, chars: room.chars });
    if (place > 1 && text !== section.text) continue;
    excerpts.push({ ...section, text, length: section.text.length });
    left -= estimateTokens(text);
  }
  return excerpts.sort((a, b) => a.start - b.start);
}
