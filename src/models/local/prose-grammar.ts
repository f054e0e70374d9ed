import { CALL_OPEN } from "./chat-format.ts";

// The tag's first character occurs in it once, so a near miss needs no backtracking.
const beginnings = [...CALL_OPEN]
  .slice(1)
  .map((next, index) => ({ start: CALL_OPEN.slice(0, index + 1), next }));

/**
 * Rules in the notation that llama.cpp and xgrammar share: `prose` is any text without the call tag. xgrammar
 * masks a token in 1 ms inside a run such as `plain`, and in 100 ms if each character is a choice of its own.
 */
export const PROSE_RULES = `prose ::= plain (begun* missed plain)* begun*
plain ::= [^<]*
begun ::= ${beginnings.map(({ start }) => `"${start}"`).join(" | ")}
missed ::= ${beginnings.map(({ start, next }) => `"${start}" [^<${next}]`).join(" | ")}`;

/** A model that wants a call would otherwise open with most of the tag, and then write the call as prose. */
export const ANSWER_GRAMMAR = `root ::= [^< \\n] prose\n${PROSE_RULES}`;
