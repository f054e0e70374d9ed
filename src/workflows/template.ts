/** `{{references}}` in a workflow's values. They are looked up, never evaluated. */
import { SkilltabError } from "../core/errors.ts";
import { isRecord } from "../core/signature.ts";

export interface Reference {
  /** As it was written, braces and all. */
  written: string;
  root: string;
  keys: string[];
}

export type Part = string | Reference;

/** Gives undefined for a value that is not there. */
export type Resolve = (reference: Reference) => unknown;

const NAME = String.raw`[\p{L}\p{N}_-]+`;
export const IS_NAME = new RegExp(`^${NAME}$`, "u");
const KEY = String.raw`\.(${NAME})|\[(\d+)\]|\["([^"]*)"\]|\['([^']*)'\]`;
const KEYS = new RegExp(KEY, "gu");
const PATH = new RegExp(`^(${NAME})((?:${KEY})*)$`, "u");

export function referenceOf(path: string, written = `{{${path}}}`): Reference | undefined {
  const [, root, rest = ""] = PATH.exec(path.trim()) ?? [];
  const keys = Array.from(rest.matchAll(KEYS), (match) => match.slice(1).join(""));
  return root === undefined ? undefined : { written, root, keys };
}

/** `\{{` stands for the two braces themselves. Throws `bad-reference`. */
export function partsOf(text: string): Part[] {
  return text.split(/(\\\{\{|\{\{[^{}\n]*\}\})/).flatMap((piece, at): Part[] => {
    if (at % 2 === 0) {
      if (!/\{\{ *[\p{L}_][\p{L}\p{N}_.]* *(\}(?!\})|$)/u.test(piece)) return piece ? [piece] : [];
      throw new SkilltabError(
        "bad-reference",
        String.raw`A "{{" has no "}}". For the braces themselves, write \{{.`,
      );
    }
    if (piece === "\\{{") return ["{{"];
    const reference = referenceOf(piece.slice(2, -2), piece);
    if (reference) return [reference];
    throw new SkilltabError(
      "bad-reference",
      String.raw`${piece} is not a reference such as {{name.field}}, and nothing is evaluated. For the braces themselves, write \{{.`,
    );
  });
}

export const escapeBraces = (text: string): string => text.replaceAll("{{", "\\{{");

export const isReference = (part: Part): part is Reference => typeof part !== "string";

export function loneReference(parts: Part[]): Reference | undefined {
  const [first] = parts;
  return parts.length === 1 && typeof first === "object" ? first : undefined;
}

/** Only own fields count, so `constructor` is nothing. Lists and texts have a `length`. */
export function follow(start: unknown, keys: readonly string[]): unknown {
  return keys.reduce((value, key) => {
    const isSized = typeof value === "string" || Array.isArray(value);
    if (isSized && key === "length") return value.length;
    return typeof value === "object" && value !== null && Object.hasOwn(value, key)
      ? Reflect.get(value, key)
      : undefined;
  }, start);
}

export function textAt(reference: Reference, resolve: Resolve): string {
  const value = resolve(reference);
  if (value === undefined) throw new SkilltabError("no-value", `${reference.written} has no value.`);
  return typeof value === "string" ? value : JSON.stringify(value);
}

export function fillText(text: string, resolve: Resolve): string {
  return partsOf(text)
    .map((part) => (isReference(part) ? textAt(part, resolve) : part))
    .join("");
}

/** Applies `change` to every text inside `value`. A field that becomes undefined is left out. */
export function mapTexts(
  value: unknown,
  change: (text: string, path: string[]) => unknown,
  path: string[] = [],
): unknown {
  if (typeof value === "string") return change(value, path);
  if (Array.isArray(value))
    return value.map((item, at) => mapTexts(item, change, [...path, String(at)]) ?? null);
  if (!isRecord(value)) return value;
  const fields = Object.entries(value).map(([key, field]) => [key, mapTexts(field, change, [...path, key])]);
  return Object.fromEntries(fields.filter(([, field]) => field !== undefined));
}

/** A lone reference keeps its value's type. What is filled in is never read as a template again. */
export function fill(value: unknown, resolve: Resolve): unknown {
  return mapTexts(value, (text) => {
    const lone = loneReference(partsOf(text));
    return lone ? resolve(lone) : fillText(text, resolve);
  });
}
