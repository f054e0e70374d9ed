import { stemmer } from "stemmer";
import { glossesOf } from "./glossary.ts";

const UNSPACED = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}\p{scx=Thai}`;
const LETTER = String.raw`[\p{L}\p{N}\p{M}]`;
const RUNS = new RegExp(`((?:(?=${LETTER})[${UNSPACED}])+)|(?:(?![${UNSPACED}])${LETTER})+`, "gu");
const CASE_CHANGE = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu}{2})(?=\p{Lu}\p{Ll}{2})/u;
const MOST_STEMS_KEPT = 50_000;

/** Words of grammar and of courtesy, which say nothing of a request's subject. */
const STOP_WORDS = new Set(
  `a about after again all also am an and any are as at be been before being both but by can could d did do does doing
  don each for from get give good got had has have having he hello help her here hey hi him his how i if in into is it
  its just know let like ll m me might more most much my need no not now of off ok okay on once one only or other our
  out over own please re s same she should so some such t tell than thank thanks that the their them then there these
  they this those through to too up us use used using ve very want was we were what when where which while who why will
  with would yes you your
  你好 您好 谢谢 帮我 帮忙 请问 请帮 我想 我要 我们 一下 一个 这个 那个 什么 怎么 可以 需要 如何 是否 然后 现在`.split(
    /\s+/,
  ),
);

const stems = new Map<string, string>();

function stemOf(word: string): string {
  let stem = stems.get(word);
  if (stem === undefined) {
    if (stems.size >= MOST_STEMS_KEPT) stems.clear();
    stem = stemmer(word);
    stems.set(word, stem);
  }
  return stem;
}

/**
 * Visits each word with its term, the form in which it is compared. Scripts that put no space between words give
 * overlapping pairs of characters, and `PdfReader` gives its parts as well as itself.
 */
export function eachWord(text: string, visit: (term: string, word: string) => void): void {
  const add = (word: string) => STOP_WORDS.has(word) || visit(stemOf(word), word);
  for (const [run, unspaced] of text.normalize("NFKC").matchAll(RUNS)) {
    if (unspaced) {
      const characters = [...run];
      if (characters.length === 1) add(run);
      for (let at = 1; at < characters.length; at++) add(`${characters[at - 1]}${characters[at]}`);
      for (const [chinese, english] of glossesOf(run)) visit(stemOf(english), chinese);
      continue;
    }
    const lower = run.toLowerCase();
    add(lower);
    const parts = lower === run ? [] : run.split(CASE_CHANGE);
    if (parts.length > 1) for (const part of parts) add(part.toLowerCase());
  }
}

/** The distinct terms of a text, each with the word that first gave it. */
export function termsOf(text: string): Map<string, string> {
  const terms = new Map<string, string>();
  eachWord(text, (term, word) => terms.has(term) || terms.set(term, word));
  return terms;
}

const IS_UNSPACED = new RegExp(`^[${UNSPACED}]`, "u");

/** Pairs of characters overlap and straddle words, and a number is a request's data more than its subject. */
export function weightOf(term: string): number {
  if (/^\d+$/.test(term)) return 0.2;
  return IS_UNSPACED.test(term) ? 0.3 : 1;
}

/** FNV-1a. */
export function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}
