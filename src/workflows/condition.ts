/** A step's `if`: comparisons joined by `and`, `or` and `not`. */
import { SkilltabError } from "../core/errors.ts";
import { isRecord } from "../core/signature.ts";
import { type Reference, type Resolve, referenceOf } from "./template.ts";

type Operand = { reference: Reference } | { value: unknown };

interface Test {
  isNegated: boolean;
  left: Operand;
  operator?: string;
  right?: Operand;
}

/** Holds if all tests of any one group do. */
export type Condition = Test[][];

const TOKEN = /["']?\{\{[^{}]*\}\}["']?|"[^"]*"|'[^']*'|[=!<>]=|[<>]|[^\s<>=!"']+|\S/g;
const CONSTANT = /^(true|false|null|-?\d+(\.\d+)?)$/i;
const NUMERAL = /^\s*-?\d+(\.\d+)?\s*$/;
/** An id, whose last digits a number would lose. */
const LONG_INTEGER = /^-?\d{16,}$/;
const FALSE = /^(|false|null|-?0(\.0+)?|\[\]|\{\})$/i;

const textOf = (value: unknown): string =>
  typeof value === "string" ? value : JSON.stringify(value ?? null);
const areNumbers = (...values: unknown[]): boolean =>
  values.every((value) => typeof value === "number" || NUMERAL.test(textOf(value)));

/** A command's output is text, so "3" is 3, and "true" and Python's "True" are true. */
function equal(a: unknown, b: unknown): boolean {
  const [left, right] = [textOf(a), textOf(b)];
  if (typeof a === "boolean" || typeof b === "boolean") return left.toLowerCase() === right.toLowerCase();
  return areNumbers(a, b) && !LONG_INTEGER.test(left) ? Number(a) === Number(b) : left === right;
}

function difference(a: unknown, b: unknown): number {
  if (areNumbers(a, b)) return Number(a) - Number(b);
  if (typeof a === "string" && typeof b === "string") return Number(a > b) - Number(a < b);
  const shown = [a, b].map((value) => JSON.stringify(value ?? null).slice(0, 60));
  throw new SkilltabError("bad-condition", `The condition cannot order ${shown.join(" and ")}.`);
}

const OPERATORS = new Map<string, (a: unknown, b: unknown) => boolean>([
  ["==", equal],
  ["!=", (a, b) => !equal(a, b)],
  ["<", (a, b) => difference(a, b) < 0],
  ["<=", (a, b) => difference(a, b) <= 0],
  [">", (a, b) => difference(a, b) > 0],
  [">=", (a, b) => difference(a, b) >= 0],
  [
    "contains",
    (a, b) => (Array.isArray(a) ? a.some((it) => equal(it, b)) : textOf(a ?? "").includes(textOf(b))),
  ],
]);

function isTrue(value: unknown): boolean {
  if (Array.isArray(value) || isRecord(value)) return Object.keys(value).length > 0;
  return typeof value === "string" ? !FALSE.test(value.trim()) : Boolean(value);
}

/** Both `{{count}} > 3` and `{{count > 3}}` are read. Throws `bad-condition`. */
export function parseCondition(written: string): Condition {
  const inner = /^\{\{([^{}]*)\}\}$/.exec(written.trim())?.[1];
  const isBraced = inner !== undefined && !referenceOf(inner);
  const tokens: string[] = Array.from((isBraced ? inner : written).match(TOKEN) ?? []).reverse();
  const refuse = (): never => {
    const operators = [...OPERATORS.keys()].join(" ");
    throw new SkilltabError(
      "bad-condition",
      `The condition cannot be read. Write {{name}}, or compare two values with ${operators}, joined by and, or, not.`,
    );
  };
  const take = (...words: string[]) =>
    words.includes(tokens.at(-1)?.toLowerCase() ?? "") && tokens.pop()?.toLowerCase();
  const operand = (mustBeNamed: boolean): Operand => {
    const token = tokens.pop() ?? refuse();
    const path = /^["']?\{\{(.*)\}\}["']?$/.exec(token)?.[1];
    if (path !== undefined) return { reference: referenceOf(path) ?? refuse() };
    if (token.includes("{{")) refuse();
    if (/^(["']).*\1$/s.test(token)) return { value: token.slice(1, -1) };
    if (LONG_INTEGER.test(token)) return { value: token };
    if (CONSTANT.test(token))
      return { value: NUMERAL.test(token) ? Number(token) : JSON.parse(token.toLowerCase()) };
    // Taken as text, a bare name would always be true.
    return isBraced || mustBeNamed ? { reference: referenceOf(token) ?? refuse() } : { value: token };
  };
  const groups: Condition = [];
  do {
    const tests: Test[] = [];
    do {
      const isNegated = Boolean(take("not", "!"));
      const left = operand(true);
      const operator = take(...OPERATORS.keys());
      tests.push({ isNegated, left, ...(operator && { operator, right: operand(false) }) });
    } while (take("and", "&&"));
    groups.push(tests);
  } while (take("or", "||"));
  return tokens.length > 0 ? refuse() : groups;
}

export function referencesIn(condition: Condition): Reference[] {
  const operands = condition.flat().flatMap(({ left, right }) => (right ? [left, right] : [left]));
  return operands.flatMap((operand) => ("reference" in operand ? operand.reference : []));
}

export function holds(condition: Condition, resolve: Resolve): boolean {
  const read = (operand: Operand) => ("reference" in operand ? resolve(operand.reference) : operand.value);
  return condition.some((tests) =>
    tests.every(({ isNegated, left, operator = "", right }) => {
      const compare = OPERATORS.get(operator);
      return isNegated !== (compare && right ? compare(read(left), read(right)) : isTrue(read(left)));
    }),
  );
}
