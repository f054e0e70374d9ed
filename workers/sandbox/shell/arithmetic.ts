/**
 * bash's arithmetic: the text is expanded, then read, with 64-bit integers. build/sandbox/shell-patches.ts puts
 * this in the place of just-bash's, which uses doubles and takes most forms of `${…}` for 0.
 */
import {
  ArithmeticError,
  type Context,
  expandWord,
  getVariable,
  Parser,
  setArrayElement,
} from "just-bash/browser";

const TOKEN = /\s*(\d[\w@#]*|[A-Za-z_]\w*|\+\+|--|\*\*|&&|\|\||(?:<<|>>|[-+*/%&|^<>=!])=?|\S|$)/y;
const ASSIGNMENT = /^([-+*/%&|^]|<<|>>)?=$/;
const DIGITS = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ@_";
/** Variables whose values name one another. */
const DEEPEST = 100;
const PRECEDENCE = new Map(
  ["||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %", "**"].flatMap((row, level) =>
    row.split(" ").map((operator) => [operator, level]),
  ),
);

function power(base: bigint, exponent: bigint): bigint {
  if (exponent === 0n) return 1n;
  const half = power(base, exponent / 2n);
  return BigInt.asIntN(64, half * half * (exponent % 2n ? base : 1n));
}

const OPERATORS: Record<string, (a: bigint, b: bigint) => bigint | boolean> = {
  "||": (a, b) => Boolean(a || b),
  "&&": (a, b) => Boolean(a && b),
  "|": (a, b) => a | b,
  "^": (a, b) => a ^ b,
  "&": (a, b) => a & b,
  "==": (a, b) => a === b,
  "!=": (a, b) => a !== b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
  "<<": (a, b) => a << (b & 63n),
  ">>": (a, b) => a >> (b & 63n),
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
  "**": power,
};

/** A variable, or an element of an array. */
type Place = { name: string; key?: string };

class Expression {
  readonly #context: Context;
  readonly #text: string;
  readonly #depth: number;
  #at = 0;
  #token = "";
  /** In a branch that is not taken, which is read but has no effect. */
  #isIdle = false;

  constructor(context: Context, text: string, depth: number) {
    this.#context = context;
    this.#text = text;
    this.#depth = depth;
    this.#next();
  }

  async value(): Promise<bigint> {
    if (this.#depth > DEEPEST) this.#fail("expression recursion level exceeded");
    const value = this.#token ? await this.#list() : 0n;
    return this.#token ? this.#fail(`syntax error in expression (error token is "${this.#token}")`) : value;
  }

  #fail(reason: string): never {
    throw new ArithmeticError(`${this.#text.trim()}: ${reason}`);
  }

  #next(): string {
    const token = this.#token;
    TOKEN.lastIndex = this.#at;
    this.#token = TOKEN.exec(this.#text)?.[1] ?? "";
    this.#at = TOKEN.lastIndex;
    return token;
  }

  #expect(token: string): void {
    if (this.#next() !== token) this.#fail(`syntax error: \`${token}' expected`);
  }

  async #list(): Promise<bigint> {
    const value = await this.#conditional();
    return this.#token === "," && this.#next() ? this.#list() : value;
  }

  async #onlyIf(isTaken: boolean, read: () => Promise<bigint>): Promise<bigint> {
    const wasIdle = this.#isIdle;
    this.#isIdle ||= !isTaken;
    const value = await read();
    this.#isIdle = wasIdle;
    return value;
  }

  async #conditional(): Promise<bigint> {
    const test = await this.#binary(0);
    if (this.#token !== "?") return test;
    this.#next();
    const yes = await this.#onlyIf(test !== 0n, () => this.#list());
    this.#expect(":");
    const no = await this.#onlyIf(test === 0n, () => this.#conditional());
    return test ? yes : no;
  }

  async #binary(lowest: number): Promise<bigint> {
    let left = await this.#operand();
    for (;;) {
      // In `1--2`, the second sign belongs to the number.
      if (this.#token === "++" || this.#token === "--")
        [this.#token, this.#at] = [this.#token.slice(1), this.#at - 1];
      const level = PRECEDENCE.get(this.#token) ?? -1;
      if (level < lowest) return left;
      const operator = this.#next();
      const isTaken = operator === "||" ? !left : operator !== "&&" || Boolean(left);
      const right = await this.#onlyIf(isTaken, () => this.#binary(level + Number(operator !== "**")));
      left = this.#apply(left, operator, right);
    }
  }

  #apply(left: bigint, operator: string, right: bigint): bigint {
    if (this.#isIdle) return 0n;
    if (right === 0n && "/%".includes(operator)) this.#fail("division by 0");
    if (right < 0n && operator === "**") this.#fail("exponent less than 0");
    return BigInt.asIntN(64, BigInt(OPERATORS[operator]?.(left, right) ?? 0));
  }

  async #operand(): Promise<bigint> {
    if (/^[A-Za-z_]/.test(this.#token)) return this.#variable(await this.#place());
    const token = this.#next();
    if (/^\d/.test(token)) return this.#number(token);
    if (token === "(") {
      const value = await this.#list();
      this.#expect(")");
      return value;
    }
    if (token === "++" || token === "--") {
      if (!/^[A-Za-z_]/.test(this.#token)) return this.#operand();
      const place = await this.#place();
      return this.#store(place, this.#apply(await this.#load(place), token.slice(1), 1n));
    }
    if (token === "+" || token === "-") return this.#apply(0n, token, await this.#operand());
    if (token === "!") return BigInt(!(await this.#operand()));
    if (token === "~") return ~(await this.#operand());
    return this.#fail(`syntax error: operand expected (error token is "${token}")`);
  }

  async #variable(place: Place): Promise<bigint> {
    if (ASSIGNMENT.test(this.#token)) {
      const operator = this.#next().slice(0, -1);
      const old = operator ? await this.#load(place) : 0n;
      return this.#store(place, this.#apply(old, operator || "+", await this.#conditional()));
    }
    const value = await this.#load(place);
    if (this.#token === "++" || this.#token === "--")
      this.#store(place, this.#apply(value, this.#next().slice(1), 1n));
    return value;
  }

  #number(token: string): bigint {
    const [, prefix = "", digits = ""] = /^(\d+#|0x|0(?=.)|)(.*)/i.exec(token) ?? [];
    const base = prefix.endsWith("#") ? Number(prefix.slice(0, -1)) : ([10, 8, 16][prefix.length] as number);
    if (base < 2 || base > 64 || !digits) this.#fail(`invalid number (error token is "${token}")`);
    let value = 0n;
    for (const character of base <= 36 ? digits.toLowerCase() : digits) {
      const digit = DIGITS.indexOf(character);
      if (digit < 0 || digit >= base) this.#fail(`value too great for base (error token is "${token}")`);
      value = value * BigInt(base) + BigInt(digit);
    }
    return BigInt.asIntN(64, value);
  }

  async #place(): Promise<Place> {
    const { namerefs, env, associativeArrays, arrays } = this.#context.state;
    const name = (namerefs?.has(this.#token) && env.get(this.#token)) || this.#token;
    if (this.#text[this.#at] !== "[")
      return this.#next() && arrays?.has(name) ? { name, key: "0" } : { name };
    const start = this.#at + 1;
    for (let open = 0; this.#at < start || open > 0; this.#at++) {
      const character = this.#text[this.#at] ?? this.#fail("syntax error: `]' expected");
      open += Number(character === "[") - Number(character === "]");
    }
    const subscript = this.#text.slice(start, this.#at - 1);
    this.#next();
    if (this.#isIdle || associativeArrays?.has(name))
      return { name, key: subscript.replace(/^'(.*)'$/s, "$1") };
    const index = await new Expression(this.#context, subscript, this.#depth + 1).value();
    const keys = index < 0n ? [...(arrays?.get(name)?.elements.keys() ?? [])] : [];
    return {
      name,
      key: String(index + BigInt(keys.reduce((end, key) => Math.max(end, Number(key) + 1), 0))),
    };
  }

  async #load({ name, key }: Place): Promise<bigint> {
    if (this.#isIdle) return 0n;
    const context = this.#context;
    const text =
      key === undefined
        ? await getVariable(context, name)
        : context.state.arrays?.get(name)?.elements.get(key);
    return /^-?[1-9]\d{0,17}$/.test(text ?? "")
      ? BigInt(text as string)
      : new Expression(context, text ?? "", this.#depth + 1).value();
  }

  #store({ name, key }: Place, value: bigint): bigint {
    const { state } = this.#context;
    if (this.#isIdle) return value;
    if (state.readonlyVars?.has(name)) this.#fail(`${name}: readonly variable`);
    if (key === undefined) state.env.set(name, String(value));
    else
      setArrayElement(
        this.#context,
        name,
        key,
        String(value),
        state.associativeArrays?.has(name) ? "associative" : "indexed",
      );
    return value;
  }
}

/** A number wherever that is exact, since just-bash counts and compares with it. */
export const narrow = (value: bigint): number | bigint =>
  Number.isSafeInteger(Number(value)) ? Number(value) : value;

/** As inside double quotes. */
export async function expandText(context: Context, typed: string): Promise<string> {
  if (!/[$`]/.test(typed)) return typed;
  const { parts } = new Parser().parseWordFromString(typed, false, false, false, true);
  return expandWord(context, { type: "Word", parts: [{ type: "DoubleQuoted", parts }] });
}

export async function calculate(context: Context, typed: string): Promise<number | bigint> {
  const text = await expandText(context, typed);
  return narrow(await new Expression(context, text.replace(/"|\\\n/g, ""), 0).value());
}

/** Where the text of a `((` that starts at `from` ends. */
export function endOfArithmetic(source: string, from: number): number {
  let at = from;
  for (let open = 0; at < source.length && (open > 0 || source[at] !== ")"); at++)
    open += Number(source[at] === "(") - Number(source[at] === ")");
  return at;
}
